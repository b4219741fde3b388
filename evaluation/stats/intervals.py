"""Means, rates and shares with 95% intervals over listeners and sentences.

Every figure is a ratio of two sums (a mean is the sum over a count), so one linearisation serves them all.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from kolisten.evaluation.stats.columns import Codes, Floats, floats
from kolisten.evaluation.stats.differences import PairDifferences
from kolisten.evaluation.stats.standard_errors import ALPHA as ALPHA
from kolisten.evaluation.stats.standard_errors import FEWEST_CLUSTERS as FEWEST_CLUSTERS
from kolisten.evaluation.stats.standard_errors import Layout, Part, StandardError, corrected

_LEAST_EFFECTIVE_FREEDOM = 4
LISTENERS_AND_SENTENCES = ("listener", "sentence")
SENTENCES = ("sentence",)


class Estimates:
    """Σ numerator ÷ Σ denominator in each group of rows, with a symmetric interval.

    `by` is the column, or columns, that name the groups. `clusters` is one or two columns, the sentence last.
    Rows that lack a numerator or a denominator are left out, and so are groups with no other rows.
    """

    _of_scores = True

    def __init__(
        self,
        rows: pd.DataFrame,
        numerator: str,
        denominator: str | None = None,
        by: str | Sequence[str] = "system",
        clusters: Sequence[str] = LISTENERS_AND_SENTENCES,
    ) -> None:
        bottom = floats(rows[denominator]) if denominator else None
        self._fit_known(Layout.of(rows, by, clusters), floats(rows[numerator]), bottom)

    @classmethod
    def of(cls, layout: Layout, top: Floats, bottom: Floats | None = None) -> Self:
        """For rows that are already laid out."""
        estimates = object.__new__(cls)
        estimates._fit_known(layout, top, bottom)
        return estimates

    def _fit_known(self, layout: Layout, top: Floats, bottom: Floats | None) -> None:
        part = layout.where(~np.isnan(top if bottom is None else top + bottom))
        top = top[part.rows]
        self._step = float(self._of_scores and bottom is None and np.array_equal(top, np.floor(top)))
        self._fit(top, np.ones(len(top)) if bottom is None else bottom[part.rows], part)

    def _fit(self, top: Floats, bottom: Floats, layout: Part) -> None:
        self._top, self._bottom, self.layout, group = top, bottom, layout, layout.group
        self._ways, self._sentences = layout.ways, layout.ways[:2][-1]
        self.counts: Floats = np.bincount(group).astype(float)
        total = np.bincount(group, bottom)
        self._total = np.where(total > 0, total, np.nan)
        self.values: Floats = np.bincount(group, top) / self._total
        self.contributions: Floats = (top - self.values[group] * bottom) / self._total[group]

    @property
    def groups(self) -> pd.Index:
        return self.layout.groups.index

    def within(self, rows: Codes, weights: Floats | float = 1) -> tuple[Self, Codes]:
        """The same figures from some of the rows that are used, and the codes here of the groups that remain."""
        part = object.__new__(type(self))
        part._step = self._step
        part._fit(self._top[rows] * weights, self._bottom[rows] * weights, self.layout.within(rows))
        return part, part.layout.places

    @cached_property
    def spread(self) -> StandardError:
        return self.spread_of(self.contributions).allowing_for_unanimity(0, self.counts, self._step)

    def spread_of(self, contributions: Floats) -> StandardError:
        variances = [corrected(way.powers(contributions, 2), way.clusters) for way in self._ways]
        return StandardError(variances, [way.clusters for way in self._ways])

    @cached_property
    def limits(self) -> tuple[Floats, Floats]:
        """The low and the high end of each group's interval."""
        return self._limits()

    @cached_property
    def table(self) -> pd.DataFrame:
        """`value`, `low`, `high` and `count` (of rows) for each group."""
        low, high = self.limits
        columns = {"value": self.values, "low": low, "high": high, "count": self.counts.astype(int)}
        return pd.DataFrame(columns, index=self.groups)

    @cached_property
    def pairs(self) -> tuple[Codes, ...]:
        """The groups a and b of every pair."""
        return np.triu_indices(len(self.values), 1)

    @cached_property
    def pair_spread(self) -> StandardError:
        """The spread of each pair's difference. Products of the groups' cluster sums give all pairs at once."""
        a, b = self.pairs
        variances, counts = [], []
        for way in self._ways:
            products, shared = way.products(self.contributions)
            counts.append(shared[a, a] + shared[b, b] - shared[a, b])
            squares = np.maximum(products[a, a] + products[b, b] - 2 * products[a, b], 0)
            variances.append(corrected(squares, counts[-1]))
        votes = 1 / (1 / self.counts[a] + 1 / self.counts[b])
        return StandardError(variances, counts).allowing_for_unanimity(
            self.values[a] - self.values[b], votes, self._step
        )

    def gaps(self) -> PairDifferences:
        """a − b for every pair of groups."""
        a, b = self.pairs
        gaps = PairDifferences.of(self.values[a] - self.values[b], self.pair_spread, self.counts[a] + self.counts[b])
        # A group with no interval of its own adds no variance to a pair, which would make the pair look certain.
        known = np.where(np.isnan(self.spread.error[a] + self.spread.error[b]), np.nan, 1)
        below, above = self._pair_margins(a, b)
        listeners, sentences = (
            np.minimum(way.clusters[a], way.clusters[b]) for way in (self._ways[0], self._sentences)
        )
        gaps = replace(gaps, error=gaps.error * known, below=below * known, above=above * known)
        return self._unseen_added(replace(gaps, spare_sentences=sentences - listeners), a, b)

    def gaps_from_zero(self, *, balanced: bool = False) -> PairDifferences:
        """For rows that are themselves differences, as a comparison's votes are."""
        spread = replace(self.spread_of(self.contributions), balanced=balanced)
        spread = spread.allowing_for_unanimity(self.values, self.counts, self._step)
        each = np.arange(len(self.values))
        return self._unseen_added(PairDifferences.of(self.values, spread, self.counts), each, each)

    def differences(self) -> pd.DataFrame:
        """For every pair of groups: `a`, `b`, `difference` (a − b), `low`, `high` and Holm's corrected `p`."""
        a, b = (list(self.groups[side]) for side in self.pairs)
        gaps = self.gaps()
        low, high, p = gaps.test()
        return pd.DataFrame({"a": a, "b": b, "difference": gaps.difference, "low": low, "high": high, "p": p})

    def _unseen_added(self, gaps: PairDifferences, a: Codes, b: Codes) -> PairDifferences:
        """Only two listeners of one clip reveal the variance of sentences, so it is scaled up for clips heard once."""
        weights = self._bottom / self._total[self.layout.group]
        by_sentence, by_cell = (way.powers(weights, 2) for way in (self._sentences, self._ways[-1]))
        seen = 1 - (by_cell[a] + by_cell[b]) / (by_sentence[a] + by_sentence[b])
        whole = np.minimum(gaps.sentence_variance / np.maximum(seen, 0.5), gaps.error**2)
        return replace(gaps, sentence_variance=whole)

    def _limits(self) -> tuple[Floats, Floats]:
        return self.values - self.spread.margin, self.values + self.spread.margin

    def _pair_margins(self, a: Codes, b: Codes) -> tuple[Floats, Floats]:
        return self.pair_spread.margin, self.pair_spread.margin

    def _rule_of_three(self) -> Floats:
        """How common an event can be that happened in none of the sentences."""
        return np.minimum(3 / self._sentences.clusters, 1)


class Rates(Estimates):
    """Error rates. Errors are skewed, so the interval is on the log scale."""

    def _limits(self) -> tuple[Floats, Floats]:
        rate, margin = self.values, special.stdtrit(self._freedom(), 1 - ALPHA / 2) * self.spread.error
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            factor = np.exp(margin / rate)
            # With a handful of listeners the log scale would reach rates of thousands of per cent.
            high = np.minimum(rate * factor, np.maximum(1, rate + margin))
            low = rate / factor
        # Where every answer has the same rate, the rule of three says how many unheard sentences might differ.
        same = ((rate == 0) & ~np.isnan(margin)) | self.spread.unanimous(self.counts, step=0)
        share = self._rule_of_three()
        return np.where(same, rate * (1 - share), low), np.where(same, rate + np.maximum(1 - rate, 0) * share, high)

    def _freedom(self) -> Floats:
        """Fewer degrees of freedom where a few sentences hold most of the variance (Satterthwaite's approximation)."""
        squares, fourths = (self._sentences.powers(self.contributions, power) for power in (2, 4))
        with np.errstate(divide="ignore", invalid="ignore"):
            effective = 2 * squares**2 / np.abs(fourths - squares**2 / self._sentences.clusters)
        return np.asarray(np.fmin(self.spread.freedom, np.maximum(effective, _LEAST_EFFECTIVE_FREEDOM)))

    def _pair_margins(self, a: Codes, b: Codes) -> tuple[Floats, Floats]:
        """The side towards zero agrees with p. The other is stretched by the rates' skew (Zou and Donner's MOVER)."""
        rate, error, margin = self.values, self.spread.error, self.pair_spread.margin
        low, high = self.limits
        with np.errstate(divide="ignore", invalid="ignore"):
            overlap = (error[a] ** 2 + error[b] ** 2 - self.pair_spread.error**2) / (2 * error[a] * error[b])
        correlation = np.clip(np.nan_to_num(overlap), -1, 1)

        def reach(upper: Codes, lower: Codes) -> Floats:
            up, down = high[upper] - rate[upper], rate[lower] - low[lower]
            skewed = np.sqrt(np.abs(up**2 + down**2 - 2 * correlation * up * down))
            return np.where(rate[upper] >= rate[lower], np.maximum(skewed, margin), margin)

        return reach(b, a), reach(a, b)


class Shares(Estimates):
    """Proportions, with the interval on the logit scale so that it stays between 0 and 1."""

    _of_scores = False  # the logit scale and the rule of three already allow for unanimous votes

    def _limits(self) -> tuple[Floats, Floats]:
        share, margin, bound = self.values, self.spread.margin, self._rule_of_three()
        with np.errstate(divide="ignore", invalid="ignore"):
            centre, reach = special.logit(share), margin / (share * (1 - share))
            low, high = special.expit(centre - reach), special.expit(centre + reach)
        cases = [np.isnan(margin), share == 0, share == 1]
        return np.select(cases, [np.nan, 0, 1 - bound], low), np.select(cases, [np.nan, bound, 1], high)


def named(figures: pd.DataFrame, name: str) -> pd.DataFrame:
    """An estimate's `value`, `low` and `high` as the columns NAME, NAME_low and NAME_high."""
    ends = [figures[end].to_numpy(float) for end in ("value", "low", "high")]
    return pd.DataFrame(np.column_stack(ends), figures.index, [name, f"{name}_low", f"{name}_high"])
