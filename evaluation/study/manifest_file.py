"""manifest.json as a document: what it says, before any audio is opened."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from kolisten.evaluation.files.streams import replacing
from kolisten.evaluation.files.text import one_line, parse_json, read_text
from kolisten.evaluation.problems import InputError, explain
from kolisten.evaluation.study.entries import ClipEntry, CompanionEntry, Entry, Name, SystemEntry, Words
from kolisten.evaluation.study.model import ID_SUFFIX, MANIFEST
from kolisten.evaluation.study.settings import Settings

FORMAT = 1
MOST_CLIPS = 200_000
UNTITLED = "untitled"  # the id of a manifest that states none, until `give_id` gives it one

# These settings are younger than format 1, so a manifest may use their names for notes. `check` only warns of them.
_ONCE_NOTES = (
    "test", "language", "scale", "ask", "labels", "dictation", "baseline", "condition", "listeners", "stop_when",
    "margins", "invited", "drop_hasty", "recruitment", "same_questions", "show_text", "comments", "leaderboard",
)  # fmt: skip

_Model = TypeVar("_Model", bound=BaseModel)


class _Outline(Entry):
    format: int = FORMAT
    id: Name = ""
    title: Words = ""
    settings: Any = Settings()
    systems: Any = None
    clips: Any = None
    companions: Any = ()


@dataclass
class Manifest:
    """As much of a manifest as could be read, with what was wrong in the rest."""

    path: Path
    text: str = ""
    document: dict[str, Any] = field(default_factory=dict)  # as written, for those who write it back
    id: str = UNTITLED
    former_ids: tuple[str, ...] = ()
    title: str = ""
    settings: Settings = field(default_factory=Settings)
    systems: dict[str, SystemEntry] = field(default_factory=dict)
    clips: dict[int, ClipEntry] = field(default_factory=dict)  # by place in the file, from 1
    companions: dict[tuple[str, str], CompanionEntry] = field(default_factory=dict)  # by role and sentence
    files_of_bad_clips: dict[int, str] = field(default_factory=dict)  # so that their audio is still checked
    problems: list[str] = field(default_factory=list)

    @property
    def misplaced_settings(self) -> list[str]:
        return [key for key in self.document if key in Settings.model_fields]

    def where(self, number: int) -> str:
        return f"{self.path}, clip {number}"

    def agreed(self, name: Literal["speaker", "instruction"]) -> dict[str, str]:
        """By sentence. What differs between a sentence's clips is about a system, and could give it away."""
        values = defaultdict(set)
        for clip in self.clips.values():
            values[clip.sentence].add(clip.words_in(name))
        return {sentence: found.pop() for sentence, found in values.items() if len(found) == 1}


def find_manifest(folder_or_manifest: Path | str) -> Path:
    path = Path(folder_or_manifest)
    if not path.exists():
        raise InputError(f"{path}: there is no such study. Name its folder, or make one with `kolisten build`.")
    if path.is_dir() and not (path / MANIFEST).exists():
        raise InputError(f"{path}: the folder has no {MANIFEST}. Make a study with `kolisten build`.")
    return path / MANIFEST if path.is_dir() else path


def _parse_document(text: str, path: Path) -> dict[str, Any]:
    document = parse_json(text, path)
    if not isinstance(document, list | dict):
        raise InputError(f'{path}: a manifest is a list of clips, or an object with "clips".')
    return {"clips": document} if isinstance(document, list) else {k.lower(): v for k, v in document.items()}


def write_document(document: dict[str, Any], path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(document, ensure_ascii=False, indent=1) + "\n", encoding="utf-8", newline="\n")


def with_audio(
    document: dict[str, Any],
    systems: Iterable[SystemEntry],
    clips: Iterable[ClipEntry],
    companions: Iterable[CompanionEntry],
) -> dict[str, Any]:
    """The document with these entries in place of its own. A study without companions has no such key."""
    entries = {
        "systems": [system.model_dump(mode="json", exclude_defaults=True) for system in systems],
        "clips": [{"system": clip.system, **clip.model_dump(mode="json", exclude_defaults=True)} for clip in clips],
        "companions": [companion.model_dump(exclude_defaults=True) for companion in companions],
    }
    return {key: value for key, value in (document | entries).items() if value or key != "companions"}


def text_id(text: str) -> str:
    """The id of a sentence that was given none. It survives a change of order."""
    return "t" + hashlib.sha256(text.encode()).hexdigest()[:10]


def read_manifest(folder_or_manifest: Path | str) -> Manifest:
    """Raises InputError only for a file that is no manifest at all. Other faults are in `problems`."""
    path = find_manifest(folder_or_manifest)
    manifest = parse_manifest(read_text(path), path)
    if manifest.id == UNTITLED:
        id_file = path.with_suffix(ID_SUFFIX)
        given = one_line(read_text(id_file)) if id_file.is_file() else ""
        # A script that makes the folder afresh takes the id's file with it, and the votes must still be found.
        manifest.id, manifest.former_ids = (given, (UNTITLED,)) if given else (UNTITLED, (_id_of_place(path),))
    return manifest


def give_id(folder_or_manifest: Path | str) -> None:
    """Keeps apart the votes of manifests that state no id. The id is written beside the manifest, and moves with it."""
    manifest = read_manifest(folder_or_manifest)
    if manifest.id == UNTITLED:
        # In a read-only folder the study stays untitled, and only its audio tells its votes from another's.
        with suppress(OSError), replacing(manifest.path.with_suffix(ID_SUFFIX)) as draft:
            draft.write_text(f"{_id_of_place(manifest.path)}\n", encoding="utf-8")


def _id_of_place(path: Path) -> str:
    place = path.parent.resolve() / path.name
    return made_up_id(place.parent, place.as_uri())


def made_up_id(folder: Path, *particulars: str) -> str:
    """Most folders are called "study", and their votes may share a repo, so the name alone will not do."""
    return f"{one_line(folder.resolve().name)[:60]}-{hashlib.sha256(repr(particulars).encode()).hexdigest()[:6]}"


def settings_in(manifest_text: str) -> Settings | None:
    """The settings of a manifest that was stored with its votes, if they can be read."""
    try:
        return Settings.model_validate(_parse_document(manifest_text, Path(MANIFEST)).get("settings") or {})
    except ValueError:
        return None


def parse_manifest(text: str, path: Path) -> Manifest:
    document = _parse_document(text, path)
    manifest = Manifest(path, text, document)

    def validated(model: type[_Model], value: Any, where: str) -> _Model | None:
        try:
            return model.model_validate(value)
        except ValidationError as error:
            manifest.problems.extend(explain(error, where))
            return None

    outline = validated(_Outline, document, str(path)) or _Outline(clips=document.get("clips"))
    if outline.format != FORMAT:
        raise InputError(f"{path}: this kolisten reads format {FORMAT}, not {outline.format}. Upgrade kolisten.")
    manifest.id = outline.id or outline.title or UNTITLED
    manifest.title = outline.title
    manifest.settings = validated(Settings, outline.settings, f"{path}, settings") or Settings()
    misplaced = [key for key in manifest.misplaced_settings if key not in _ONCE_NOTES]
    manifest.problems += [f'{path}: move "{key}" into "settings".' for key in misplaced]

    for number, value in enumerate(_system_objects(outline.systems or []), 1):
        system = validated(SystemEntry, value, f"{path}, system {number}")
        if system and manifest.systems.setdefault(system.name, system) != system:
            manifest.problems.append(f'{path}, system {number}: "{system.name}" is described twice. Keep one.')

    if not isinstance(outline.clips, list) or not outline.clips:
        manifest.problems.append(f'{path}: "clips" must list at least one clip, with "system", "text" and "file".')
    elif len(outline.clips) > MOST_CLIPS:
        raise InputError(f"{path}: {len(outline.clips):,} clips are over the limit of {MOST_CLIPS:,}. Split the study.")
    else:
        numbered = enumerate(outline.clips, 1)
        clips = {number: validated(ClipEntry, value, manifest.where(number)) for number, value in numbered}
        manifest.clips = _with_sentence_ids({number: clip for number, clip in clips.items() if clip})
        for number, value in enumerate(outline.clips, 1):
            if not clips[number] and isinstance(value, dict) and isinstance(file := value.get("file"), str) and file:
                manifest.files_of_bad_clips[number] = file
        manifest.problems.extend(_conflicts(manifest))

    listed = outline.companions if isinstance(outline.companions, list | tuple) else [outline.companions]
    sentences = {clip.sentence for clip in manifest.clips.values()}
    for number, value in enumerate(listed, 1):
        where = f"{path}, companion {number}"
        if not (companion := validated(CompanionEntry, value, where)):
            continue
        if companion.sentence not in sentences:
            manifest.problems.append(f"{where}: no clip has the sentence {companion.sentence}. Correct or remove it.")
        elif manifest.companions.setdefault((companion.role, companion.sentence), companion) is not companion:
            manifest.problems.append(f"{where}: sentence {companion.sentence} has two of {companion.role}. Keep one.")
    return manifest


def _system_objects(systems: Any) -> list[Any]:
    if isinstance(systems, dict):
        return [
            {**about, "name": name} if isinstance(about, dict) else {"name": name, "model": about}
            for name, about in systems.items()
        ]
    listed = systems if isinstance(systems, list) else [systems]
    return [{"name": system} if isinstance(system, str | int) else system for system in listed]


def _with_sentence_ids(clips: dict[int, ClipEntry]) -> dict[int, ClipEntry]:
    ids = {clip.text: clip.sentence for clip in reversed(clips.values()) if clip.sentence}
    return {
        number: clip if clip.sentence else clip.model_copy(update={"sentence": ids.get(clip.text, text_id(clip.text))})
        for number, clip in clips.items()
    }


def _conflicts(manifest: Manifest) -> Iterator[str]:
    first_of_pair: dict[tuple[str, str], int] = {}
    first_of_sentence: dict[str, int] = {}
    for number, clip in manifest.clips.items():
        where = manifest.where(number)
        first = first_of_sentence.setdefault(clip.sentence, number)
        for name in ("text", "kind", "held_out", "expected_score"):
            if getattr(clip, name) != getattr(manifest.clips[first], name):
                key = name.removesuffix("_score")
                yield f'{where}: sentence {clip.sentence} has another "{key}" in clip {first}. Make them agree.'
        if (twin := first_of_pair.setdefault((clip.system, clip.sentence), number)) != number:
            yield f"{where}: {clip.system} already says this sentence in clip {twin}. Remove one, or rename its system."
