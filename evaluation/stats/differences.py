"""Differences between pairs of systems, and the two tests of them: the ordinary one, and one that may be watched."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from scipy import special

from kolisten.evaluation.stats.columns import Codes, Floats, Mask
from kolisten.evaluation.stats.standard_errors import ALPHA, StandardError, p_value

_TUNING = 4  # listeners; it makes the always-valid bound tightest from about 20 to 100 of them


@dataclass(frozen=True)
class PairDifferences:
    """a − b for some pairs. Every field has a value for each pair."""

    difference: Floats
    error: Floats  # NaN where there is no interval
    below: Floats  # how far the ordinary interval reaches
    above: Floats
    listeners: Floats
    sentences: Floats
    votes: Floats
    sentence_variance: Floats  # the part of error² that comes from the choice of sentences; no listener removes it
    spare_sentences: Floats  # sentences less listeners, where they are fewest. Its sign says which are too few.
    share_per_log_odds: Floats  # for a share that was worked out from log-odds; otherwise 0

    @classmethod
    def of(cls, difference: Floats, spread: StandardError, votes: Floats) -> "PairDifferences":
        listeners, sentences = spread.clusters[0], spread.clusters[:2][-1]
        two_ways = len(spread.variances) > 1
        by_sentence = spread.variances[1] - spread.variances[2] if two_ways else spread.variances[0]
        floor = np.clip(by_sentence, 0, spread.error**2)
        margin, spare, straight = spread.margin, sentences - listeners, np.zeros(len(difference))
        return cls(difference, spread.error, margin, margin, listeners, sentences, votes, floor, spare, straight)

    @classmethod
    def untested(cls, difference: Floats) -> "PairDifferences":
        """Pairs that no vote compares. `put` fills in the others."""
        unknown, counts = np.full((3, len(difference)), np.nan), np.zeros((6, len(difference)))
        return cls(difference.copy(), *unknown, *counts)

    def put(self, places: Codes, source: "PairDifferences", picks: Codes) -> None:
        for field in fields(self):
            getattr(self, field.name)[places] = getattr(source, field.name)[picks]

    @property
    def freedom(self) -> Floats:
        return np.minimum(self.listeners, self.sentences) - 1

    def test(self, bound: Mask | bool = False, rounds: Sequence[Mask] = ()) -> tuple[Floats, Floats, Floats]:
        """The 95% interval, and p after Holm's correction. Where `bound`, both hold however often one looks.

        `rounds` marks the pairs that were still in play after each retirement. They are corrected among themselves.
        """
        p, below, above = p_value(self.difference, self.error, self.freedom), self.below, self.above
        if np.any(bound):
            listeners = np.maximum(self.listeners, 1)
            stretch = critical_t(ALPHA, self.freedom, listeners, bound) / critical_t(ALPHA, self.freedom, listeners)
            p, below, above = np.where(bound, always_valid(p, listeners), p), below * stretch, above * stretch
        corrected = holm(p)
        for in_play in rounds:
            corrected = np.where(in_play & bound, np.fmin(corrected, holm(np.where(in_play, p, np.nan))), corrected)
        return self._bent(self.difference - below), self._bent(self.difference + above), corrected

    def _bent(self, ends: Floats) -> Floats:
        """An interval of log-odds is symmetric, so a share's ends are those of the log-odds, turned into shares."""
        curved = self.share_per_log_odds > 0
        return np.where(curved, np.tanh(ends / np.where(curved, self.share_per_log_odds, 1) / 2), ends)


def always_valid(p: Floats, listeners: Floats) -> Floats:
    """The p of a normal-mixture bound, from the ordinary p."""
    z = special.ndtri(p / 2)
    mixture: Floats = np.sqrt(1 + listeners / _TUNING) * np.exp(-(z**2) / (2 * (1 + _TUNING / listeners)))
    return np.minimum(1, mixture)


def critical_t(alpha: float, freedom: Floats, listeners: Floats, bound: Mask | bool = False) -> Floats:
    """How many standard errors a difference needs for its p to fall below alpha."""
    z = np.sqrt(2 * (1 + _TUNING / listeners) * np.log(np.sqrt(1 + listeners / _TUNING) / alpha))
    return np.asarray(-special.stdtrit(freedom, np.where(bound, special.ndtr(-z), alpha / 2)))


def holm(p: Floats) -> Floats:
    """Holm's correction for making several tests. A NaN is not a test."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def pair_places(a: Codes, b: Codes, systems: int) -> Codes:
    """Where each pair (a < b) stands in `np.triu_indices(systems, 1)`, the order in which all pairs are listed."""
    return a * (2 * systems - a - 3) // 2 + b - 1
