"""95% intervals that allow for votes sharing listeners and sentences: two-way cluster-robust errors.

Every figure is a ratio of two sums (a mean is the sum over a count), so one linearisation serves them all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

ALPHA = 0.05
FEWEST_CLUSTERS = 3
_LEAST_EFFECTIVE_FREEDOM = 4
LISTENERS_AND_SENTENCES = ("listener", "sentence")
SENTENCES = ("sentence",)


@dataclass(frozen=True)
class Spread:
    """The uncertainty of some figures. Each list has an array for each way of clustering."""

    variances: list[Floats]  # with two ways, a third array is for their cells
    clusters: list[Floats]

    @cached_property
    def error(self) -> Floats:
        """The standard error; NaN where there are too few clusters to estimate it."""
        variance = self.variances[0]
        if len(self.variances) > 1:
            first, second, cells = self.variances
            variance = np.maximum(first + second - cells, np.maximum(first, second))
        return np.where(self.freedom + 1 >= FEWEST_CLUSTERS, np.sqrt(variance), np.nan)

    @cached_property
    def freedom(self) -> Floats:
        return np.asarray(np.min(self.clusters[:2], axis=0) - 1)

    @cached_property
    def margin(self) -> Floats:
        return np.asarray(special.stdtrit(self.freedom, 1 - ALPHA / 2) * self.error)

    def p(self, difference: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.where(np.isclose(difference, 0, atol=1e-12), 0, np.abs(difference) / self.error)
        return np.where(np.isnan(self.error), np.nan, 2 * special.stdtr(self.freedom, -t))


class _Clustering:
    """One way of clustering the rows. A block is the rows of one group in one cluster."""

    def __init__(self, group: Codes, groups: int, cluster: Codes) -> None:
        self._block, blocks = pd.factorize(cluster * groups + group)
        self._cluster, self._group = np.divmod(blocks, max(groups, 1))
        self.clusters: Floats = np.bincount(self._group).astype(float)  # of each group

    def powers(self, contributions: Floats, power: int) -> Floats:
        """For each group, Σ (a block's sum)^power."""
        return np.bincount(self._group, np.bincount(self._block, contributions) ** power).astype(float)

    def products(self, contributions: Floats) -> tuple[Floats, Floats]:
        """For every two groups: Σ of the products of their blocks' sums, and how many clusters they share."""
        groups, sums = len(self.clusters), np.bincount(self._block, contributions)
        products, shared = np.zeros((2, groups, groups))
        # A cluster with one group adds only to the diagonal. Most cells of a listener and a sentence are such.
        mixed = np.bincount(self._cluster)[self._cluster] > 1
        if mixed.any():
            places = self._group[mixed], self._cluster[mixed]
            matrix = sparse.csr_array((sums[mixed], places), shape=(groups, self._cluster.max() + 1))
            transposed = matrix.T.tocsr()
            products = (matrix @ transposed).toarray()
            matrix.data[:], transposed.data[:] = 1, 1
            shared = (matrix @ transposed).toarray()
        np.fill_diagonal(products, np.bincount(self._group, sums**2))
        np.fill_diagonal(shared, self.clusters)
        return products, shared


class Estimates:
    """Σ numerator ÷ Σ denominator in each group of rows, with a symmetric interval.

    `by` is the column, or columns, that name the groups. `clusters` is one or two columns, the sentence last.
    Rows that lack a numerator or a denominator are left out, and so are groups with no other rows.
    """

    def __init__(
        self,
        rows: pd.DataFrame,
        numerator: str,
        denominator: str | None = None,
        by: str | list[str] = "system",
        clusters: Sequence[str] = LISTENERS_AND_SENTENCES,
    ) -> None:
        top = rows[numerator].to_numpy(float, na_value=np.nan)
        bottom = rows[denominator].to_numpy(float, na_value=np.nan) if denominator else np.ones(len(rows))
        self._used = ~np.isnan(top + bottom)
        top, bottom = top[self._used], bottom[self._used]
        self._group, self.groups = _groups(rows[by][self._used])
        ways = [pd.factorize(rows[name])[0][self._used] for name in clusters]
        if len(clusters) > 1:
            ways.append(pd.factorize(ways[0] * len(rows) + ways[1])[0])
        self._ways = [_Clustering(self._group, len(self.groups), way) for way in ways]
        self._sentences = self._ways[len(clusters) - 1]

        total = np.bincount(self._group, bottom)
        total = np.where(total > 0, total, np.nan)
        self.values: Floats = np.bincount(self._group, top) / total
        self.contributions: Floats = (top - self.values[self._group] * bottom) / total[self._group]
        self.weights: Floats = bottom / total[self._group]

    @cached_property
    def spread(self) -> Spread:
        return self.spread_of(self.contributions)

    def spread_of(self, contributions: Floats) -> Spread:
        variances = [_corrected(way.powers(contributions, 2), way.clusters) for way in self._ways]
        return Spread(variances, [way.clusters for way in self._ways])

    @cached_property
    def table(self) -> pd.DataFrame:
        """`value`, `low`, `high` and `count` (of rows) for each group."""
        low, high = self._limits()
        columns = {"value": self.values, "low": low, "high": high, "count": np.bincount(self._group)}
        return pd.DataFrame(columns, index=self.groups)

    @cached_property
    def pair_spread(self) -> Spread:
        """The spread of each row of `differences`. Products of the groups' cluster sums give all pairs at once."""
        a, b = np.triu_indices(len(self.groups), 1)
        variances, counts = [], []
        for way in self._ways:
            products, shared = way.products(self.contributions)
            counts.append(shared[a, a] + shared[b, b] - shared[a, b])
            squares = np.maximum(products[a, a] + products[b, b] - 2 * products[a, b], 0)
            variances.append(_corrected(squares, counts[-1]))
        return Spread(variances, counts)

    def differences(self) -> pd.DataFrame:
        """For every pair of groups: `a`, `b`, `difference` (a − b), `low`, `high` and Holm's corrected `p`."""
        a, b = np.triu_indices(len(self.groups), 1)
        difference = self.values[a] - self.values[b]
        # A group with no interval of its own adds no variance to a pair, which would make the pair look certain.
        known = np.where(np.isnan(self.spread.error[a] + self.spread.error[b]), np.nan, 1)
        below, above = self._pair_margins(a, b)
        return pd.DataFrame(
            {
                "a": list(self.groups[a]),
                "b": list(self.groups[b]),
                "difference": difference,
                "low": difference - below * known,
                "high": difference + above * known,
                "p": holm(self.pair_spread.p(difference) * known),
            }
        )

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
        none = (rate == 0) & ~np.isnan(margin)
        return np.where(none, 0, low), np.where(none, self._rule_of_three(), high)

    def _freedom(self) -> Floats:
        """Fewer degrees of freedom where a few sentences hold most of the variance (Satterthwaite's approximation)."""
        squares, fourths = (self._sentences.powers(self.contributions, power) for power in (2, 4))
        with np.errstate(divide="ignore", invalid="ignore"):
            effective = 2 * squares**2 / np.abs(fourths - squares**2 / self._sentences.clusters)
        return np.asarray(np.fmin(self.spread.freedom, np.maximum(effective, _LEAST_EFFECTIVE_FREEDOM)))

    def _pair_margins(self, a: Codes, b: Codes) -> tuple[Floats, Floats]:
        """The side towards zero agrees with p. The other is stretched by the rates' skew (Zou and Donner's MOVER)."""
        rate, error, margin = self.values, self.spread.error, self.pair_spread.margin
        low, high = self._limits()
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

    def _limits(self) -> tuple[Floats, Floats]:
        share, margin, bound = self.values, self.spread.margin, self._rule_of_three()
        with np.errstate(divide="ignore", invalid="ignore"):
            centre, reach = special.logit(share), margin / (share * (1 - share))
            low, high = special.expit(centre - reach), special.expit(centre + reach)
        cases = [np.isnan(margin), share == 0, share == 1]
        return np.select(cases, [np.nan, 0, 1 - bound], low), np.select(cases, [np.nan, bound, 1], high)


def contrast(
    rows: pd.DataFrame,
    first: tuple[str, str],
    second: tuple[str, str],
    by: str | list[str] = "system",
    clusters: Sequence[str] = LISTENERS_AND_SENTENCES,
) -> pd.DataFrame:
    """One rate minus another of the same rows, each given as (errors, length).

    Gives `value`, `low`, `high`, `count` and an uncorrected `p` for each group.
    """
    rows = rows.dropna(subset=[*first, *second])
    a, b = Estimates(rows, *first, by, clusters), Estimates(rows, *second, by, clusters)
    value, spread = a.values - b.values, a.spread_of(a.contributions - b.contributions)
    return a.table.assign(value=value, low=value - spread.margin, high=value + spread.margin, p=spread.p(value))


def named(figures: pd.DataFrame, name: str) -> pd.DataFrame:
    """An estimate's `value`, `low` and `high` as the columns NAME, NAME_low and NAME_high."""
    return figures[["value", "low", "high"]].set_axis([name, f"{name}_low", f"{name}_high"], axis="columns")


def holm(p: Floats) -> Floats:
    """Holm's correction for making several tests. A NaN is not a test."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def _groups(names: "pd.Series | pd.DataFrame") -> tuple[Codes, pd.Index]:
    if isinstance(names, pd.Series):
        codes, groups = pd.factorize(names, sort=True)
        return codes.astype(np.intp), pd.Index(np.asarray(groups), name=names.name)
    grouped = names.groupby(list(names.columns))
    return np.asarray(grouped.ngroup(), np.intp), grouped.size().index


def _corrected(squares: Floats, clusters: Floats) -> Floats:
    return squares * clusters / np.maximum(clusters - 1, 1)
