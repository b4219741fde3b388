"""Simulated listeners, who are dealt their clips by the real sampler."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from statistics import fmean

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import optimize, special

from evaluation.analysis.votes import HIGHEST_SCORE, LOWEST_SCORE
from evaluation.listening.sampler import History, Sampler, key_of
from evaluation.scoring.leaderboard import normalise
from evaluation.study.model import Clip, Study

# Standard deviations of the effects on a 0-10 score. docs/reference/results.md sets them beside a real test's.
SCORE_EFFECTS = {("listener",): 1.0, ("listener", "system"): 0.6, ("sentence",): 0.5, ("sentence", "system"): 0.7}
SCORE_NOISE = 1.8
# Shapes of the gamma factors, of mean 1, on the chance of an error. A small shape puts most errors in a few places.
ERROR_EFFECTS = {("listener",): 6, ("listener", "system"): 20, ("sentence",): 3, ("sentence", "system"): 0.5}
_TYPICAL_SCORE = 6.5
_HUMAN_SCORE = 9.0


@dataclass(frozen=True, slots=True)
class Truth:
    """A system's mean score and human CER over all possible listeners and sentences."""

    score: float
    cer: float


@dataclass(frozen=True, slots=True)
class Scenario:
    clips: Sequence[Clip]
    truths: dict[str, Truth]
    clips_each: int
    seed: int


def truths_for(
    clips: Sequence[Clip], difference: float, cer: float, cer_difference: float, anchors: Collection[str] = ()
) -> dict[str, Truth]:
    """The first voice is the best, and all the others are alike. Human recordings come last, and beat them all."""
    systems = list(dict.fromkeys(clip.system for clip in clips))
    voices = [name for name in systems if name not in anchors]
    best, *others = voices if len(voices) > 1 else sorted(systems, key=lambda name: name not in anchors)
    high = min(_TYPICAL_SCORE + difference / 2, HIGHEST_SCORE - 0.5)
    truths = {best: Truth(high, cer), **dict.fromkeys(others, Truth(high - difference, cer + cer_difference))}
    return truths | {name: Truth(max(high, _HUMAN_SCORE), cer / 3) for name in systems if name not in truths}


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


def deal(scenario: Scenario, listeners: int, rng: Random) -> pd.DataFrame:
    """Who hears what, when listeners come one after another."""
    sampler = Sampler(scenario.clips, rng)
    numbers = {key_of(clip): number for number, clip in enumerate(scenario.clips)}
    trials = []
    for listener in range(listeners):
        history = History()
        while len(history.clips) < scenario.clips_each and (clip := sampler.choose(history)):
            key, length = key_of(clip), len(normalise(clip.text))
            trials.append((listener, clip.system, clip.sentence, numbers[key], length, clip.text not in history.texts))
            history.add(clip)
            sampler.add_load(key)
    return pd.DataFrame(trials, columns=["listener", "system", "sentence", "clip", "length", "first_hearing"])


class Panel:
    """Answers a deal of trials, each time as new listeners hearing new sentences would."""

    def __init__(self, trials: pd.DataFrame, truths: dict[str, Truth]) -> None:
        self._trials = trials
        self._groups = {columns: trials.groupby(list(columns)).ngroup().to_numpy() for columns in SCORE_EFFECTS}
        self._centres = trials["system"].map({name: _centre(truth.score) for name, truth in truths.items()}).to_numpy()
        rates = trials["system"].map({name: truth.cer for name, truth in truths.items()})
        self._expected_errors = (rates * trials["length"]).to_numpy()

    def answer(self, rng: np.random.Generator) -> pd.DataFrame:
        """The trials with a `score` and a count of `errors`."""
        opinion = self._centres + rng.normal(0, SCORE_NOISE, len(self._trials))
        expected: NDArray[np.float64] = self._expected_errors
        for columns, group in self._groups.items():
            count, shape = group.max() + 1, ERROR_EFFECTS[columns]
            opinion = opinion + rng.normal(0, SCORE_EFFECTS[columns], count)[group]
            expected = expected * rng.gamma(shape, 1 / shape, count)[group]
        return self._trials.assign(
            score=opinion.round().clip(LOWEST_SCORE, HIGHEST_SCORE), errors=rng.poisson(expected)
        )


@cache
def _centre(mean: float) -> float:
    """The mean opinion that gives this mean score once opinions are rounded and held within the scale."""
    deviation = np.linalg.norm([*SCORE_EFFECTS.values(), SCORE_NOISE])
    steps = np.arange(LOWEST_SCORE, HIGHEST_SCORE) + 0.5
    return float(optimize.brentq(lambda centre: special.ndtr((centre - steps) / deviation).sum() - mean, -100, 100))
