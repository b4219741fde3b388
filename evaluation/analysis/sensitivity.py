"""Votes that count, but that a reader may doubt. The analysis says whether a verdict rests on them."""

from typing import Literal

import numpy as np
import pandas as pd

from evaluation.analysis.selection import one_row_a_trial
from evaluation.analysis.spread import FEWEST_CLUSTERS, Mask

FEW_VOTES = 5  # a listener who answered fewer trials has very few
BURST_GAP = pd.Timedelta(seconds=10)  # in a burst, each listener arrives within this of the one before
SMALLEST_BURST = 5  # listeners
_LEAST_TIME_SHARE = 0.5  # of the time that a listener's clips last

Doubt = Literal["hasty", "few_votes", "burst", "flagged"]


def hasty_votes(rows: pd.DataFrame) -> Mask:
    """Those that the server marked, and all of a listener's if their times leave no room for their clips.

    The second rule serves votes from before the server marked any. It is lenient, because votes that were queued
    offline arrive together.
    """
    marked = (rows["hasty"] != "").to_numpy()
    if rows["hasty_dropped"].any() or rows["time"].isna().all():
        return marked
    trials = one_row_a_trial(rows, "time", "clip_seconds").groupby("listener")
    taken = (trials["time"].max() - trials["time"].min()).dt.total_seconds()
    needed = trials["clip_seconds"].sum() - trials["clip_seconds"].max()
    # Equal times are a table's doing: they were rounded, or filled in afterwards.
    rushed = (trials.size() >= FEW_VOTES) & (taken > 0) & (taken < _LEAST_TIME_SHARE * needed)
    return np.asarray(marked | _votes_of(rushed.index[rushed], rows))


def of_brief_listeners(rows: pd.DataFrame) -> Mask:
    trials = one_row_a_trial(rows)["listener"].value_counts()
    return _votes_of(trials.index[trials < FEW_VOTES], rows)


def of_largest_burst(rows: pd.DataFrame) -> Mask:
    arrivals = rows.groupby("listener")["time"].min().dropna().sort_values()
    runs = (arrivals.diff() > BURST_GAP).cumsum()
    largest = runs.index[runs == runs.value_counts().idxmax()] if len(runs) else runs.index
    return _votes_of(largest if len(largest) >= SMALLEST_BURST else largest[:0], rows)


def _votes_of(listeners: pd.Index, rows: pd.DataFrame) -> Mask:
    """None if too few listeners would remain: what nearly all listeners do is the design of the test."""
    others = rows["listener"].nunique() - len(listeners)
    return np.asarray(rows["listener"].isin(listeners if others >= FEWEST_CLUSTERS else []))
