"""Adds to each transcript, or each predictor's value, what people made of the same clip."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.consensus import Consensus
from kolisten.evaluation.analysis.measures import RATIOS
from kolisten.evaluation.asr.clips import CLIP
from kolisten.evaluation.scoring.result import Score, capped

# Who hears an error: (the recogniser, the listeners' consensus).
OUTCOMES = {"both": (True, True), "only_asr": (True, False), "only_people": (False, True), "neither": (False, False)}
_OUTCOME_OF = {errs: outcome for outcome, errs in OUTCOMES.items()}
_NUMBERS = dict.fromkeys(["consensus_errors", "slips", "shared_slips"], float)
_COLUMNS = ["consensus", "outcome", *_NUMBERS]


def beside_people(points: pd.DataFrame, votes: pd.DataFrame, rate: str) -> pd.DataFrame:
    """Adds each clip's mean `score`, and its `human_cer` or `human_wer`, which is NaN without a dictation."""
    errors, length = RATIOS[rate]
    means = votes.groupby(CLIP)[["score", errors, length]].mean()
    return points.join(pd.DataFrame({"score": means["score"], f"human_{rate}": means[errors] / means[length]}), on=CLIP)


def with_people(
    transcripts: pd.DataFrame, votes: pd.DataFrame, agreed: Mapping[tuple[str, str], Consensus]
) -> pd.DataFrame:
    """`slips` counts the places where the recogniser errs, and `shared_slips` those where the consensus errs too.

    `human_errors` is the mean of the clip's dictations.
    """
    clips = transcripts[[*CLIP, "scored"]].itertuples(index=False)
    beside = [_beside(score, agreed.get((system, sentence))) for system, sentence, score in clips]
    added = pd.DataFrame(beside, transcripts.index, _COLUMNS, dtype=object).astype(_NUMBERS)
    return transcripts.join(added).join(votes.groupby(CLIP)["errors"].mean().rename("human_errors"), on=CLIP)


def _beside(score: Score, consensus: Consensus | None) -> tuple[object, ...]:
    if consensus is None:
        return None, None, np.nan, np.nan, np.nan
    slips = consensus.mishearings(score)
    outcome = _OUTCOME_OF[score.errors > 0, consensus.errors > 0]
    return (
        consensus,
        outcome,
        capped(consensus.errors, consensus.length),
        len(slips),
        sum(map(consensus.departs_at, slips)),
    )
