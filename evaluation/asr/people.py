"""Adds to each transcript what people heard in the same clip."""

import numpy as np
import pandas as pd

from evaluation.analysis.analyse import Analysis
from evaluation.analysis.consensus import Consensus, clip_consensus
from evaluation.analysis.spread import Mask
from evaluation.asr.clips import CLIP
from evaluation.scoring.result import Score

# Who hears an error: (the recogniser, the listeners' consensus).
OUTCOMES = {"both": (True, True), "only_asr": (True, False), "only_people": (False, True), "neither": (False, False)}
RATE_COUNTS = {"cer": ("errors", "length"), "wer": ("word_errors", "word_length")}
_OUTCOME_OF = {errs: outcome for outcome, errs in OUTCOMES.items()}
_COLUMNS = {"consensus": object, "outcome": object, "consensus_errors": float, "slips": float, "shared_slips": float}


def clip_figures(votes: pd.DataFrame, counted: Mask, rate: str) -> pd.DataFrame:
    """By clip: the mean `score`, and `human_cer` or `human_wer`, which is NaN without a dictation."""
    errors, length = RATE_COUNTS[rate]
    clips = votes.loc[counted, [*CLIP, "score", errors, length]].groupby(CLIP)
    human = clips[errors].sum(min_count=1) / clips[length].sum(min_count=1)
    return pd.DataFrame({"score": clips["score"].mean(), f"human_{rate}": human})


def with_people(rows: pd.DataFrame, analysis: Analysis, on_clips: Mask) -> pd.DataFrame:
    """`slips` counts the places where the recogniser errs, and `shared_slips` those where the consensus errs too."""
    agreed, votes = analysis.consensus, analysis.rows
    heard = pd.MultiIndex.from_frame(votes[CLIP])
    if (
        agreed and not on_clips.all()
    ):  # votes on a replaced recording are part of the report's consensus, but not of this
        mixed = set(heard[~on_clips])
        unmixed = {clip: found for clip, found in agreed.items() if clip not in mixed}
        agreed = unmixed | clip_consensus(votes[on_clips & heard.isin(mixed)])
    clips = pd.MultiIndex.from_frame(rows[CLIP])
    beside = [_beside(score, agreed.get(clip)) for clip, score in zip(clips, rows["scored"], strict=True)]
    typed = clips.isin(heard[on_clips & votes["length"].notna().to_numpy()].unique())
    return rows.assign(typed=typed).join(pd.DataFrame(beside, rows.index, list(_COLUMNS)).astype(_COLUMNS))


def _beside(score: Score, consensus: Consensus | None) -> tuple[object, ...]:
    if consensus is None:
        return None, None, np.nan, np.nan, np.nan
    slots = consensus.slots
    slips = [slots[position] for position in consensus.mishearings(score)]
    outcome = _OUTCOME_OF[score.errors > 0, consensus.errors > 0]
    return consensus, outcome, consensus.errors, len(slips), sum(slot.heard != slot.expected for slot in slips)
