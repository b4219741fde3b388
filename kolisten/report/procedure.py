"""How the votes were collected, from what they record and from the manifests that they were cast under."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import pandas as pd

from kolisten.evaluation.analysis.coverage import recordings_in
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.manifest_file import parse_manifest
from kolisten.evaluation.study.model import Clip, Study
from kolisten.evaluation.study.scales import OVERALL, SEPARATE, Scale
from kolisten.evaluation.study.settings import Condition, Settings
from kolisten.evaluation.study.wording import Wording
from kolisten.evaluation.votes.design import Design
from kolisten.evaluation.votes.importers.reading import is_own
from kolisten.evaluation.votes.records import StudyVersion
from kolisten.report.facts import Asked, Audio, Procedure

MEASURED_CLIPS = 20
_REPORTED_SETTINGS = {"sitting", "max_plays", "sound_check", "attention", "invited", "stop_when", "baseline"}


@dataclass(frozen=True, slots=True)
class Declarations:
    settings: tuple[Settings, ...]  # of each known manifest under which a vote was cast
    complete: bool  # every vote's manifest is known


def declarations(rows: pd.DataFrame, study: Study | None, stored: Sequence[StudyVersion]) -> Declarations:
    texts = {version.manifest_sha256: version.manifest for version in stored}
    found = [
        study.settings if study and sha256 == study.manifest_sha256 else _settings_in(texts.get(sha256, ""))
        for sha256 in sorted(rows["manifest_sha256"].unique())
    ]
    return Declarations(tuple(filter(None, found)), bool(found) and all(found))


def procedure(
    rows: pd.DataFrame, design: Design, measures: Sequence[str], study: Study | None, declared: Declarations
) -> Procedure:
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
    )


def conditions(rows: pd.DataFrame, study: Study | None, declared: Declarations) -> tuple[Condition | None, ...]:
    """The different conditions in which the clips were heard, with None for clean speech. Empty if unknown."""
    if declared.complete:
        return tuple(dict.fromkeys(settings.condition for settings in declared.settings))
    return (study.settings.condition,) if study and _voted_clips(rows, study) else ()


@lru_cache(maxsize=16)
def _settings_in(manifest: str) -> Settings | None:
    try:
        parsed = parse_manifest(manifest, Path()) if manifest else None
    except InputError:
        return None
    return parsed.settings if parsed and not parsed.problems else None


def _asked(rows: pd.DataFrame, design: Design, measures: Sequence[str], declared: Declarations) -> tuple[Asked, ...]:
    separate = [scale for scale in SEPARATE.values() if scale.name in measures]
    if separate or "score" not in measures:
        scales = separate
    elif declared.complete:
        scales = [scale for settings in declared.settings for scale in settings.scales_asked]
    else:
        scales = [_as_recorded(question, design) for question in sorted(rows["question"].unique())]
    return tuple(dict.fromkeys(Asked(s.name, s.low, s.high, s.question, s.labels) for s in scales if s.question))


def _as_recorded(question: str, design: Design) -> Scale:
    """A vote records its question but not the labels, which a study can replace. Only a `Vote`'s never change."""
    if not question:
        return OVERALL
    usual = design.test.scale.question if design.test else None
    return Scale(design.scale.low, design.scale.high, usual if usual and usual.ko == question else Wording(ko=question))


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
