"""Attention checks that tell the listener which score to choose, spoken by an engine or recorded by the organiser."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kolisten.evaluation.building.clips import UNFINISHED, ClipWriter, Job, rate_of_study, raw_audio
from kolisten.evaluation.building.folders import files_under, is_audio
from kolisten.evaluation.building.sources import AudioSource, GivenSource, parse_source, system_of
from kolisten.evaluation.engines.voice import EngineError
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import language_for, scorer_for
from kolisten.evaluation.study.entries import ClipEntry, SentenceEntry, SystemEntry
from kolisten.evaluation.study.manifest_file import text_id
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.trials import trial_kind_of

SPEAKER = "spoken-checks"  # the system that these clips are filed under


@dataclass(frozen=True, slots=True)
class _Wording:
    score: str
    labelled: str
    choice: str
    sliders: str
    minus: str
    plus: str


_WORDINGS = {
    "ko": _Wording(
        score="확인 문항입니다. 골라야 할 점수는 {number}점입니다.",
        labelled="확인 문항입니다. 골라야 할 답은 {number}점, {label}입니다.",
        choice="확인 문항입니다. 골라야 할 답은 {label}입니다.",
        sliders="확인 문항입니다. 모든 점수를 {number}점에 맞춰 주세요.",
        minus="마이너스 ",
        plus="플러스 ",
    ),
    "en": _Wording(
        score="This is an attention check. Please choose the score {number}.",
        labelled="This is an attention check. Please choose {number}: {label}.",
        choice="This is an attention check. Please choose this answer: {label}.",
        sliders="This is an attention check. Please set every slider to {number}.",
        minus="minus ",
        plus="plus ",
    ),
}


@dataclass(frozen=True, slots=True)
class SpokenChecks:
    count: int
    source: AudioSource


def parse_checks(count: int | None, voice: GivenSource | None) -> SpokenChecks | None:
    if count is None and voice is None:
        return None
    if count is None or count < 0:
        raise InputError("Say how many spoken checks to make, as in `spoken_checks=3`.")
    try:
        return SpokenChecks(count, parse_source(voice or "espeak:", seed=0))
    except EngineError as error:
        raise InputError(f"`check_voice`: {error}") from None


def _language_of(settings: Settings) -> str:
    """The page is in Korean or English, so its listeners can follow an instruction in one of the two."""
    return settings.language if settings.language in _WORDINGS else "en"


def _instructions(settings: Settings) -> Iterator[SentenceEntry]:
    kind, scale, code = trial_kind_of(settings.test), settings.scales_asked[0], _language_of(settings)
    words, points = _WORDINGS[code], scale.points
    pattern = getattr(words, kind.check_form(settings))
    for score in kind.check_scores(scale):
        label = scale.labels[points.index(score)].read_in(code) if len(scale.labels) == len(points) else ""
        sign = words.minus if score < 0 else words.plus if score > 0 > scale.low else ""
        text = scorer_for("", code).spoken(pattern.format(number=f"{sign}{abs(score)}", label=label))
        yield SentenceEntry(sentence=text_id(text), text=text, kind="attention", expected=score)


def is_spoken_check(clip: ClipEntry) -> bool:
    return clip.system == SPEAKER and clip.kind == "attention"


def is_outdated(clip: ClipEntry, settings: Settings) -> bool:
    """Whether this is a spoken check for another test, scale or language."""
    return is_spoken_check(clip) and clip.text not in (entry.text for entry in _instructions(settings))


def plan_checks(wish: SpokenChecks, settings: Settings) -> list[Job]:
    entries = list(_instructions(settings))
    if wish.count > len(entries):
        raise InputError(f"`spoken_checks={wish.count}`: this test allows at most {len(entries)} different checks.")
    entries, source = entries[: wish.count], wish.source
    if isinstance(source, Path):
        files = {file.stem: file for file in files_under(source) if is_audio(file.name)}
        if lacking := [entry for entry in entries if str(entry.expected) not in files]:
            raise InputError(*(f'{source} has no {e.expected}.wav. Record this in it: "{e.text}"' for e in lacking))
        return [Job(SPEAKER, entry, files[str(entry.expected)]) for entry in entries]
    try:
        source.use_language(language_for(_language_of(settings)))
        return [Job(SPEAKER, entry, source, source.given(entry.text, entry.text)) for entry in entries]
    except EngineError as error:
        raise InputError(f"`check_voice`: {error}") from None


def make_checks(jobs: list[Job], others: list[ClipEntry], study: Path) -> tuple[SystemEntry, list[ClipEntry]]:
    source = jobs[0].source
    try:
        system = system_of(SPEAKER, source, with_version=True)
    except EngineError as error:
        raise InputError(f"`check_voice`: {error}") from None
    was_building = (study / UNFINISHED).exists()
    raw = [raw_audio(job, system, study) for job in jobs]
    writer = ClipWriter(study, rate_of_study(others, study), others, None)
    clips = [writer.make(job, file) for job, file in zip(jobs, raw, strict=True)]
    if not was_building:
        shutil.rmtree(study / UNFINISHED, ignore_errors=True)
    return system, clips
