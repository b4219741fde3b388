"""Standard errors that allow for votes sharing listeners and sentences: two-way cluster-robust errors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse, special

from kolisten.evaluation.stats.columns import Codes, Floats, Mask
from kolisten.evaluation.stats.distinct import numbered, renumbered
from kolisten.evaluation.stats.groups import Groups

ALPHA = 0.05
FEWEST_CLUSTERS = 3
_ROUNDING_VARIANCE = 1 / 12  # of a value that is rounded to whole points
_LARGEST_DENSE = 1 << 16  # cells of a matrix; below this, scipy.sparse costs more than it saves
_allows_for_unanimity = ContextVar("allows_for_unanimity", default=True)


@contextmanager
def as_in_first_release() -> Iterator[None]:
    """Lets `verify` recompute older reports, whose intervals made no allowance for unanimous votes."""
    token = _allows_for_unanimity.set(False)
    try:
        yield
    finally:
        _allows_for_unanimity.reset(token)


@dataclass(frozen=True)
class StandardError:
    """The uncertainty of some figures. Each list has an array for each way of clustering."""

    variances: list[Floats]  # with two ways, a third array is for their cells
    clusters: list[Floats]
    least: Floats | float = 0  # no standard error is smaller
    balanced: bool = False  # the dealing makes effects cancel within a cluster, so one way alone overstates the error

    @cached_property
    def error(self) -> Floats:
        """The standard error; NaN where there are too few clusters to estimate it."""
        variance = self.variances[0]
        if len(self.variances) > 1:
            first, second, cells = self.variances
            floor = np.minimum(first, second) if self.balanced else np.maximum(first, second)
            variance = np.maximum(first + second - cells, floor)
        return np.where(self.freedom + 1 >= FEWEST_CLUSTERS, np.maximum(np.sqrt(variance), self.least), np.nan)

    @cached_property
    def freedom(self) -> Floats:
        return np.asarray(np.min(self.clusters[:2], axis=0) - 1)

    @cached_property
    def margin(self) -> Floats:
        return np.asarray(special.stdtrit(self.freedom, 1 - ALPHA / 2) * self.error)

    def unanimous(self, votes: Floats, step: float) -> Mask:
        """Where votes vary less than rounding alone would make them."""
        return (self.error**2 * votes <= _ROUNDING_VARIANCE * step**2 + 1e-18) & _allows_for_unanimity.get()

    def allowing_for_unanimity(self, difference: Floats | float, votes: Floats, step: float) -> "StandardError":
        """Unanimous votes cannot show how far other listeners might differ.

        Such a figure gets the error at which its p is the sign test's: three unanimous listeners give p = 0.25.
        `step` is the distance between two points of the scale, or 0 for a continuous figure.
        """
        if not (unanimous := self.unanimous(votes, step)).any():
            return self
        listeners = self.clusters[0]
        t = -special.stdtrit(self.freedom, 0.5 ** np.clip(listeners, 2, 50))
        least = np.maximum(np.maximum(np.abs(difference), step) / t, step / 2 / listeners)
        return replace(self, least=np.where(unanimous, least, self.least))


class Clustering:
    """One way of clustering the rows. A block is the rows of one group in one cluster."""

    def __init__(self, group: Codes, groups: int, cluster: Codes) -> None:
        self._block, blocks = renumbered(cluster * groups + group)
        self._cluster, self._group = np.divmod(blocks, max(groups, 1))
        self.clusters: Floats = np.bincount(self._group).astype(float)  # of each group

    def powers(self, contributions: Floats, power: int) -> Floats:
        """For each group, Σ (a block's sum)^power."""
        return np.bincount(self._group, np.bincount(self._block, contributions) ** power).astype(float)

    def products(self, contributions: Floats) -> tuple[Floats, Floats]:
        """For every two groups: Σ of the products of their blocks' sums, and how many clusters they share."""
        groups, sums = len(self.clusters), np.bincount(self._block, contributions).astype(float, copy=False)
        products, shared = np.zeros((2, groups, groups))
        # A cluster with one group adds only to the diagonal. Most cells of a listener and a sentence are such.
        mixed = np.bincount(self._cluster)[self._cluster] > 1
        if mixed.any():
            places = self._group[mixed], self._cluster[mixed]
            products, shared = (_gram(values, places, groups) for values in (sums[mixed], np.ones(mixed.sum())))
        np.fill_diagonal(products, np.bincount(self._group, sums**2))
        np.fill_diagonal(shared, self.clusters)
        return products, shared


@dataclass(frozen=True)
class Layout:
    """How rows fall into groups and clusters. Working it out costs more than any one figure."""

    groups: Groups
    clusters: list[Codes]
    _parts: dict[bytes, "Part"] = field(default_factory=dict, init=False, repr=False)

    @staticmethod
    def of(rows: pd.DataFrame, by: str | Sequence[str], clusters: Sequence[str]) -> "Layout":
        return Layout(Groups.of(rows, by), cluster_codes(rows, clusters))

    @cached_property
    def ways(self) -> list[Clustering]:
        return [Clustering(self.group, len(self.groups), way) for way in self.clusters]

    @property
    def group(self) -> Codes:
        return self.groups.of_row

    @property
    def sentence(self) -> Codes:
        return self.clusters[:2][-1]

    def where(self, used: Mask) -> "Part":
        """The layout of the marked rows. It is kept, since most figures are of the same rows."""
        if (key := np.packbits(used).tobytes()) not in self._parts:
            self._parts[key] = self.within(slice(None) if used.all() else used)
        return self._parts[key]

    def within(self, rows: Codes | Mask | slice) -> "Part":
        groups, places = self.groups.take(rows).without_empty()
        return Part(groups, [way[rows] for way in self.clusters], rows, places)


@dataclass(frozen=True)
class Part(Layout):
    """Some rows of a layout, in which no group is empty."""

    rows: Codes | Mask | slice  # in that layout
    places: Codes  # of the groups, in that layout


def cluster_codes(rows: pd.DataFrame, clusters: Sequence[str]) -> list[Codes]:
    """Each row's cluster in each way. With two ways, a third array is for their cells."""
    ways = [numbered(rows[name]) for name in clusters]
    return [*ways, pd.factorize(ways[0] * len(rows) + ways[1])[0]] if len(ways) > 1 else ways


def corrected(squares: Floats, clusters: Floats) -> Floats:
    """A variance from the sum of its clusters' squares."""
    return squares * clusters / np.maximum(clusters - 1, 1)


def p_value(difference: Floats, error: Floats, freedom: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.where(np.abs(difference) <= 1e-12, 0, np.abs(difference) / error)
    return np.where(np.isnan(error), np.nan, 2 * special.stdtr(freedom, -t))


def _gram(values: Floats, places: tuple[Codes, Codes], rows: int) -> Floats:
    """M·Mᵀ for the matrix that has these values at these places."""
    shape = rows, int(places[1].max()) + 1
    if shape[0] * shape[1] > _LARGEST_DENSE:
        matrix = sparse.csr_array((values, places), shape=shape)
        return np.asarray((matrix @ matrix.T).toarray())
    dense = np.zeros(shape)
    dense[places] = values
    return np.asarray(np.einsum("ik,jk->ij", dense, dense))
