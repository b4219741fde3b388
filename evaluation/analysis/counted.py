"""The first step of every analysis: the votes that count, scored and marked, and the rules for them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.doubts import doubts_of, hasty_votes
from kolisten.evaluation.analysis.listeners import profile_listeners
from kolisten.evaluation.analysis.options import Options
from kolisten.evaluation.analysis.rules import Rules, rules_for
from kolisten.evaluation.analysis.scored import score_rows, with_details
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.stats.columns import is_filled
from kolisten.evaluation.tracking import Track, untracked
from kolisten.evaluation.votes.columns import source_of
from kolisten.evaluation.votes.selection import Selection, select

MOST_SYSTEMS = 500  # every pair is compared
LONGEST_BREAK = pd.Timedelta(days=7)  # after it, a listener may have become stricter or more lenient


@dataclass(frozen=True)
class CountedVotes:
    selection: Selection
    rows: pd.DataFrame
    rules: Rules
    listeners: pd.DataFrame  # as `profile_listeners` gives them


def count_votes(table: pd.DataFrame, options: Options, track: Track = untracked) -> CountedVotes:
    """`table` is tidy, and may hold any studies and questions."""
    selection = select(
        table, options.study, study_id=options.study_id, keep_replaced=options.keep_replaced, filtered=options.filtered
    )
    systems = {name for column in ("system", "system_a", "system_b") for name in selection.rows[column].unique()} - {""}
    if len(systems) > MOST_SYSTEMS:
        raise InputError(
            f"{source_of(table)}: {len(systems):,} systems are more than the {MOST_SYSTEMS} that can be compared. "
            "Does the system column name clips?"
        )
    rows = with_details(score_rows(selection.rows, track, by_people=True)).reset_index(drop=True)
    rules, hasty = rules_for(rows, selection, options), hasty_votes(rows)
    listeners = profile_listeners(rows, hasty)
    flagged = rows["listener"].isin(listeners.index[is_filled(listeners["flags"])]).to_numpy()
    # Without its text, a sentence is known to be numeric only from its tag.
    numbers = np.select([rows["numeric"], is_filled(rows["reference"])], [0, 1], 2)
    rows = rows.assign(
        anchor=rows["system"].isin(rules.anchors),
        doubts=doubts_of(rows, hasty, flagged),
        visit=_visits(rows),
        numbers=pd.array(["with numbers", "without numbers", ""], "str").take(numbers),
    )
    return CountedVotes(selection, rows, rules, listeners)


def _visits(rows: pd.DataFrame) -> "pd.Series[int]":
    """Numbers each listener's visits from 0. One ends with a long break, or when the study changes."""
    votes = rows[["listener", "time", "edition"]].sort_values("time", kind="stable")
    before = votes.groupby("listener", sort=False).shift()
    begins = (votes["time"] - before["time"] > LONGEST_BREAK) | (votes["edition"] != before["edition"])
    return begins.groupby(votes["listener"], sort=False).cumsum() - 1
