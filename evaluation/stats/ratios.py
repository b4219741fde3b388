"""The kernel of every interval: a mean, a rate or a share is a ratio of two sums, so one linearisation serves all."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse, special

from kolisten.evaluation.stats.columns import Codes, Floats
from kolisten.evaluation.stats.differences import PairDifferences
from kolisten.evaluation.stats.standard_errors import (
    ALPHA,
    StandardError,
    cluster_sums,
    clusters_in,
    of_differences,
    power_sums,
    step_of,
)

_LEAST_EFFECTIVE_FREEDOM = 4


@dataclass(frozen=True)
class Ratios:
    """Σ top ÷ Σ bottom in each group of rows."""

    values: Floats
    counts: Floats  # of rows
    group: Codes  # of each row
    ways: list[Codes]  # each row's clusters
    weights: Floats  # each row's share of its group's bottom
    influence: Floats  # of each row on its group's value
    sums: list[sparse.csr_array]  # of the influences, by group and cluster
    step: float  # between two points of a scale; 0 unless the values are means of whole scores

    @property
    def raw_error(self) -> StandardError:
        return StandardError.of([power_sums(sums, 2) for sums in self.sums], list(map(clusters_in, self.sums)))

    @property
    def error(self) -> StandardError:
        return self.raw_error.allowing_for_unanimity(0, self.counts, self.step)

    @property
    def sentence_sums(self) -> sparse.csr_array:
        return self.sums[:2][-1]


def ratios(top: Floats, bottom: Floats | None, group: Codes, ways: list[Codes]) -> Ratios:
    """`group` numbers the groups from 0, and none is empty. Without a `bottom`, the ratios are means."""
    step = step_of(top) if bottom is None else 0
    bottom = np.ones(len(top)) if bottom is None else bottom
    total = np.bincount(group, bottom)
    total = np.where(total > 0, total, np.nan)
    values = np.bincount(group, top) / total
    influence = (top - values[group] * bottom) / total[group]
    sums = [cluster_sums(influence, group, len(values), way) for way in ways]
    return Ratios(values, np.bincount(group).astype(float), group, ways, bottom / total[group], influence, sums, step)


def mean_limits(means: Ratios) -> tuple[Floats, Floats]:
    margin = means.error.margin
    return means.values - margin, means.values + margin


def rate_limits(rates: Ratios) -> tuple[Floats, Floats]:
    """Errors are skewed, so the interval is on the log scale."""
    rate, error = rates.values, rates.error
    margin = special.stdtrit(_satterthwaite_freedom(rates, error), 1 - ALPHA / 2) * error.error
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        factor = np.exp(margin / rate)
        # With a handful of listeners the log scale would reach rates of thousands of per cent.
        low, high = rate / factor, np.minimum(rate * factor, np.maximum(1, rate + margin))
    # Where every answer has the same rate, the rule of three says how many unheard sentences might differ.
    same, share = ((rate == 0) & ~np.isnan(margin)) | error.unanimous(rates.counts, step=0), _rule_of_three(rates)
    return np.where(same, rate * (1 - share), low), np.where(same, rate + np.maximum(1 - rate, 0) * share, high)


def share_limits(shares: Ratios) -> tuple[Floats, Floats]:
    """On the logit scale, so that the interval stays between 0 and 1."""
    share, margin, bound = shares.values, shares.raw_error.margin, _rule_of_three(shares)
    with np.errstate(divide="ignore", invalid="ignore"):
        centre, reach = special.logit(share), margin / (share * (1 - share))
        low, high = special.expit(centre - reach), special.expit(centre + reach)
    cases = [np.isnan(margin), share == 0, share == 1]
    return np.select(cases, [np.nan, 0, 1 - bound], low), np.select(cases, [np.nan, bound, 1], high)


def mean_differences(means: Ratios) -> PairDifferences:
    """a − b for every pair of groups. Products of the groups' cluster sums give all pairs at once."""
    a, b = np.triu_indices(len(means.values), 1)
    squares, clusters = [], []
    for sums in means.sums:
        present = sparse.csr_array((np.ones(sums.nnz), sums.indices, sums.indptr), shape=sums.shape)
        shared = (present @ present.T).toarray()
        squares.append(of_differences((sums @ sums.T).toarray()))
        clusters.append(shared[a, a] + shared[b, b] - shared[a, b])
    difference, own = means.values[a] - means.values[b], means.error
    votes = 1 / (1 / means.counts[a] + 1 / means.counts[b])
    error = StandardError.of(squares, clusters).allowing_for_unanimity(difference, votes, means.step)
    pairs = PairDifferences.of(difference, error, means.counts[a] + means.counts[b], reheard_share(means, a, b))
    # A group with no interval of its own adds no variance to a pair, which would make the pair look certain.
    known = np.where(np.isnan(own.error[a] + own.error[b]), np.nan, 1)
    listeners, sentences = (np.minimum(count[a], count[b]) for count in (own.clusters[0], own.clusters[:2][-1]))
    reach = pairs.below * known
    return replace(pairs, error=pairs.error * known, below=reach, above=reach, spare_sentences=sentences - listeners)


def rate_differences(rates: Ratios) -> PairDifferences:
    """As `mean_differences`, with the side away from zero stretched by the rates' skew."""
    return with_mover_limits(mean_differences(rates), rates.values, rates.error.error, *rate_limits(rates))


def with_mover_limits(
    pairs: PairDifferences, rate: Floats, error: Floats, low: Floats, high: Floats
) -> PairDifferences:
    """Combines two rates' own intervals by MOVER (Zou and Donner 2008). The side towards zero still agrees with p."""
    a, b = np.triu_indices(len(rate), 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        overlap = (error[a] ** 2 + error[b] ** 2 - pairs.error**2) / (2 * error[a] * error[b])
    correlation = np.clip(np.nan_to_num(overlap), -1, 1)

    def reach(upper: Codes, lower: Codes) -> Floats:
        up, down = high[upper] - rate[upper], rate[lower] - low[lower]
        skewed = np.sqrt(np.abs(up**2 + down**2 - 2 * correlation * up * down))
        return np.where(rate[upper] >= rate[lower], np.maximum(skewed, pairs.below), pairs.below)

    return replace(pairs, below=reach(b, a), above=reach(a, b))


def differences_from_zero(means: Ratios, *, balanced: bool = False) -> PairDifferences:
    """For rows that are themselves differences, as a comparison's votes are."""
    error = replace(means.raw_error, balanced=balanced).allowing_for_unanimity(means.values, means.counts, means.step)
    each = np.arange(len(means.values))
    return PairDifferences.of(means.values, error, means.counts, reheard_share(means, each, each))


def reheard_share(means: Ratios, a: Codes, b: Codes) -> Floats:
    """How much of the variance of sentences the groups a and b reveal, by having several listeners for one clip."""
    by_sentence, by_cell = (
        power_sums(cluster_sums(means.weights, means.group, len(means.values), way), 2)
        for way in (means.ways[:2][-1], means.ways[-1])
    )
    return np.asarray(1 - (by_cell[a] + by_cell[b]) / (by_sentence[a] + by_sentence[b]))


def _satterthwaite_freedom(rates: Ratios, error: StandardError) -> Floats:
    """Fewer degrees of freedom where a few sentences hold most of the variance (Satterthwaite 1946)."""
    squares, fourths = (power_sums(rates.sentence_sums, power) for power in (2, 4))
    with np.errstate(divide="ignore", invalid="ignore"):
        effective = 2 * squares**2 / np.abs(fourths - squares**2 / clusters_in(rates.sentence_sums))
    return np.asarray(np.fmin(error.freedom, np.maximum(effective, _LEAST_EFFECTIVE_FREEDOM)))


def _rule_of_three(estimates: Ratios) -> Floats:
    """How common an event can be that happened in none of the sentences (Hanley and Lippman-Hand 1983)."""
    return np.minimum(3 / clusters_in(estimates.sentence_sums), 1)
