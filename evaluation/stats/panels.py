"""Which systems were heard by the same listeners, on the same sentences, and at the same time."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from kolisten.evaluation.stats.columns import Codes, Floats, Mask, microseconds
from kolisten.evaluation.stats.standard_errors import FEWEST_CLUSTERS, cluster_sums, clusters_in

# Of the smaller of two systems' sentences. Below it, comparing only those would more than double the interval.
_LEAST_SHARED_SENTENCES = 0.25
# Among fewer votes for each system than this, a system may be missing by chance.
_TELLING_VOTES = 5
_MOMENTS = 100  # at which the systems' shares of their votes are compared
_KUIPER_LIMIT = 2.0  # of the statistic times √n, at the 1% level
_LEAST_DRIFT, _PLAIN_DRIFT = 0.3, 0.8  # of Kuiper's statistic: it matters from here, and needs no test from there


def linked_systems(system: Codes, systems: int, level: Codes, least_share: Floats | float = 0) -> Codes:
    """Numbers the sets of systems that a chain of shared listeners, or sentences, links. `level` is each vote's."""
    has = cluster_sums(np.ones(len(system)), system, systems, level).sign()
    shared = (has @ has.T).toarray()
    least = least_share * np.diag(shared)
    links = shared >= np.maximum(np.minimum(least[:, None], least), FEWEST_CLUSTERS)
    return np.asarray(connected_components(sparse.csr_array(links), directed=False)[1], np.intp)


def least_shared_sentences(system: Codes, systems: int, sentence: Codes) -> Floats:
    """The share of each system's sentences that another must have for the two to be compared on those alone.

    Where most clips are heard once, two systems may share few sentences by chance, and the others are no different.
    Where they are heard again and again, the systems were given different sentences, so any that they share will do.
    """
    votes = cluster_sums(np.ones(len(system)), system, systems, sentence)
    return np.where(votes.sum(axis=1) < 2 * clusters_in(votes), _LEAST_SHARED_SENTENCES, 0)


def listener_levels(rows: pd.DataFrame, system: Codes, systems: int, listener: Codes) -> Codes:
    """Whose leniency each vote carries. Someone who comes back for the next release may have changed meanwhile.

    So each visit has a level of its own, unless the systems are linked mainly by what people heard on different visits.
    """
    if "visit" not in rows or not rows["visit"].any():
        return listener
    visits = np.asarray(pd.factorize(rows["visit"].to_numpy(np.intp) * len(rows) + listener)[0])

    def links_as_well(least_share: float) -> bool:
        by_visits, by_listeners = (linked_systems(system, systems, each, least_share) for each in (visits, listener))
        return bool(by_visits.max() <= by_listeners.max())

    return visits if links_as_well(0) and links_as_well(0.5) else listener


def times_of(rows: pd.DataFrame) -> Floats:
    return microseconds(rows["time"]) if "time" in rows else np.full(len(rows), np.nan)


def heard_apart(system: Codes, listeners: Floats, times: Floats, unlinked: Mask) -> Mask:
    """For every pair: whether it is `unlinked`, and its systems were heard at different times, by Kuiper's (1960) test.

    `listeners` is each system's number of them.
    """
    if not unlinked.any() or not (known := ~np.isnan(times)).any():
        return np.zeros(len(unlinked), bool)
    moment = np.searchsorted(np.quantile(times[known], np.linspace(0, 1, _MOMENTS)), times[known])
    so_far = cluster_sums(np.ones(len(moment)), system[known], len(listeners), moment).toarray().cumsum(axis=1)
    so_far /= np.where(so_far[:, -1:] > 0, so_far[:, -1:], np.nan)
    a, b = np.triu_indices(len(listeners), 1)
    distance = np.concatenate([np.ptp(so_far[first] - so_far[first + 1 :], axis=1) for first in range(len(so_far))])
    by_chance = _KUIPER_LIMIT * np.sqrt(1 / np.maximum(listeners[a], 1) + 1 / np.maximum(listeners[b], 1))
    return np.asarray(unlinked & (distance > by_chance.clip(_LEAST_DRIFT, _PLAIN_DRIFT)))


def offered_to(system: Codes, systems: int, listener: Codes, times: Floats) -> Mask:
    """Whether each system (a row) was being dealt to each listener (a column), as far as the votes show.

    It was not if many votes lack it: those of all the listeners who heard just the same systems, or of all who came
    before its first listener or after its last.
    """
    counts = cluster_sums(np.ones(len(system)), system, systems, listener).toarray()
    heard, votes, telling = counts > 0, counts.sum(axis=0), _TELLING_VOTES * systems
    line_up = np.unique(np.packbits(heard, axis=0), axis=1, return_inverse=True)[1].ravel()
    absent = ~heard & (np.bincount(line_up, votes)[line_up] >= telling)
    if not np.isnan(times).any():
        arrival = np.full(len(votes), np.inf)
        np.minimum.at(arrival, listener, times)
        for moment in (arrival, -arrival):
            before = moment < np.where(heard, moment, np.inf).min(axis=1, keepdims=True)
            absent |= before & (before @ votes >= telling)[:, None]
    return np.asarray(~absent)
