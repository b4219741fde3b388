"""Which systems were heard by the same listeners, on the same sentences, and at the same time."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from kolisten.evaluation.stats.columns import Codes, Floats, Mask, microseconds
from kolisten.evaluation.stats.standard_errors import FEWEST_CLUSTERS, cluster_sums

# Of the smaller of two systems' sentences. Below it, comparing only those would more than double the interval.
LEAST_SHARED_SENTENCES = 0.25
# Among fewer votes for each system than this, a system may be missing by chance.
_TELLING_VOTES = 5


def linked_systems(system: Codes, systems: int, level: Codes, least_share: float = 0) -> Codes:
    """Numbers the sets of systems that a chain of shared listeners, or sentences, links. `level` is each vote's."""
    has = cluster_sums(np.ones(len(system)), system, systems, level).sign()
    shared = (has @ has.T).toarray()
    own = np.diag(shared)
    links = shared >= np.maximum(least_share * np.minimum(own[:, None], own), FEWEST_CLUSTERS)
    return np.asarray(connected_components(sparse.csr_array(links), directed=False)[1], np.intp)


def times_of(rows: pd.DataFrame) -> Floats:
    return microseconds(rows["time"]) if "time" in rows else np.full(len(rows), np.nan)


def heard_apart(system: Codes, systems: int, times: Floats, unlinked: Mask) -> Mask:
    """For every pair: whether it is `unlinked`, and the central 80% of its two systems' votes do not meet in time."""
    if not unlinked.any():
        return unlinked
    a, b = np.triu_indices(systems, 1)
    start, end = (pd.Series(times).groupby(system).quantile(share).to_numpy() for share in (0.1, 0.9))
    return np.asarray(unlinked & ((end[a] < start[b]) | (end[b] < start[a])))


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
    return ~absent
