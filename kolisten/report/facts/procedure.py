"""How the votes were collected, from what they record and from the manifests that they were cast under."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import pandas as pd

from kolisten.evaluation.analysis.coverage import recordings_in
from kolisten.evaluation.analysis.results import Results
from kolisten.evaluation.study.listening_tests import MOST_SIGNALS
from kolisten.evaluation.study.manifest_file import settings_in
from kolisten.evaluation.study.model import Clip, Study
from kolisten.evaluation.study.scales import OVERALL, SEPARATE, Scale
from kolisten.evaluation.study.settings import Condition, Settings
from kolisten.evaluation.study.wording import Wording
from kolisten.evaluation.trials.base import TrialSetup
from kolisten.evaluation.votes.columns import is_own
from kolisten.evaluation.votes.design import Design
from kolisten.evaluation.votes.records import StudyVersion
from kolisten.report.facts.records import Audio, Procedure, ShownQuestion

MEASURED_CLIPS = 20
_REPORTED_SETTINGS = {"sitting", "max_plays", "sound_check", "attention", "invited", "stop_when", "baseline"}


@dataclass(frozen=True, slots=True)
class Declarations:
    settings: tuple[Settings, ...]  # of each known manifest under which a vote was cast
    complete: bool  # every vote's manifest is known


def declarations(rows: pd.DataFrame, study: Study | None, stored: Sequence[StudyVersion]) -> Declarations:
    texts = {version.manifest_sha256: version.manifest for version in stored}
    found = [
        study.settings if study and sha256 == study.manifest_sha256 else settings_in(texts.get(sha256, ""))
        for sha256 in sorted(rows["manifest_sha256"].unique())
    ]
    return Declarations(tuple(filter(None, found)), bool(found) and all(found))


def procedure(
    results: Results, received: pd.DataFrame, measures: Sequence[str], study: Study | None, declared: Declarations
) -> Procedure:
    rows, design = results.rows, results.design
    own = bool(len(rows) and is_own(rows).all())
    reported = [settings.model_dump(include=_REPORTED_SETTINGS) for settings in declared.settings]
    agreed = own and declared.complete and all(each == reported[0] for each in reported)
    # Recruitment is often written down after the votes, so the study's present word on it comes first.
    recruited = [settings.recruitment for settings in (*([study.settings] if study else []), *declared.settings)]
    return Procedure(
        cast_in_app=own,
        reveal=tuple(sorted(rows["reveal"].unique())) if own else (),
        settings=reported[0] if agreed else None,
        asked=_asked(rows, design, measures, declared) if own else (),
        audio=_audio(_voted_clips(rows, study)),
        recruitment=next(filter(None, recruited), ""),
        crowdsourced=own and declared.complete and all(settings.crowd for settings in declared.settings),
        consented=own and declared.complete and all(settings.consent for settings in declared.settings),
        longest_sitting=_longest_sitting(rows, received) if own else 0,
        speakers=rows.loc[rows["speaker"] != "", "speaker"].nunique(),
        instructed=bool((rows["instruction"] != "").any()),
        page_languages=_page_languages(rows, design) if own else (),
        description=tuple(design.kind.describe(_setup(results, received, declared.settings[0] if agreed else None))),
    )


def conditions(rows: pd.DataFrame, study: Study | None, declared: Declarations) -> tuple[Condition | None, ...]:
    """The different conditions in which the clips were heard, with None for clean speech. Empty if unknown."""
    if declared.complete:
        return tuple(dict.fromkeys(settings.condition for settings in declared.settings))
    return (study.settings.condition,) if study and _voted_clips(rows, study) else ()


def _setup(results: Results, received: pd.DataFrame, settings: Settings | None) -> TrialSetup:
    # By the study as it was at the time: a system that was added or removed later changes no earlier trial.
    counted = received[received["manifest_sha256"].isin(results.rows["manifest_sha256"].unique())]
    signals = counted.groupby(["manifest_sha256", "sentence"])["system"].nunique()
    return TrialSetup(
        test=results.design.test,
        settings=settings,
        systems=[str(name) for name in results.measures.index],
        trained=bool(results.counts.practice),
        subsets=bool((signals > MOST_SIGNALS).any()),
        guided=bool((~results.rows["group"].isin(["", "all"])).any()),
    )


def _longest_sitting(rows: pd.DataFrame, received: pd.DataFrame) -> int:
    """A study may have fewer trials than its settings ask for. Attention checks are among a sitting's trials."""
    same = received["manifest_sha256"].isin(rows["manifest_sha256"].unique()) & (received["kind"] != "practice")
    return int(received.loc[same, "position"].fillna(0).max())


def _page_languages(rows: pd.DataFrame, design: Design) -> tuple[str, ...]:
    """A vote that does not record it is taken to have been cast in Korean only if the sentences are Korean."""
    usual = "ko" if design.language == "ko" else "en"
    return tuple(sorted({language or usual for language in rows["page_language"].unique()}))


def _asked(
    rows: pd.DataFrame, design: Design, measures: Sequence[str], declared: Declarations
) -> tuple[ShownQuestion, ...]:
    separate = [scale for scale in SEPARATE.values() if scale.name in measures]
    if separate or "score" not in measures:
        scales = separate
    elif declared.complete:
        scales = [scale for settings in declared.settings for scale in settings.scales_asked]
    else:
        recorded = rows[["question", "question_en", "labels"]].drop_duplicates().itertuples(index=False, name=None)
        scales = [_as_recorded(design, *each) for each in sorted(recorded)]
    return tuple(
        dict.fromkeys(ShownQuestion(s.name, s.low, s.high, s.question, s.labels) for s in scales if s.question)
    )


def _as_recorded(design: Design, korean: str, english: str, labels: Sequence[str]) -> Scale:
    """The usual dictation records no question. An older vote records only the Korean, and no labels."""
    if not korean:
        return OVERALL
    usual = design.test.scale.question if design.test else None
    question = usual if usual and usual.ko == korean and not english else Wording(ko=korean, en=english)
    return Scale(design.scale.low, design.scale.high, question, tuple(map(Wording.parse, labels)))


def _voted_clips(rows: pd.DataFrame, study: Study | None) -> list[Clip]:
    """The study's clips that were voted on. None at all if some vote was on a recording that it no longer has."""
    if not study:
        return []
    every = [*study.clips, *(clip for clips in study.companions.values() for clip in clips.values())]
    clips = {(clip.system, clip.sentence, clip.sha256): clip for clip in every}
    found = [clips.get(clip) for clip in recordings_in(rows)]
    return [clip for clip in found if clip] if all(found) else []


def _audio(clips: list[Clip]) -> Audio | None:
    """A manifest that was written by hand promises no loudness or rate, so they are measured."""
    by_system: dict[str, list[Clip]] = {}
    for clip in sorted(clips, key=lambda clip: clip.sha256):
        by_system.setdefault(clip.system, []).append(clip)
    sample = [clip for own in by_system.values() for clip in own[: math.ceil(MEASURED_CLIPS / len(by_system))]]
    if not sample:
        return None
    rates, levels = zip(*(_rate_and_loudness(clip.path, clip.sha256) for clip in sample), strict=True)
    audible = [level for level in levels if math.isfinite(level)]
    return Audio(
        len(sample), len(clips), tuple(sorted(set(rates))), min(audible, default=None), max(audible, default=None)
    )


@lru_cache(maxsize=1024)
def _rate_and_loudness(path: Path, _sha256: str) -> tuple[int, float]:
    from kolisten.evaluation.sound.measuring import read_sound

    sound = read_sound(path)
    return sound.rate, round(sound.loudness(), 1)
