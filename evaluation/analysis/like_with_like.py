"""Compares each pair of systems on the votes that they have in common.

Scores drift with the listeners and with the other systems that they hear, so a pair is compared on the sittings that
offered both. Sentences differ greatly in how hard they are, so error rates are also compared on the same sentences.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.columns import Codes, Floats, Mask
from kolisten.evaluation.stats.differences import PairDifferences, pair_places
from kolisten.evaluation.stats.distinct import distinct_values
from kolisten.evaluation.stats.intervals import Estimates, Rates
from kolisten.evaluation.stats.standard_errors import FEWEST_CLUSTERS

# In a version of the study with fewer votes for each system than this, a system may be missing by chance.
_TELLING_VOTES = 5


@dataclass(frozen=True)
class Lineups:
    """Which systems were being dealt when each vote was cast."""

    of_row: Codes
    systems: list[frozenset[str] | None]  # of each line-up; None where that is unknown

    def includes(self, names: pd.Index) -> Mask:
        """A row for each line-up, a column for each system. One that no line-up lists, like an anchor, is in all."""
        listed = frozenset().union(*filter(None, self.systems))
        present = [[each is None or name in each or name not in listed for name in names] for each in self.systems]
        return np.array(present, bool).reshape(len(self.systems), len(names))


@dataclass(frozen=True)
class LikeGaps:
    gaps: PairDifferences
    votes_apart: Floats  # of the two systems, from sittings that did not offer both
    like_sentences: Mask


def lineups_of(rows: pd.DataFrame) -> Lineups:
    """From `offered`. An older export lacks it, so there the systems heard under each manifest stand in."""
    each, distinct = distinct_values(rows["offered"])
    codes, offered = pd.factorize(distinct)
    codes = codes[each]
    systems: list[frozenset[str] | None] = [frozenset(names) or None for names in offered]
    older = np.array([names is None for names in systems], bool)[codes]
    if older.any() and rows["manifest_sha256"].nunique() > 1:
        versions, hashes = pd.factorize(rows["manifest_sha256"][older])
        codes[older] = len(systems) + versions
        telling = _TELLING_VOTES * rows["system"].nunique()
        by_version = pd.Series(rows["system"][older].array).groupby(versions)
        for manifest, (_, heard) in zip(hashes, by_version, strict=True):
            systems.append(frozenset(heard.unique()) if manifest and len(heard) >= telling else None)
    return Lineups(codes, systems)


def like_gaps(estimates: Estimates, lineups: Lineups) -> LikeGaps:
    """Every pair of the estimates' systems, in the order of `estimates.pairs`."""
    a, b = estimates.pairs
    gaps = PairDifferences.untested(estimates.values[a] - estimates.values[b])
    apart, like_sentences = estimates.counts[a] + estimates.counts[b], np.zeros(len(a), bool)
    systems = len(estimates.groups)
    includes, lineup = lineups.includes(estimates.groups), lineups.of_row[estimates.layout.rows]

    for shared, pairs in _by_shared(includes.T, a, b, np.arange(len(a))):
        rows = np.flatnonzero(shared[lineup])
        counts = np.bincount(estimates.layout.group[rows], minlength=systems)
        pairs = pairs[(counts[a[pairs]] > 0) & (counts[b[pairs]] > 0)]
        apart[pairs] -= counts[a[pairs]] + counts[b[pairs]]
        unmatched = np.ones(len(a), bool)
        if isinstance(estimates, Rates) and len(pairs):
            for alike, own, weights in _on_like_sentences(estimates, rows, pairs):
                _fill(gaps, alike, estimates, own, weights)
                like_sentences[alike], unmatched[alike] = True, False
        _fill(gaps, pairs[unmatched[pairs]], estimates, rows, 1)
    return LikeGaps(gaps, apart, like_sentences)


def _on_like_sentences(estimates: Estimates, rows: Codes, pairs: Codes) -> Iterator[tuple[Codes, Codes, Floats]]:
    """Some pairs, the rows of the sentences that they share, and weights by which each clip counts once.

    A pair that shares under half of its sentences is left out, as matching would discard most of its votes.
    """
    (a, b), group, sentence = estimates.pairs, estimates.layout.group, estimates.layout.sentence
    hearings = np.zeros((len(estimates.groups), sentence.max() + 1), np.int32)
    np.add.at(hearings, (group[rows], sentence[rows]), 1)
    heard = hearings > 0
    sentences = heard.sum(axis=1)
    rows_of = np.split(rows[np.argsort(group[rows], kind="stable")], hearings.sum(axis=1).cumsum())
    for shared, alike in _by_shared(heard, a, b, pairs):
        needed = np.maximum(np.minimum(sentences[a[alike]], sentences[b[alike]]) / 2, FEWEST_CLUSTERS)
        if len(alike := alike[shared.sum() >= needed]):
            own = np.concatenate([rows_of[system] for system in np.union1d(a[alike], b[alike])])
            own = own[shared[sentence[own]]]
            yield alike, own, 1 / hearings[group[own], sentence[own]]


def _by_shared(has: Mask, a: Codes, b: Codes, pairs: Codes) -> Iterator[tuple[Mask, Codes]]:
    """Groups the pairs by what both systems have, so that those with the same votes are estimated together."""
    packed, found = np.packbits(has, axis=1), defaultdict(list)
    for pair in pairs.tolist():
        found[(packed[a[pair]] & packed[b[pair]]).tobytes()].append(pair)
    for alike in found.values():
        yield has[a[alike[0]]] & has[b[alike[0]]], np.array(alike)


def _fill(gaps: PairDifferences, pairs: Codes, estimates: Estimates, rows: Codes, weights: Floats | float) -> None:
    if len(pairs):
        whole = np.isscalar(weights) and len(rows) == len(estimates.contributions)
        part, remaining = (estimates, np.arange(len(estimates.groups))) if whole else estimates.within(rows, weights)
        a, b = (np.searchsorted(remaining, side[pairs]) for side in estimates.pairs)
        gaps.put(pairs, part.gaps(), pair_places(a, b, len(remaining)))
