"""Adds to each transcript what people heard in the same clip."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from evaluation.analysis.consensus import Consensus
from evaluation.asr.clips import CLIP
from evaluation.scoring.result import Score

# Who hears an error: (the recogniser, the listeners' consensus).
OUTCOMES = {"both": (True, True), "only_asr": (True, False), "only_people": (False, True), "neither": (False, False)}
_OUTCOME_OF = {errs: outcome for outcome, errs in OUTCOMES.items()}
_COLUMNS = {"consensus": object, "outcome": object, "consensus_errors": float, "slips": float, "shared_slips": float}


def clip_totals(votes: pd.DataFrame) -> pd.DataFrame:
    """By clip: the sums `human_errors` and `human_length`, NaN without a dictation, and the mean `score`."""
    clips = votes.groupby(CLIP)
    totals = clips[["errors", "length"]].sum(min_count=1).add_prefix("human_")
    return totals.assign(score=clips["score"].mean()).astype(float)


def with_people(rows: pd.DataFrame, totals: pd.DataFrame, agreed: Mapping[tuple[str, str], Consensus]) -> pd.DataFrame:
    """`slips` counts the places where the recogniser errs, and `shared_slips` those where the consensus errs too."""
    clips = zip(rows["system"], rows["sentence"], strict=True)
    beside = [_beside(score, agreed.get(clip)) for clip, score in zip(clips, rows["scored"], strict=True)]
    return rows.join(totals["human_length"], on=CLIP).join(
        pd.DataFrame(beside, rows.index, list(_COLUMNS)).astype(_COLUMNS)
    )


def _beside(score: Score, consensus: Consensus | None) -> tuple[object, ...]:
    if consensus is None:
        return None, None, np.nan, np.nan, np.nan
    slips = [consensus.slots[position] for position in consensus.mishearings(score)]
    outcome = _OUTCOME_OF[score.errors > 0, consensus.errors > 0]
    return consensus.text, outcome, consensus.errors, len(slips), sum(slot.heard != slot.expected for slot in slips)
