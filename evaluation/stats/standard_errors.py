"""Standard errors that allow for votes sharing listeners and sentences.

They are the two-way cluster-robust errors of Cameron, Gelbach and Miller (2011). Each vote has an influence on an
estimate, and the variance comes from the sums of those influences by listener, by sentence, and by both.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse, special

from kolisten.evaluation.stats.columns import Codes, Floats, Mask

ALPHA = 0.05
FEWEST_CLUSTERS = 3
LISTENERS_AND_SENTENCES = ("listener", "sentence")
SENTENCES = ("sentence",)
_ROUNDING_VARIANCE = 1 / 12  # of a value that is rounded to whole points


@dataclass(frozen=True)
class StandardError:
    """The uncertainty of some estimates. Each list has an array for each way of clustering."""

    variances: list[Floats]  # with two ways, a third array is for their cells
    clusters: list[Floats]
    least: Floats | float = 0  # no standard error is smaller
    balanced: bool = False  # the dealing makes effects cancel within a cluster, so one way alone overstates the error

    @classmethod
    def of(cls, squares: Sequence[Floats], clusters: Sequence[Floats]) -> "StandardError":
        """From each way's Σ (a cluster's influence)², and its number of clusters."""
        variances = [
            np.maximum(total, 0) * count / np.maximum(count - 1, 1)
            for total, count in zip(squares, clusters, strict=True)
        ]
        return cls(variances, list(clusters))

    @property
    def error(self) -> Floats:
        """The standard error; NaN where there are too few clusters to estimate it."""
        variance = self.variances[0]
        if len(self.variances) > 1:
            first, second, cells = self.variances
            floor = np.minimum(first, second) if self.balanced else np.maximum(first, second)
            variance = np.maximum(first + second - cells, floor)
        return np.where(self.freedom + 1 >= FEWEST_CLUSTERS, np.maximum(np.sqrt(variance), self.least), np.nan)

    @property
    def freedom(self) -> Floats:
        return np.asarray(np.minimum(self.clusters[0], self.clusters[:2][-1]) - 1)

    @property
    def margin(self) -> Floats:
        """Half the width of the 95% interval."""
        return np.asarray(special.stdtrit(self.freedom, 1 - ALPHA / 2) * self.error)

    def unanimous(self, votes: Floats, step: float) -> Mask:
        """Where votes vary less than rounding alone would make them."""
        return np.asarray(self.error**2 * votes <= _ROUNDING_VARIANCE * step**2 + 1e-14)

    def allowing_for_unanimity(self, difference: Floats | float, votes: Floats, step: float) -> "StandardError":
        """Unanimous votes cannot show how far other listeners might differ.

        Such an estimate gets the error at which its p is the sign test's: three unanimous listeners give p = 0.25.
        `step` is the distance between two points of the scale, or 0 for a continuous measure.
        """
        if not (unanimous := self.unanimous(votes, step)).any():
            return self
        listeners = np.maximum(self.clusters[0], 1)
        t = -special.stdtrit(self.freedom, 0.5 ** np.clip(listeners, 2, 50))
        least = np.maximum(np.maximum(np.abs(difference), step) / t, step / 2 / listeners)
        return replace(self, least=np.where(unanimous, least, self.least))


def cluster_codes(rows: pd.DataFrame, clusters: Sequence[str]) -> list[Codes]:
    """Each row's cluster in each way. With two ways, a third array is for their cells."""
    ways = [np.asarray(pd.factorize(rows[name].array, use_na_sentinel=False)[0]) for name in clusters]
    return [*ways, pd.factorize(ways[0] * len(rows) + ways[1])[0]] if len(ways) > 1 else ways


def cluster_sums(values: Floats, group: Codes, groups: int, cluster: Codes) -> sparse.csr_array:
    """The sum of the values in each group (a row) and cluster (a column). A sum of zero is stored too."""
    return sparse.csr_array((values, (group, cluster)), shape=(groups, cluster.max(initial=0) + 1))


def clusters_in(sums: sparse.csr_array) -> Floats:
    return np.asarray(np.diff(sums.indptr), float)


def power_sums(sums: sparse.csr_array, power: int) -> Floats:
    """For each group, Σ (a cluster's sum)^power."""
    groups = len(sums.indptr) - 1
    return np.bincount(np.repeat(np.arange(groups), np.diff(sums.indptr)), sums.data**power, groups).astype(float)


def of_differences(covariance: Floats) -> Floats:
    """The variance of a − b for every pair, in the order of `np.triu_indices`."""
    a, b = np.triu_indices(len(covariance), 1)
    return np.asarray(covariance[a, a] + covariance[b, b] - 2 * covariance[a, b])


def step_of(scores: Floats) -> float:
    """The distance between two points of a scale: 1 for whole scores, and otherwise 0."""
    return float(not np.any(scores % 1))


def p_value(difference: Floats, error: Floats, freedom: Floats) -> Floats:
    """Of the two-sided t-test."""
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.where(np.abs(difference) <= 1e-9, 0, np.abs(difference) / error)
    return np.where(np.isnan(error), np.nan, 2 * special.stdtr(freedom, -t))
