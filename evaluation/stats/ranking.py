"""One ranking from votes on pairs: least squares for graded comparisons, Bradley–Terry for choices."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse, special

from kolisten.evaluation.stats.columns import Codes, Floats
from kolisten.evaluation.stats.differences import PairDifferences
from kolisten.evaluation.stats.intervals import LISTENERS_AND_SENTENCES
from kolisten.evaluation.stats.standard_errors import StandardError, cluster_codes, corrected

_MOST_STEPS = 100


@dataclass(frozen=True)
class Ranking:
    """`table` has `value`, `low`, `high`, `group`, `votes`, `listeners` and `sentences` for each system.

    Values are in points of the scale, or for choices in log-odds. Those of a group add up to zero.
    """

    method: Literal["least_squares", "bradley_terry"]
    table: pd.DataFrame
    groups: tuple[tuple[str, ...], ...]  # systems that pairs connect; values compare only within a group
    smoothed: bool  # some systems won or lost every vote, so each pair was given one more tie
    gaps: PairDifferences  # what the values imply for every pair, on the votes' scale


def rank(rows: pd.DataFrame, systems: pd.Index, first: Codes, second: Codes, *, choices: bool) -> Ranking:
    """`first` and `second` are each row's systems, as places in `systems`."""
    from scipy.sparse.csgraph import connected_components  # slow to import, and only comparisons need it

    count, score = len(systems), rows["score"].to_numpy(float)
    votes, totals = _by_pair(first, second, 1, count), _by_pair(first, second, score, count)
    votes, leads = votes + votes.T, totals.T - totals  # leads[a, b] is Σ of a's lead over b
    group = connected_components(votes, directed=False)[1]
    centring = (group[:, None] == group) / np.bincount(group)[group]
    smoothed = choices and connected_components(votes + leads > 0, connection="strong")[0] > group.max() + 1

    if choices:
        values, inverse = _bradley_terry(votes + (votes > 0) * smoothed, leads, centring)
    else:
        inverse = _inverse(votes, centring)
        values = inverse @ leads.sum(axis=1)
    expected = values[second] - values[first]
    residuals = score - (np.tanh(expected / 2) if choices else expected)
    own, between = _spreads(cluster_codes(rows, LISTENERS_AND_SENTENCES), first, second, residuals, inverse)

    a, b = np.triu_indices(count, 1)
    difference, heard = values[a] - values[b], votes.sum(axis=1)
    # The variances that independent votes of variance 1 would give.
    own_unit, between_unit = np.diag(inverse), inverse[a, a] + inverse[b, b] - 2 * inverse[a, b]
    if smoothed:  # the residuals of a system that always wins are near zero, and say nothing of its uncertainty
        own, between = replace(own, least=np.sqrt(2 * own_unit)), replace(between, least=np.sqrt(2 * between_unit))
    else:
        step = float(not np.any(score % 1))
        own = own.allowing_for_unanimity(values, 1 / own_unit, step)
        between = between.allowing_for_unanimity(difference, 1 / between_unit, step)

    linked = np.flatnonzero(group[a] == group[b])
    gaps, implied = (
        PairDifferences.untested(np.full(len(a), np.nan)),
        PairDifferences.of(difference, between, heard[a] + heard[b]),
    )
    gaps.put(linked, _as_shares(implied) if choices else implied, linked)
    counts = {"votes": heard, "listeners": own.clusters[0], "sentences": own.clusters[1]}
    table = pd.DataFrame(
        {"value": values, "low": values - own.margin, "high": values + own.margin, "group": group}
        | {name: column.astype(int) for name, column in counts.items()},
        index=systems,
    )
    groups = tuple(tuple(systems[group == number]) for number in range(group.max() + 1))
    return Ranking("bradley_terry" if choices else "least_squares", table, groups, bool(smoothed), gaps)


def _by_pair(first: Codes, second: Codes, values: Floats | float, count: int) -> Floats:
    sums = np.zeros((count, count))
    np.add.at(sums, (first, second), values)
    return sums


def _inverse(weights: Floats, centring: Floats) -> Floats:
    """The pseudo-inverse of the Laplacian of the pairs' weights."""
    return np.asarray(np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + centring) - centring)


def _bradley_terry(votes: Floats, leads: Floats, centring: Floats) -> tuple[Floats, Floats]:
    """Newton's method. A tie is half a win, so a's expected lead over b is tanh((a − b) / 2)."""
    values = np.zeros(len(votes))
    for _ in range(_MOST_STEPS):
        expected = np.tanh((values[:, None] - values) / 2)
        inverse = _inverse(votes * (1 - expected**2) / 2, centring)
        step = inverse @ (leads - votes * expected).sum(axis=1)
        values = values + step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-10:
            break
    return values, inverse


def _spreads(
    ways: list[Codes], first: Codes, second: Codes, residuals: Floats, inverse: Floats
) -> tuple[StandardError, ...]:
    """The sandwich estimator, for each system's value and for each pair's difference."""
    a, b = np.triu_indices(len(inverse), 1)
    own, between = StandardError([], []), StandardError([], [])
    for cluster in ways:
        places = np.tile(cluster, 2), np.concatenate([second, first])
        sums = sparse.csc_array((np.concatenate([residuals, -residuals]), places))
        covariance = inverse @ (sums.T @ sums).toarray() @ inverse
        clusters = np.diff(sums.indptr).astype(float)  # in which each system was heard
        fewer = np.minimum(clusters[a], clusters[b])
        squares = covariance[a, a] + covariance[b, b] - 2 * covariance[a, b]
        for spread, squared, counts in ((own, np.diag(covariance), clusters), (between, squares, fewer)):
            spread.variances.append(corrected(np.maximum(squared, 0), counts))
            spread.clusters.append(counts)
    return own, between


def _as_shares(gaps: PairDifferences) -> PairDifferences:
    """From log-odds to the share that prefers a, less the share that prefers b. Each pair keeps its p."""
    lead = 2 * special.expit(gaps.difference) - 1
    slope = np.divide(lead, gaps.difference, out=np.full(len(lead), 0.5), where=np.abs(gaps.difference) > 1e-9)
    scaled = {name: getattr(gaps, name) * slope for name in ("error", "below", "above")}
    variance = gaps.sentence_variance * slope**2
    return replace(gaps, difference=lead, sentence_variance=variance, share_per_log_odds=slope, **scaled)
