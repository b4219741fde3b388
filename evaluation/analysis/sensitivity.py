"""Votes that count, but that a reader may doubt. The analysis says whether a verdict rests on them."""

from typing import Literal

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.columns import Mask, floats, is_filled, microseconds
from kolisten.evaluation.stats.groups import Groups
from kolisten.evaluation.stats.standard_errors import FEWEST_CLUSTERS
from kolisten.evaluation.votes.selection import begins_a_trial

FEW_VOTES = 5  # a listener who answered fewer trials has very few
BURST_GAP = pd.Timedelta(seconds=10)  # in a burst, each listener arrives within this of the one before
SMALLEST_BURST = 5  # listeners
_LEAST_TIME_SHARE = 0.5  # of the time that a listener's clips last
_SECOND = 10**6  # microseconds

Doubt = Literal["hasty", "few_votes", "burst", "flagged"]


def hasty_votes(rows: pd.DataFrame, listeners: Groups) -> Mask:
    """Those that the server marked, and all of a listener's if their times leave no room for their clips.

    The second rule serves votes from before the server marked any. It is lenient, because votes that were queued
    offline arrive together.
    """
    marked, time = is_filled(rows["hasty"]), microseconds(rows["time"])
    if rows["hasty_dropped"].any() or np.isnan(time).all():
        return marked
    first = begins_a_trial(rows)
    trials, time, clip_seconds = listeners.take(first), time[first], floats(rows["clip_seconds"])[first]
    taken = (trials.most(time) - trials.least(time)) / _SECOND
    needed = trials.total(clip_seconds) - trials.most(clip_seconds)
    # Equal times are a table's doing: they were rounded, or filled in afterwards.
    rushed = (trials.count() >= FEW_VOTES) & (taken > 0) & (taken < _LEAST_TIME_SHARE * needed)
    return marked | _votes_of(rushed, listeners)


def of_brief_listeners(rows: pd.DataFrame, listeners: Groups) -> Mask:
    return _votes_of(listeners.count(begins_a_trial(rows)) < FEW_VOTES, listeners)


def of_largest_burst(rows: pd.DataFrame, listeners: Groups) -> Mask:
    arrivals = listeners.least(microseconds(rows["time"]))
    in_turn = np.argsort(arrivals)[: np.count_nonzero(~np.isnan(arrivals))]
    runs = (np.diff(arrivals[in_turn], prepend=-np.inf) > BURST_GAP.total_seconds() * _SECOND).cumsum()
    burst = np.zeros(len(listeners), bool)
    burst[in_turn[runs == np.bincount(runs, minlength=1).argmax()]] = True
    return _votes_of(burst & (burst.sum() >= SMALLEST_BURST), listeners)


def _votes_of(marked: Mask, listeners: Groups) -> Mask:
    """None if too few listeners would remain: what nearly all listeners do is the design of the test."""
    return np.asarray((marked & ((~marked).sum() >= FEWEST_CLUSTERS))[listeners.of_row])
