"""The screening of listeners that MUSHRA prescribes (ITU-R BS.1534-3)."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from kolisten.evaluation.stats.columns import Mask
from kolisten.evaluation.study.listening_tests import MID_ANCHOR
from kolisten.evaluation.votes.design import Design

HIGH_RATING = 90  # per cent of the scale: the hidden reference must reach it, and the mid anchor must not pass it
MOST_FAILED = 0.15  # of a listener's trials
_MOST_DECEIVED = 0.25  # of a sentence's listeners; if more rate its mid anchor highly, the anchor is at fault

Screening = Literal["none", "applied", "no_reference"]
_Cause = Literal["hidden_reference", "mid_anchor"]


@dataclass(frozen=True, slots=True)
class Screened:
    listener: str
    cause: _Cause
    failed: int
    trials: int
    votes: int


def screen(table: pd.DataFrame, kept: Mask, design: Design) -> tuple[Screening, tuple[Screened, ...]]:
    """Whether the rule could be applied to the votes that are `kept`, and the listeners whom it excludes."""
    if design.hidden_reference is None or not kept.any():
        return "none", ()
    rows = table.loc[kept, ["listener", "system", "sentence", "score"]]
    rated = rows[rows["score"].notna()].reset_index(drop=True)
    reference, anchor = (rated[rated["system"] == name] for name in (design.hidden_reference, MID_ANCHOR))
    if reference.empty:
        return "no_reference", ()
    high = design.scale.low + (design.scale.high - design.scale.low) * HIGH_RATING / 100
    deceived = anchor["score"] > high
    # Cutting at 7 kHz takes next to nothing from speech that was sampled at 16 kHz.
    deceived &= deceived.groupby(anchor["sentence"]).transform("mean") <= _MOST_DECEIVED
    failures: dict[_Cause, pd.Series[bool]] = {"hidden_reference": reference["score"] < high, "mid_anchor": deceived}

    votes, screened = rows["listener"].value_counts(), dict[str, Screened]()
    for cause, failed in failures.items():
        counts = failed.groupby(rated["listener"][failed.index]).agg(["sum", "size"])
        for listener, failed_trials, trials in counts[counts["sum"] > MOST_FAILED * counts["size"]].itertuples():
            screened.setdefault(listener, Screened(listener, cause, failed_trials, trials, int(votes[listener])))
    return "applied", tuple(screened.values())
