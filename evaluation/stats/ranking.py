"""One ranking from votes on pairs: least squares for graded comparisons, Bradley–Terry for choices."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special
from scipy.sparse.csgraph import connected_components

from kolisten.evaluation.stats.columns import Codes, Floats
from kolisten.evaluation.stats.differences import PairDifferences
from kolisten.evaluation.stats.standard_errors import (
    StandardError,
    cluster_sums,
    clusters_in,
    of_differences,
    step_of,
)

_MOST_STEPS = 200


@dataclass(frozen=True)
class Strengths:
    """Each system's value, in points of the scale or, for choices, in log-odds."""

    values: Floats
    error: StandardError
    group: Codes  # the same for systems that pairs connect
    smoothed: bool  # some systems won or lost every vote, so each pair was given one more tie
    pairs: PairDifferences  # what the values imply for every pair, on the votes' scale


def strengths(
    first: Codes, second: Codes, score: Floats, ways: list[Codes], *, choices: bool, baseline: int | None = None
) -> Strengths:
    """`first` and `second` number each vote's systems from 0, and a positive `score` favours the second.

    The values of a group add up to zero. In the baseline's group they are measured from the baseline instead.
    """
    count = max(first.max(), second.max()) + 1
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

    shift, (a, b) = np.eye(count), np.triu_indices(count, 1)
    if baseline is not None:
        shift[group == group[baseline], baseline] -= 1
    values, difference, heard = shift @ values, values[a] - values[b], votes.sum(axis=1)
    own, between = _sandwich(ways, first, second, residuals, shift @ inverse)
    # The variances that independent votes of variance 1 would give.
    own_unit, between_unit = np.diag(shift @ inverse @ shift.T), of_differences(inverse)
    if smoothed:  # the residuals of a system that always wins are near zero, and say nothing of its uncertainty
        own, between = replace(own, least=np.sqrt(2 * own_unit)), replace(between, least=np.sqrt(2 * between_unit))
    else:
        own = own.allowing_for_unanimity(values, 1 / np.where(own_unit > 0, own_unit, np.nan), step_of(score))
        between = between.allowing_for_unanimity(difference, 1 / between_unit, step_of(score))
    implied = PairDifferences.of(difference, between, heard[a] + heard[b])
    pairs, connected = PairDifferences.untested(np.full(len(a), np.nan)), np.flatnonzero(group[a] == group[b])
    pairs.put(connected, _as_shares(implied) if choices else implied, connected)
    return Strengths(values, own, group, bool(smoothed), pairs)


def _by_pair(first: Codes, second: Codes, values: Floats | float, count: int) -> Floats:
    sums = np.zeros((count, count))
    np.add.at(sums, (first, second), values)
    return sums


def _inverse(weights: Floats, centring: Floats) -> Floats:
    """The pseudo-inverse of the Laplacian of the pairs' weights."""
    return np.asarray(np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + centring) - centring)


def _bradley_terry(votes: Floats, leads: Floats, centring: Floats) -> tuple[Floats, Floats]:
    """Bradley and Terry (1952), by Newton's method. A tie is half a win, and a's lead over b is tanh((a − b) / 2)."""
    values = np.zeros(len(votes))
    for _ in range(_MOST_STEPS):
        expected = np.tanh((values[:, None] - values) / 2)
        inverse = _inverse(votes * (1 - expected**2) / 2, centring)
        step = inverse @ (leads - votes * expected).sum(axis=1)
        values = values + step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-10:
            return values, inverse
    raise ArithmeticError("The Bradley–Terry strengths did not converge.")


def _sandwich(
    ways: list[Codes], first: Codes, second: Codes, residuals: Floats, inverse: Floats
) -> tuple[StandardError, StandardError]:
    """The sandwich estimator, for each system's value and for each pair's difference."""
    a, b = np.triu_indices(len(inverse), 1)
    influences, systems = np.concatenate([residuals, -residuals]), np.concatenate([second, first])
    sums = [cluster_sums(influences, systems, len(inverse), np.tile(cluster, 2)) for cluster in ways]
    covariances = [inverse @ (each @ each.T).toarray() @ inverse.T for each in sums]
    clusters = list(map(clusters_in, sums))
    fewer = [np.minimum(count[a], count[b]) for count in clusters]
    own = StandardError.of(list(map(np.diag, covariances)), clusters)
    return own, StandardError.of(list(map(of_differences, covariances)), fewer)


def _as_shares(pairs: PairDifferences) -> PairDifferences:
    """From log-odds to the share that prefers a, less the share that prefers b. Each pair keeps its p."""
    lead = 2 * special.expit(pairs.difference) - 1
    slope = np.divide(lead, pairs.difference, out=np.full(len(lead), 0.5), where=np.abs(pairs.difference) > 1e-9)
    scaled = {name: getattr(pairs, name) * slope for name in ("error", "below", "above")}
    variance = pairs.sentence_variance * slope**2
    return replace(pairs, difference=lead, sentence_variance=variance, share_per_log_odds=slope, **scaled)
