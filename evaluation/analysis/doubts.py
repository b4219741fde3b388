"""Groups of votes that count, but that a reader may doubt. No verdict stands if the others settle its opposite.

A vote's `doubts` has a bit for each group that it is in, so that a ledger can hold them as one number.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.columns import Codes, Mask, floats, is_filled
from kolisten.evaluation.stats.standard_errors import FEWEST_CLUSTERS
from kolisten.evaluation.votes.selection import begins_a_trial

FEW_VOTES = 5  # a listener who answered fewer trials has very few
BURST_GAP = pd.Timedelta(seconds=10)  # in a burst, each listener arrives within this of the one before
SMALLEST_BURST = 5  # listeners
_LEAST_TIME_SHARE = 0.5  # of the time that a listener's clips last
_MOST_NETWORKS = 5  # the largest are also left out one by one

Doubt = Literal["hasty", "few_votes", "burst", "flagged", "network"]
_CAUSES: tuple[Doubt, ...] = ("hasty", "few_votes", "burst", "flagged", "network")


def doubts_of(rows: pd.DataFrame, hasty: Mask, flagged: Mask) -> Codes:
    trials = rows["listener"][begins_a_trial(rows)].value_counts()
    network = rows["doubtful_group"].fillna(0)
    largest = network[network > 0].value_counts().sort_index().nlargest(_MOST_NETWORKS).index
    networks = [(network == each).to_numpy() for each in largest] if len(largest) > 1 else []
    brief, burst = _votes_of(rows, trials < FEW_VOTES), _votes_of(rows, _in_largest_burst(rows))
    groups = [hasty, brief, burst, flagged, (network > 0).to_numpy(), *networks]
    return np.asarray(np.sum([votes.astype(np.intp) << bit for bit, votes in enumerate(groups)], axis=0))


def doubted(rows: pd.DataFrame, cause: Doubt) -> Mask:
    return np.asarray(rows["doubts"].to_numpy(np.intp) >> _CAUSES.index(cause) & 1, bool)


def doubtful_groups(rows: pd.DataFrame) -> Iterator[tuple[Doubt, Mask]]:
    """Each group that has votes. Where several networks are doubtful, all of them come first, and then each."""
    doubts = rows["doubts"].to_numpy(np.intp)
    for bit, cause in enumerate([*_CAUSES, *[_CAUSES[-1]] * _MOST_NETWORKS]):
        if (votes := (doubts >> bit & 1).astype(bool)).any():
            yield cause, votes


def hasty_votes(rows: pd.DataFrame) -> Mask:
    """Those that the server marked, and all of a listener's if their times leave no room for their clips.

    The second rule serves votes that no server has timed. It is lenient, because votes that were queued offline
    arrive together.
    """
    marked = is_filled(rows["hasty"])
    if rows["hasty_dropped"].any() or rows["time"].isna().all():
        return marked
    trials = rows.loc[begins_a_trial(rows), ["listener", "time", "clip_seconds"]].groupby("listener")
    taken = (trials["time"].max() - trials["time"].min()).dt.total_seconds()
    needed = trials["clip_seconds"].sum() - trials["clip_seconds"].max()
    # Equal times are a table's doing: they were rounded, or filled in afterwards.
    return marked | _votes_of(rows, (trials.size() >= FEW_VOTES) & (taken > 0) & (taken < _LEAST_TIME_SHARE * needed))


def _in_largest_burst(rows: pd.DataFrame) -> "pd.Series[bool]":
    arrivals = rows.groupby("listener")["time"].min().sort_values(kind="stable")
    runs = (arrivals.diff() > BURST_GAP).cumsum().where(arrivals.notna())
    sizes = np.bincount(floats(runs.dropna()).astype(int), minlength=1)
    return runs.eq(int(sizes.argmax())) & bool(sizes.max() >= SMALLEST_BURST)


def _votes_of(rows: pd.DataFrame, listeners: "pd.Series[bool]") -> Mask:
    """None if too few listeners would remain: what nearly all listeners do is the design of the test."""
    marked = listeners.index[listeners & ((~listeners).sum() >= FEWEST_CLUSTERS)]
    return rows["listener"].isin(marked).to_numpy()
