"""Each system's mean score, with the leniency of its listeners and the ease of its sentences taken out.

The model is score = system + listener + sentence, fitted by least squares. By the Frisch–Waugh–Lovell theorem, the
listeners' and sentences' levels can be taken out of the system indicators first. Where nothing links two systems, the
fit leaves their difference open, and it goes to the systems, as with plain means.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from kolisten.evaluation.stats.columns import Codes, Floats, Mask, floats
from kolisten.evaluation.stats.differences import PairDifferences
from kolisten.evaluation.stats.fits import Fit, Setup
from kolisten.evaluation.stats.panels import (
    heard_apart,
    least_shared_sentences,
    linked_systems,
    listener_levels,
    times_of,
)
from kolisten.evaluation.stats.ratios import Ratios, ratios, reheard_share
from kolisten.evaluation.stats.standard_errors import (
    StandardError,
    cluster_codes,
    cluster_sums,
    clusters_in,
    of_differences,
)

# A ridge too small to matter elsewhere makes the levels average to zero wherever the votes leave that open.
_RIDGE = 1e-4
_THIN_LINK = 2  # times the variance of a difference of plain means
_CLUSTERS_AT_ONCE = 10_000


@dataclass(frozen=True)
class _Model:
    """A system's mean is Σ weight × score, and the votes' weights are `design @ to_weights`."""

    system: Codes  # of each vote
    listeners: Codes  # each vote's level, as `_levels` gives it
    sentences: Codes
    design: sparse.csr_array
    to_weights: Floats
    linked: Mask  # for every pair: a chain of listeners links its systems
    like_sentences: Mask

    def covariance(self, residuals: Floats, cluster: Codes) -> Floats:
        """Σ of the products of each cluster's influences on the systems' means."""
        sums = cluster_sums(residuals, cluster, cluster.max(initial=0) + 1, np.arange(len(cluster))) @ self.design
        covariance = np.zeros((self.to_weights.shape[1],) * 2)
        for start in range(0, sums.shape[0], _CLUSTERS_AT_ONCE):
            influences = sums[start : start + _CLUSTERS_AT_ONCE] @ self.to_weights
            covariance += influences.T @ influences
        return covariance


def adjusted_means(rows: pd.DataFrame, measure: str, setup: Setup) -> Fit:
    """The estimator of every test in which a clip gets a score of its own."""
    read = sorted({"system", "sentence", "time", "visit", measure, *setup.clusters})
    rows = rows.filter(read)[rows[measure].notna()]
    system, names = pd.factorize(rows["system"], sort=True)
    ways, scores = cluster_codes(rows, setup.clusters), floats(rows[measure])
    model = _model(
        system, len(names), listener_levels(rows, system, len(names), ways[0]), pd.factorize(rows["sentence"])[0]
    )
    values = (scores.mean() + (model.design.T @ (scores - scores.mean())) @ model.to_weights).round(9)

    plain, residuals = ratios(scores, None, system, ways), scores - values[system]
    covariances = [model.covariance(residuals, way) for way in ways]
    own = StandardError.of(list(map(np.diag, covariances)), plain.raw_error.clusters)
    own = own.allowing_for_unanimity(0, plain.counts, plain.step)
    pairs = _differences(model, plain, values, residuals, covariances)

    a, b = np.triu_indices(len(names), 1)
    votes_apart = (plain.counts[a] + plain.counts[b] - pairs.votes).astype(int)
    return Fit(
        systems=pd.Index(names, name="system"),
        values=values,
        low=values - own.margin,
        high=values + own.margin,
        freedom=own.freedom,
        listeners=own.clusters[0],
        pairs=pairs.only(~heard_apart(system, own.clusters[0], times_of(rows), ~model.linked)),
        details={"linked": model.linked, "like_sentences": model.like_sentences, "votes_apart": votes_apart},
    )


def _model(system: Codes, systems: int, listener: Codes, sentence: Codes) -> _Model:
    by_listeners = linked_systems(system, systems, listener)
    by_sentences = linked_systems(system, systems, sentence, least_shared_sentences(system, systems, sentence))
    listeners, sentences = _levels(listener, by_listeners, system), _levels(sentence, by_sentences, system)
    design = sparse.hstack([_indicators(levels) for levels in (system, listeners, sentences)], format="csr")
    a, b = np.triu_indices(systems, 1)
    links = by_listeners[a] == by_listeners[b], by_sentences[a] == by_sentences[b]
    return _Model(system, listeners, sentences, design, _inverse_columns((design.T @ design).tocsr(), systems), *links)


def _differences(
    model: _Model, plain: Ratios, values: Floats, residuals: Floats, covariances: list[Floats]
) -> PairDifferences:
    # A listener's level cancels between linked systems, so it is no part of their difference's uncertainty.
    within = residuals - _level_means(residuals, model.listeners)
    squares = [
        np.where(model.linked, of_differences(model.covariance(within, way)), of_differences(covariance))
        for way, covariance in zip(plain.ways, covariances, strict=True)
    ]
    count, (a, b) = len(values), np.triu_indices(len(values), 1)
    telling = _has_others(model.listeners, model.system) & _has_others(model.sentences, model.system)
    system, votes = model.system[telling], np.bincount(model.system, telling).astype(float)
    heard = [cluster_sums(np.ones(len(system)), system, count, way[telling]) for way in plain.ways]
    clusters = [np.minimum(each[a], each[b]) for each in map(clusters_in, heard)]
    # A difference that runs along a chain rests on the listeners at both of its ends.
    chained = model.linked & ((heard[0] @ heard[0].T).toarray()[a, b] == 0)
    error = StandardError.of(squares, [clusters[0] * (1 + chained), *clusters[1:]])

    # The few votes of a thin link are fitted too closely to show their own noise, so all the votes speak for them.
    unit = of_differences(model.to_weights.T @ ((model.design.T @ model.design) @ model.to_weights))
    noise = within @ within / max(len(within) - count - model.listeners.max(), 1)
    thin = unit > _THIN_LINK * (1 / plain.counts[a] + 1 / plain.counts[b])
    difference = values[a] - values[b]
    error = replace(error, least=np.where(thin, np.sqrt(unit * noise), 0))
    error = error.allowing_for_unanimity(difference, 1 / unit, plain.step)
    return PairDifferences.of(difference, error, votes[a] + votes[b], reheard_share(plain, a, b))


def _levels(level: Codes, sets: Codes, system: Codes) -> Codes:
    """Each vote's listener, or sentence, within its set of linked systems. It is -1 for a system with no link."""
    numbers, shared = np.full(len(level), -1), (np.bincount(sets) > 1)[sets][system]
    numbers[shared] = pd.factorize((level * len(sets) + sets[system])[shared])[0]
    return numbers


def _indicators(levels: Codes) -> sparse.csr_array:
    has = levels >= 0
    shape = len(levels), levels.max(initial=-1) + 1
    return sparse.csr_array((np.ones(has.sum()), levels[has], np.append(0, has.cumsum())), shape=shape)


def _level_means(values: Floats, levels: Codes) -> Floats:
    means = np.bincount(levels + 1, values) / np.maximum(np.bincount(levels + 1), 1)
    return np.where(levels >= 0, means[levels + 1], 0)


def _has_others(levels: Codes, system: Codes) -> Mask:
    """The votes that say something of a difference: all but those of a level that has one system."""
    one_of_them = np.zeros(levels.max(initial=-1) + 2, np.intp)
    one_of_them[levels + 1] = system
    several = np.bincount(levels + 1, system != one_of_them[levels + 1]) > 0
    return np.asarray(several[levels + 1] | (levels < 0))


def _inverse_columns(products: sparse.csr_array, systems: int) -> Floats:
    """From XᵀX, whose first columns are the systems, the first columns of its inverse.

    There may be thousands of listeners and of sentences, so their part is solved by conjugate gradients.
    """
    among, across = products[systems:, systems:], products[systems:, :systems].toarray()
    sizes, levels = among.diagonal()[:, None], across
    if across.size:

        def times(flat: Floats) -> Floats:
            columns = flat.reshape(across.shape)
            return np.asarray(among @ columns + _RIDGE * sizes * columns).ravel()

        shape = across.size, across.size
        jacobi = LinearOperator(shape, lambda flat: (flat.reshape(across.shape) / sizes).ravel(), dtype=float)
        solution, failed = cg(LinearOperator(shape, times, dtype=float), across.ravel(), rtol=1e-12, M=jacobi)
        if failed:
            raise ArithmeticError("The adjusted means did not converge.")
        levels = solution.reshape(across.shape)
    inverse = np.linalg.inv(np.diag(products.diagonal()[:systems]) - levels.T @ across)
    return np.vstack([np.eye(systems), -levels]) @ inverse.T
