"""Makes a study of the numeric clips, each with one number silenced."""

import hashlib
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from kolisten.evaluation.asr.clips import scorer_of
from kolisten.evaluation.asr.probes.numbers import find_numbers, heard_at, overlap
from kolisten.evaluation.asr.transcripts.stored import Transcript, Transcripts
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.files.streams import replacing
from kolisten.evaluation.problems import InputError, refuse
from kolisten.evaluation.scoring.folding import Span
from kolisten.evaluation.scoring.scorer import Scorer, is_numeric
from kolisten.evaluation.sound.clip_files import file_hash
from kolisten.evaluation.sound.decoding import ClipError
from kolisten.evaluation.sound.measuring import Sound, read_sound
from kolisten.evaluation.sound.preparation import write_clip
from kolisten.evaluation.study.manifest_file import FORMAT, Manifest, read_manifest, write_document
from kolisten.evaluation.study.model import MANIFEST, Clip, Study
from kolisten.evaluation.study.withholding import Withheld
from kolisten.evaluation.tracking import Track, untracked

MARGIN = 0.1  # seconds on each side, since word timestamps are rough
_FADE = 0.01  # seconds; a sudden cut would click

ClipKey = tuple[str, str]


class Silence(BaseModel):
    """What a copy's manifest entry says under "silenced"."""

    number: Span  # in the text
    start: float
    end: float
    located_by: str
    original_sha256: str


@dataclass(frozen=True)
class Copies:
    study: Study | None  # None where no number could be located
    silences: dict[ClipKey, Silence]
    unlocated: tuple[Clip, ...]


def make_copies(study: Study, transcripts: Transcripts, folder: Path, track: Track = untracked) -> Copies:
    """A copy that is already there is kept while its original is unchanged, since people may have voted on it.

    A withheld sentence gets no copy, as the copies' manifest lies beside results that are made to be shared.
    """
    copy_id = f"{study.id[:190]}-silenced"
    earlier = _earlier_manifest(folder, copy_id)
    kept = dict(_earlier_silences(earlier))
    scorer = scorer_of(study)
    silences, entries, unlocated = {}, [], []
    withheld = Withheld.of(study)
    public = [clip for clip in study.clips_to_deal("test") if not withheld.covers(study.id, clip.sentence, clip.text)]
    numeric = [clip for clip in public if is_numeric(clip.text, clip.variants, clip.tags)]
    for clip in track(numeric, "Silencing numbers"):
        silence = kept.get((clip.system, clip.sentence, clip.text, clip.sha256)) or _locate(clip, transcripts, scorer)
        if silence is None:
            unlocated.append(clip)
        else:
            silences[clip.system, clip.sentence] = silence
            entries.append(_write_copy(clip, silence, folder))
    if not entries:
        return Copies(None, {}, tuple(unlocated))

    inherited = study.settings.model_dump(mode="json", include={"language", "readings"}, exclude_defaults=True)
    document = {
        "format": FORMAT,
        "id": copy_id,
        "title": study.title,  # listeners see it, and must not be told what is missing
        "settings": {**(earlier.document.get("settings") or {"reveal": "none"}), **inherited},
        "systems": [{"name": system.name, "anchor": system.anchor} for system in study.systems.values()],
        # The organiser may have added practice clips or attention checks.
        "clips": entries + [clip.model_dump(mode="json") for clip in earlier.clips.values() if clip.kind != "test"],
    }
    write_document(document, folder / MANIFEST)
    if (study.folder / "NOTICE").is_file():
        shutil.copyfile(study.folder / "NOTICE", folder / "NOTICE")
    return Copies(load_study(folder), silences, tuple(unlocated))


def _earlier_manifest(folder: Path, copy_id: str) -> Manifest:
    if not (folder / MANIFEST).exists():
        return Manifest(folder / MANIFEST)
    manifest = read_manifest(folder)
    refuse(manifest.problems)
    if manifest.id != copy_id:
        raise InputError(f"{folder} holds the study {manifest.id}, not {copy_id}. Give another `out`.")
    return manifest


def _earlier_silences(manifest: Manifest) -> Iterator[tuple[tuple[str, str, str, str], Silence]]:
    for number, clip in manifest.clips.items():
        if clip.kind == "test":
            try:
                silence = Silence.model_validate((clip.model_extra or {}).get("silenced"))
            except ValidationError:
                raise InputError(f'{manifest.where(number)}: "silenced" is damaged. Give another `out`.') from None
            yield (clip.system, clip.sentence, clip.text, silence.original_sha256), silence


def _locate(clip: Clip, transcripts: Transcripts, scorer: Scorer) -> Silence | None:
    """The longest number that some recogniser heard rightly and timed: it is the hardest to guess."""
    timed = [stored.current[clip] for stored in transcripts.values() if clip in stored.current]
    numbers = find_numbers(clip.text, clip.variants, scorer)
    scores = [(scorer.score(clip.text, transcript.text), transcript) for transcript in timed if transcript.words]
    scores.sort(key=lambda scored: scored[0].errors)
    for number in sorted(numbers, key=lambda span: -len(scorer.spoken(clip.text[slice(*span)]))):
        for score, transcript in scores:
            place = heard_at(number, score.alignment)
            if place and (times := _times(transcript, place)) and times[0] < min(times[1], clip.seconds):
                start, end = round(max(times[0] - MARGIN, 0), 3), round(min(times[1] + MARGIN, clip.seconds), 3)
                by = transcript.recogniser
                return Silence(number=number, start=start, end=end, located_by=by, original_sha256=clip.sha256)
    return None


def _times(transcript: Transcript, place: Span) -> tuple[float, float] | None:
    """From the first to the last of the words that hold this part of the text."""
    words, position = [], 0
    for word in transcript.words:
        if (start := transcript.text.find(word.text, position)) < 0:
            return None
        position = start + len(word.text)
        if overlap((start, position), place):
            words.append(word)
    return (words[0].start, words[-1].end) if words else None


def _write_copy(clip: Clip, silence: Silence, folder: Path) -> dict[str, object]:
    name = hashlib.sha256(f"{clip.sha256} {silence.start} {silence.end}".encode()).hexdigest()[:16]
    file = f"clips/{name}.flac"
    if not (folder / file).exists():
        try:
            sound = read_sound(clip.path)
        except ClipError as error:
            raise InputError(f"{clip.path} {error}") from None
        seconds = np.arange(len(sound.samples)) / sound.rate
        gain = np.clip(np.maximum(silence.start - seconds, seconds - silence.end) / _FADE, 0, 1)
        with replacing(folder / file) as draft:
            write_clip(Sound(sound.samples * gain, sound.rate), draft)
    sentence = {name: getattr(clip, name) for name in ("system", "sentence", "text", "category", "tags", "variants")}
    return {**sentence, "file": file, "sha256": file_hash(folder / file), "silenced": silence.model_dump()}
