"""What a simulation supposes: the study, and how good each of its systems truly is."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean

from kolisten.evaluation.scoring.leaderboard import normalise
from kolisten.evaluation.simulation.opinions import SLIPS, Opinions
from kolisten.evaluation.study.listening_tests import LOW_ANCHOR, REFERENCE
from kolisten.evaluation.study.model import Clip, Study, System
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.trials import trial_kind_of

# Places on a rating scale, from 0 at its lowest score to 1 at its highest.
_TYPICAL, _HUMAN, _HIGHEST = 0.65, 0.9, 0.95
TYPICAL_FAULT_RATE = 0.05
_DICTATION = Settings()


@dataclass(frozen=True, slots=True)
class Truth:
    """A system's mean score and human CER over all possible listeners and sentences.

    In a comparison, `score` is the system's mean result against a system whose `score` is 0. In
    proofreading, it is the fault rate.
    """

    score: float
    cer: float = 0


@dataclass(frozen=True, slots=True)
class Scenario:
    clips: Sequence[Clip]
    truths: dict[str, Truth]
    clips_each: int  # trials a listener
    seed: int
    settings: Settings = _DICTATION
    companions: dict[str, dict[str, Clip]] = field(default_factory=dict)

    @property
    def study(self) -> Study:
        """A study of these clips, with stand-ins for the references that it lacks."""
        stand_ins = {
            clip.sentence: {name: replace(clip, system=name, sha256="") for name in (REFERENCE, LOW_ANCHOR)}
            for clip in self.clips
            if REFERENCE not in self.companions.get(clip.sentence, {})
        }
        systems, companions = {name: System(name) for name in self.truths}, self.companions | stand_ins
        return Study("simulated", "", tuple(self.clips), systems, Path(), self.settings, companions=companions)


def truths_for(
    clips: Sequence[Clip],
    difference: float,
    cer: float,
    cer_difference: float,
    anchors: Collection[str] = (),
    settings: Settings = _DICTATION,
) -> dict[str, Truth]:
    """The first voice is the best, and all the others are alike. Human recordings come last, and beat them all."""
    systems = list(dict.fromkeys(clip.system for clip in clips))
    voices = [name for name in systems if name not in anchors or name == settings.baseline]
    best, *others = voices if len(voices) > 1 else sorted(systems, key=lambda name: name not in anchors)
    others.sort(key=lambda name: name != settings.baseline)  # so that the first two are compared directly
    opinions = Opinions.of(settings)
    low, span = opinions.scale.low, opinions.scale.high - opinions.scale.low
    if trial_kind_of(settings.test).seeks_faults:
        high, human, difference = TYPICAL_FAULT_RATE, SLIPS, -difference
    elif opinions.compares:
        high, human = 0.0, (_HUMAN - _TYPICAL) * span
    else:
        high = min(low + _TYPICAL * span + difference / 2, low + _HIGHEST * span)
        human = max(high, low + _HUMAN * span)
    truths = {best: Truth(high, cer), **dict.fromkeys(others, Truth(high - difference, cer + cer_difference))}
    return truths | {name: Truth(human, cer / 3) for name in systems if name not in truths}


def planned_clips(study: Study, systems: int | None, sentences: int | None) -> Sequence[Clip]:
    """The study's clips, or stand-ins for those of a study of another size."""
    clips = study.clips_to_deal("test")
    present = len({clip.system for clip in clips})
    if present > 1 and not systems and not sentences:
        return clips
    length = round(fmean(len(normalise(clip.text)) for clip in clips))
    return placeholder_clips(systems or max(present, 2), sentences or len({clip.sentence for clip in clips}), length)


def placeholder_clips(systems: int, sentences: int, length: int) -> list[Clip]:
    """All that matters of their texts is their length, and that they differ."""
    return [
        Clip(f"system {system + 1}", f"s{sentence}", str(sentence).zfill(length), Path(), "", 0)
        for system in range(systems)
        for sentence in range(sentences)
    ]
