"""Makes one clip of a study: has it spoken, prepares it, degrades it and writes it."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kolisten.evaluation.engines.voice import EngineError, Voice
from kolisten.evaluation.files.names import file_name
from kolisten.evaluation.files.streams import replacing
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.sound.clip_files import ClipFiles, file_hash
from kolisten.evaluation.sound.decoding import ClipError
from kolisten.evaluation.sound.degrading import in_noise, over_telephone
from kolisten.evaluation.sound.measuring import Sound, read_sound, require_sound
from kolisten.evaluation.sound.preparation import at_one_loudness, prepare, write_clip
from kolisten.evaluation.study.entries import ClipEntry, SentenceEntry, SystemEntry
from kolisten.evaluation.study.settings import Condition

UNFINISHED = ".unfinished"  # what engines have said so far; removed once the manifest is written


@dataclass(frozen=True, slots=True)
class Job:
    system: str
    sentence: SentenceEntry
    source: Path | Voice  # a recording, or an engine
    given: str = ""

    def entry(self, file: str = "unmade") -> ClipEntry:
        given = "" if self.given == self.sentence.text else self.given
        return ClipEntry(**dict(self.sentence), system=self.system, file=file, given=given)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def raw_audio(job: Job, system: SystemEntry, study: Path) -> Path:
    """The job's recording, or the file that its engine has spoken into, now or in a run that was interrupted."""
    if isinstance(job.source, Path):
        return job.source
    file = study / UNFINISHED / f"{digest(job.system, system.model, system.version, system.seed, job.given)}.wav"
    if not (job.source.resumes and file.exists()):
        draft = file.with_name("draft.wav")  # some programs go by the ending
        try:
            with replacing(file) as whole:
                draft.unlink(missing_ok=True)
                job.source.speak(job.given, draft)
                read_sound(draft)
                draft.replace(whole)
        except (EngineError, ClipError) as error:
            cause = error if isinstance(error, EngineError) else f"what it wrote {error}"
            advice = ["The sentences spoken so far are kept. Build again to go on."] * job.source.resumes
            raise InputError(f"{job.system}, sentence {job.sentence.sentence}: {cause}", *advice) from None
    return file


@contextmanager
def undoing_on_failure(study: Path) -> Iterator[None]:
    """Removes new audio if its manifest is not written. Else a remade clip would pass for the one that was deleted."""

    def audio() -> set[Path]:
        return {*study.glob("clips/*/*.flac"), *study.glob("companions/*/*.flac")}

    before = audio()
    try:
        yield
    except BaseException:
        for file in audio() - before:
            file.unlink()
        raise


def rate_of_study(clips: Iterable[ClipEntry], study: Path) -> int:
    """The highest sample rate among the first clip of each system, or 0 if there are no clips."""
    files = ClipFiles(study)
    paths = (files.find(clip.file) for clip in {clip.system: clip for clip in reversed(list(clips))}.values())
    return max((require_sound(path).rate for path in paths if path), default=0)


class ClipWriter:
    def __init__(self, study: Path, rate: int, kept: Iterable[ClipEntry], condition: Condition | None) -> None:
        self._study, self._rate, self._condition = study, rate, condition
        self._taken = {clip.file.casefold() for clip in kept}

    def make(self, job: Job, raw: Path) -> ClipEntry:
        stem = f"clips/{file_name(job.system)}/{file_name(job.sentence.sentence)}"
        while f"{stem}.flac".casefold() in self._taken:  # a manifest written by hand may use the name for another clip
            stem += "_"
        file = f"{stem}.flac"
        self._taken.add(file.casefold())
        sound = require_sound(raw)
        # An attention check must test the listener, so everyone has to be able to understand it.
        condition = Condition() if self._condition and job.sentence.kind == "attention" else self._condition
        write_clip(_degraded(prepare(sound, self._rate), condition, job.sentence), self._study / file)
        made = {
            "sha256": file_hash(self._study / file),
            "source_sha256": file_hash(raw) if isinstance(job.source, Path) else "",
            "source_faults": tuple(sound.faults()),
            "degradation": str(condition or ""),
        }
        return job.entry(file).model_copy(update=made)


def _degraded(sound: Sound, condition: Condition | None, sentence: SentenceEntry) -> Sound:
    if not condition or not condition.degrades:
        return sound
    if condition.telephone:
        sound = over_telephone(sound)
    if condition.noise_db is not None:
        # The system has no say in the seed, so that all systems meet the same noise in a sentence.
        chance = np.random.default_rng(int(digest(condition.seed, sentence.sentence), 16))
        sound = in_noise(sound, condition.noise_db, chance, telephone=condition.telephone)
    return at_one_loudness(sound)
