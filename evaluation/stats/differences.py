"""Differences between pairs of systems, their tests, and the listeners that it would take to settle them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from scipy import special

from kolisten.evaluation.stats.columns import Codes, Floats, Mask
from kolisten.evaluation.stats.sequential import always_valid, critical_t, widening
from kolisten.evaluation.stats.standard_errors import ALPHA, StandardError, p_value

POWER = 0.8
_GROWTH = np.geomspace(1.05, 50, 80)  # multiples of the present number of listeners that are tried
_FEWEST_TO_BLAME_SENTENCES = 8  # listeners; fewer cannot tell their own variance from that of the sentences


@dataclass(frozen=True)
class PairDifferences:
    """a − b for some pairs. Every field has a value for each pair."""

    difference: Floats
    error: Floats  # NaN where there is no interval
    below: Floats  # how far the ordinary interval reaches
    above: Floats
    freedom: Floats
    listeners: Floats
    sentences: Floats
    votes: Floats
    sentence_variance: Floats  # the part of error² that comes from the choice of sentences; no listener removes it
    spare_sentences: Floats  # sentences less listeners, where they are fewest. Its sign says which are too few.
    share_per_log_odds: Floats  # for a share that was worked out from log-odds; otherwise 0

    @classmethod
    def of(cls, difference: Floats, error: StandardError, votes: Floats, seen: Floats | float = 1) -> "PairDifferences":
        """Only two listeners of one clip reveal the variance of sentences. `seen` is the share that is revealed."""
        listeners, sentences, size, margin = error.clusters[0], error.clusters[:2][-1], error.error, error.margin
        by_sentence = error.variances[1] - error.variances[2] if len(error.variances) > 1 else error.variances[0]
        floor = np.clip(by_sentence / np.maximum(seen, 0.5), 0, size**2)
        counts = error.freedom, listeners, sentences, votes
        return cls(difference, size, margin, margin, *counts, floor, sentences - listeners, np.zeros(len(difference)))

    @classmethod
    def untested(cls, difference: Floats) -> "PairDifferences":
        """Pairs that no vote compares. `put` fills in the others."""
        unknown, counts = np.full((4, len(difference)), np.nan), np.zeros((6, len(difference)))
        return cls(difference.copy(), *unknown, *counts)

    def put(self, places: Codes, source: "PairDifferences", picks: Codes) -> None:
        for field in fields(self):
            getattr(self, field.name)[places] = getattr(source, field.name)[picks]

    def only(self, tested: Mask) -> "PairDifferences":
        """The other pairs keep their difference, and have no test."""
        kept = PairDifferences.untested(self.difference)
        kept.put(np.flatnonzero(tested), self, np.flatnonzero(tested))
        return kept

    def test(self, sequential: Mask | bool = False, rounds: Sequence[Mask] = ()) -> tuple[Floats, Floats, Floats]:
        """The 95% interval, and p after Holm's correction. Where `sequential`, both hold however often one looks.

        `rounds` marks the pairs that were still in play after each retirement. They are corrected among themselves.
        """
        p, below, above = p_value(self.difference, self.error, self.freedom), self.below, self.above
        if np.any(sequential):
            wider = widening(self.freedom, self.listeners, sequential)
            p = np.where(sequential, always_valid(p, np.maximum(self.listeners, 1)), p)
            below, above = below * wider, above * wider
        corrected = holm(p)
        for in_play in rounds:
            among_them = np.fmin(corrected, holm(np.where(in_play, p, np.nan)))
            corrected = np.where(in_play & sequential, among_them, corrected)
        low, high = (self._inverse_logit(end) for end in (self.difference - below, self.difference + above))
        return low, high, corrected

    def listeners_needed(self, pairs: Mask, sequential: Mask) -> tuple[Mask, Floats]:
        """For these open pairs: whether sentences are the obstacle, and how many more listeners would settle them.

        It supposes that each difference is truly as large as it looks, and asks for an 80% chance of showing it.
        The number is NaN where none is enough.
        """
        columns = np.abs(self.difference), self.error, self.sentence_variance, self.listeners, self.sentences
        size, error, floor, listeners, sentences = (column[pairs, None] for column in columns)
        freedom = np.minimum(listeners * _GROWTH, sentences) - 1
        # Holm's correction asks this much of the first open pair to be settled.
        t = critical_t(ALPHA / len(size), freedom, listeners * _GROWTH, sequential[pairs, None])
        shrinking = error**2 - floor
        enough = (size > 1e-9) & (size >= (t + special.stdtrit(freedom, POWER)) * np.sqrt(floor + shrinking / _GROWTH))
        reachable = enough.any(axis=1)
        extra = listeners[:, 0] * (_GROWTH[enough.argmax(axis=1)] - 1)
        step = 10 ** np.maximum(np.floor(np.log10(extra)) - 1, 0)  # two digits are all that the estimate is worth
        telling = (size > 1e-9) & (listeners >= _FEWEST_TO_BLAME_SENTENCES)
        sentences_limit = ~reachable & (telling & (floor > shrinking / _GROWTH[-1]))[:, 0]
        return sentences_limit, np.where(reachable, np.ceil(extra / step) * step, np.nan)

    def _inverse_logit(self, ends: Floats) -> Floats:
        """An interval of log-odds is symmetric, so a share's ends are those of the log-odds, turned into shares."""
        curved = self.share_per_log_odds > 0
        return np.where(curved, np.tanh(ends / np.where(curved, self.share_per_log_odds, 1) / 2), ends)


def holm(p: Floats) -> Floats:
    """Holm's (1979) correction for making several tests. A NaN is not a test."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def pair_places(a: Codes, b: Codes, systems: int) -> Codes:
    """Where each pair (a < b) stands in `np.triu_indices(systems, 1)`, the order in which all pairs are listed."""
    return a * (2 * systems - a - 3) // 2 + b - 1


def benjamini_hochberg(p: Floats, tests: int) -> Floats:
    """Benjamini and Hochberg's (1995) correction, which bounds the share of false findings.

    `p` may leave out the tests whose p is 1.
    """
    order = np.argsort(p)
    scaled = p[order] * max(tests, 1) / np.arange(1, len(p) + 1)
    return np.where(p < 1, np.minimum.accumulate(scaled[::-1])[::-1][np.argsort(order)], 1).clip(p, None)
