"""Error rates, with each pair of systems compared on the listeners and sentences that it has in common.

Sentences differ greatly in how hard they are, and panels in how well they type. Errors are too rare and too skewed to
fit a level for each, as is done for scores, so a pair leaves out the votes that only one of its systems could have.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.columns import Codes, Floats, Mask, floats
from kolisten.evaluation.stats.differences import PairDifferences, pair_places
from kolisten.evaluation.stats.fits import Fit, Setup
from kolisten.evaluation.stats.panels import (
    heard_apart,
    least_shared_sentences,
    linked_systems,
    listener_levels,
    offered_to,
    times_of,
)
from kolisten.evaluation.stats.ratios import rate_differences, rate_limits, ratios
from kolisten.evaluation.stats.standard_errors import FEWEST_CLUSTERS, cluster_codes


def matched_rates(rows: pd.DataFrame, errors: str, length: str, setup: Setup) -> Fit:
    known = rows[errors].notna() & rows[length].notna()
    rows = rows.filter(sorted({"system", "sentence", "time", "visit", errors, length, *setup.clusters}))[known]
    system, names = pd.factorize(rows["system"], sort=True)
    top, bottom, ways = floats(rows[errors]), floats(rows[length]), cluster_codes(rows, setup.clusters)
    rates, times, sentence = ratios(top, bottom, system, ways), times_of(rows), pd.factorize(rows["sentence"])[0]
    listener = listener_levels(rows, system, len(names), ways[0])
    (a, b), offered = np.triu_indices(len(names), 1), offered_to(system, len(names), listener, times)
    pairs, votes_apart = PairDifferences.untested(rates.values[a] - rates.values[b]), np.zeros(len(a))
    linked, like_sentences = np.zeros((2, len(a)), bool)

    def compare(some: Codes, own: Codes, weights: Floats | float) -> None:
        present, group = np.unique(system[own], return_inverse=True)
        part = ratios(top[own] * weights, bottom[own] * weights, group, [way[own] for way in ways])
        places = pair_places(np.searchsorted(present, a[some]), np.searchsorted(present, b[some]), len(present))
        pairs.put(some, rate_differences(part), places)

    for shared, some in _by_shared(offered, np.arange(len(a))):
        counts = np.bincount(system[shared[listener]], minlength=len(names))
        linked[some] = (shared.sum() >= FEWEST_CLUSTERS) & (counts[a[some]] > 0) & (counts[b[some]] > 0)
        votes_apart[some] = linked[some] * ((rates.counts - counts)[a[some]] + (rates.counts - counts)[b[some]])
        for alike, own in ((some[linked[some]], shared[listener]), (some[~linked[some]], np.ones(len(rows), bool))):
            for matched, places, weights in _on_like_sentences(system, sentence, np.flatnonzero(own), alike):
                compare(matched, places, weights)
                like_sentences[matched] = True
            if len(unmatched := alike[~like_sentences[alike]]):
                compare(unmatched, np.flatnonzero(own), 1)

    # Systems that meet only through a third were in different panels, whether or not the table has times.
    sets = linked_systems(system, len(names), listener)
    apart = heard_apart(system, rates.error.clusters[0], times, ~linked) | (~linked & (sets[a] == sets[b]))
    return Fit(
        pd.Index(names, name="system"),
        rates.values,
        *rate_limits(rates),
        freedom=rates.error.freedom,
        listeners=rates.error.clusters[0],
        pairs=pairs.only(~apart),
        details={"linked": linked, "like_sentences": like_sentences, "votes_apart": votes_apart.astype(int)},
    )


def _on_like_sentences(
    system: Codes, sentence: Codes, rows: Codes, pairs: Codes
) -> Iterator[tuple[Codes, Codes, Floats]]:
    """Some of the pairs, the rows of the sentences that they share, and weights by which each clip counts once."""
    if not len(pairs):
        return
    hearings = np.zeros((system.max() + 1, sentence.max() + 1), np.int32)
    np.add.at(hearings, (system[rows], sentence[rows]), 1)
    a, b = np.triu_indices(len(hearings), 1)
    least = np.count_nonzero(hearings, axis=1) * least_shared_sentences(system[rows], len(hearings), sentence[rows])
    rows_of = np.split(rows[np.argsort(system[rows], kind="stable")], hearings.sum(axis=1).cumsum())
    for shared, alike in _by_shared(hearings > 0, pairs):
        if len(alike := alike[shared.sum() >= np.minimum(least[a[alike]], least[b[alike]]).clip(FEWEST_CLUSTERS)]):
            own = np.concatenate([rows_of[each] for each in np.union1d(a[alike], b[alike])])
            own = own[shared[sentence[own]]]
            yield alike, own, 1 / hearings[system[own], sentence[own]]


def _by_shared(has: Mask, pairs: Codes) -> Iterator[tuple[Mask, Codes]]:
    """Groups the pairs by what both systems have, so that those with the same votes are estimated together."""
    (a, b), packed, found = np.triu_indices(len(has), 1), np.packbits(has, axis=1), defaultdict(list)
    for pair in pairs.tolist():
        found[(packed[a[pair]] & packed[b[pair]]).tobytes()].append(pair)
    for alike in found.values():
        yield has[a[alike[0]]] & has[b[alike[0]]], np.array(alike)
