"""Makes the audio that accompanies sentences: references, MUSHRA's anchors and the ruined side of attention pairs."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from kolisten.evaluation.files.names import file_name
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.sound.clip_files import ClipFiles, file_hash
from kolisten.evaluation.sound.decoding import ClipError
from kolisten.evaluation.sound.degrading import low_passed, ruined
from kolisten.evaluation.sound.measuring import Sound, require_sound
from kolisten.evaluation.sound.preparation import at_one_loudness, prepare, write_clip
from kolisten.evaluation.study.contents import Contents
from kolisten.evaluation.study.entries import ClipEntry, CompanionEntry
from kolisten.evaluation.study.listening_tests import LOW_ANCHOR, MID_ANCHOR, REFERENCE, RUINED, Role
from kolisten.evaluation.study.manifest_file import Manifest
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.tracking import Track
from kolisten.evaluation.trials import trial_kind_of

Companions = dict[tuple[str, str], CompanionEntry]  # by role and sentence

# Audio sampled at this rate or less has next to nothing above 7 kHz, so that anchor would sound like the reference.
NARROW_RATE = 16_000
_RECIPES: dict[Role, Callable[[Sound], Sound]] = {
    LOW_ANCHOR: lambda sound: low_passed(sound, 3500),
    MID_ANCHOR: lambda sound: low_passed(sound, 7000),
    RUINED: ruined,
}


def surviving_companions(manifest: Manifest, sentences: Collection[str]) -> Companions:
    """Deleting a companion's file asks for it to be made again, and a reference takes its anchors with it."""
    files = ClipFiles(manifest.path.parent)
    kept = {key: entry for key, entry in manifest.companions.items() if key[1] in sentences and find_file(files, entry)}
    return {(role, s): entry for (role, s), entry in kept.items() if role == RUINED or (REFERENCE, s) in kept}


def make_references(recordings: Mapping[str, Path], rate: int, folder: Path, track: Track) -> Companions:
    """From each sentence's recording. Sentences that share a recording share its clip."""
    uses = Counter(recordings.values())
    made: dict[Path, CompanionEntry] = {}
    for sentence, file in track(list(recordings.items()), "Preparing references"):
        if file not in made:
            sound = require_sound(file)
            # A shared clip cannot have a sentence's name, since that sentence may get another.
            name = sentence if uses[file] == 1 else f"shared-{file_hash(file)[:16]}"
            entry = _save(REFERENCE, name, prepare(sound, rate), file, folder)
            made[file] = entry.model_copy(update={"source_rate": sound.rate})
    return {(REFERENCE, s): made[file].model_copy(update={"sentence": s}) for s, file in recordings.items()}


def with_derived_companions(
    settings: Settings, clips: Sequence[ClipEntry], kept: Mapping[tuple[str, str], CompanionEntry], folder: Path
) -> list[CompanionEntry]:
    """The companions that are `kept`, and those that the test needs besides, which this writes into `folder`."""
    contents, files = Contents(clips, kept), ClipFiles(folder)
    wanted = list(trial_kind_of(settings.test).derived(settings, contents))
    anchored = [sentence for role, sentence in wanted if role == LOW_ANCHOR]
    references = [kept[REFERENCE, sentence] for sentence in anchored]
    # Every sentence has the 7 kHz anchor or none has, so that all trials are alike.
    if all(_bandwidth_rate(reference, files) > NARROW_RATE for reference in references):
        wanted += [(MID_ANCHOR, sentence) for sentence in anchored]
    companions = dict(kept)
    for role, sentence in wanted:
        if (role, sentence) not in kept:
            source = require_file(files, contents.sentences[sentence] if role == RUINED else kept[REFERENCE, sentence])
            sound = at_one_loudness(_RECIPES[role](require_sound(source)))
            companions[role, sentence] = _save(role, sentence, sound, source, folder)
    return list(companions.values())


def _bandwidth_rate(reference: CompanionEntry, files: ClipFiles) -> int:
    rate = require_sound(require_file(files, reference)).rate
    return min(rate, reference.source_rate or rate)


def find_file(files: ClipFiles, entry: ClipEntry | CompanionEntry) -> Path | None:
    try:
        return files.find(entry.file)
    except ClipError as error:
        raise InputError(f"{entry.file} {error}") from None


def require_file(files: ClipFiles, entry: ClipEntry | CompanionEntry) -> Path:
    if not (path := find_file(files, entry)):
        raise InputError(f"{entry.file} is missing from the study. Restore it, or build the study again.")
    return path


def _save(role: Role, sentence: str, sound: Sound, source: Path, folder: Path) -> CompanionEntry:
    file = f"companions/{role}/{file_name(sentence)}.flac"
    write_clip(sound, folder / file)
    return CompanionEntry(
        role=role, sentence=sentence, file=file, sha256=file_hash(folder / file), source_sha256=file_hash(source)
    )
