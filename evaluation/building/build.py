"""Makes a study's clips and manifest, or adds to a study without touching the clips that it has."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kolisten.evaluation.building.clips import UNFINISHED, ClipWriter, rate_of_study, raw_audio, undoing_on_failure
from kolisten.evaluation.building.companions import find_file, make_references, with_derived_companions
from kolisten.evaluation.building.plan import Plan, Planner
from kolisten.evaluation.building.revision import revise
from kolisten.evaluation.building.sentences import GivenSentences, SentenceTable, read_sentences, sentences_of
from kolisten.evaluation.building.setting_changes import Changed, change_settings
from kolisten.evaluation.building.sources import AudioSource
from kolisten.evaluation.building.spoken_checks import is_outdated
from kolisten.evaluation.files.text import one_line
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.sound.clip_files import ClipFiles
from kolisten.evaluation.sound.measuring import require_sound
from kolisten.evaluation.study.manifest_file import (
    FORMAT,
    UNTITLED,
    Manifest,
    made_up_id,
    read_manifest,
    with_audio,
    write_document,
)
from kolisten.evaluation.study.model import MANIFEST
from kolisten.evaluation.study.settings import Condition, Settings
from kolisten.evaluation.tracking import Track, untracked

LOWEST_RATE, HIGHEST_RATE = 8_000, 192_000
_OF_A_NEW_STUDY = {"settings": {"reveal": "none"}}


@dataclass(frozen=True, slots=True)
class Built:
    made: int
    kept: int
    references: int  # that were made
    notes: list[str]
    table: SentenceTable


def build_study(
    sentences: GivenSentences | None,
    sources: Mapping[str, AudioSource],
    out: Path,
    *,
    layout: str = "",
    anchors: Sequence[str] = (),
    reference: Path | None = None,
    settings: Mapping[str, Any] | None = None,
    to_correct: Sequence[str] = (),
    allow_missing: bool = False,
    study_id: str = "",
    title: str = "",
    track: Track = untracked,
) -> Built:
    manifest = _existing_manifest(out, one_line(study_id))
    if not sources and not manifest.clips:
        raise InputError("Name at least one system, as in `systems={'mine': 'wavs/'}`.")
    if sentences is None and not manifest.clips:
        raise InputError(f"{out} is not a study yet, so name the sentences to make one from.")
    # Deleting a clip's file is how an organiser asks for it to be made again, or removed.
    files = ClipFiles(out)
    kept = [clip for clip in manifest.clips.values() if find_file(files, clip)]
    changed = _declare(manifest, settings or {}, has_clips=bool(kept))
    condition = changed.settings.condition
    table = sentences_of(manifest) if sentences is None else read_sentences(sentences, layout)
    revision = revise(table, manifest, kept, map(one_line, to_correct))
    planner = Planner(table, revision, manifest, changed.settings, allow_missing)
    plan = planner.plan(sources, [one_line(name) for name in anchors], reference)
    if plan.jobs and condition and "condition" not in (settings or {}):
        plan.notes.append(f'The new clips were made in the study\'s condition, "{condition}".')

    raw = [raw_audio(job, plan.systems[job.system], out) for job in track(plan.jobs, "Speaking")]
    rate = _study_rate(plan, [*raw, *plan.references.values()], out)
    with undoing_on_failure(out):
        writer = ClipWriter(out, rate, kept, condition)
        made = [writer.make(job, file) for job, file in track(list(zip(plan.jobs, raw, strict=True)), "Preparing")]
        clips = [*plan.kept.values(), *made]
        companions = plan.companions | make_references(plan.references, rate, out, track)
        derived = with_derived_companions(changed.settings, clips, companions, out)
        new_id = one_line(study_id) or made_up_id(out, *(clip.sha256 for clip in clips))
        # A manifest that stated no id goes on stating none, or it would lose the votes that are under "untitled".
        head = {
            "format": FORMAT,
            "id": (UNTITLED if manifest.former_ids else manifest.id) if manifest.text else new_id,
            "title": one_line(title) or manifest.title,
        }
        document = head | {key: value for key, value in changed.document.items() if key not in head}
        write_document(with_audio(document, plan.systems.values(), clips, derived), manifest.path)
    shutil.rmtree(out / UNFINISHED, ignore_errors=True)
    return Built(len(made), len(plan.kept), len(plan.references), plan.notes + changed.notes, table)


def _existing_manifest(out: Path, study_id: str) -> Manifest:
    if out.is_file():
        raise InputError(f"`out={str(out)!r}`: this is a file. Name a folder.")
    if not (out / MANIFEST).exists():
        return Manifest(out / MANIFEST, document=dict(_OF_A_NEW_STUDY))
    manifest = read_manifest(out)
    if manifest.problems:
        raise InputError(*manifest.problems)
    if study_id not in ("", manifest.id):
        raise InputError(f"`id={study_id!r}`: votes know this study as {manifest.id}. Build into a new folder.")
    return manifest


def _declare(manifest: Manifest, settings: Mapping[str, Any], *, has_clips: bool) -> Changed:
    """Clips depend on the language and the condition, so a study that has clips keeps both."""
    changed = change_settings(manifest, settings, is_new=not manifest.text)
    if not has_clips:
        return changed
    old, new = manifest.settings, changed.settings
    if old.declared_language not in (None, new.language):
        raise InputError(
            f"`language={new.language!r}`: the study's language is {old.language}, and a study has only one. "
            f"Build into a new folder, or correct it with `configure(language={new.language!r})`."
        )
    if any(is_outdated(clip, new) and not is_outdated(clip, old) for clip in manifest.clips.values()):
        raise InputError("The study's spoken checks would not fit these settings. Change them with `configure()`.")
    if _without_seed(old) != _without_seed(new):
        raise InputError(
            f'{manifest.path}: the study\'s condition is "{old.condition or Condition()}", so clips made as '
            f'"{new.condition or Condition()}" could not be compared with its others. '
            "Build all systems into a new folder."
        )
    return change_settings(manifest, {name: value for name, value in settings.items() if name != "condition"})


def _without_seed(settings: Settings) -> Condition:
    return (settings.condition or Condition()).model_copy(update={"seed": 0})


def _study_rate(plan: Plan, raw: list[Path], out: Path) -> int:
    """The highest rate among the sources, unless the study already has clips, which cannot change."""
    existing = rate_of_study(plan.kept.values(), out)
    new = max((plan.rates.get(file) or require_sound(file).rate for file in raw), default=0)
    if 0 < existing < new:
        plan.notes.append(
            f"The new audio ({new} Hz) was brought down to the study's {existing} Hz. "
            "To keep its full bandwidth, build all systems into a new folder."
        )
    return existing or min(max(new, LOWEST_RATE), HIGHEST_RATE)
