"""Adds to each transcript what people heard in the same clip."""

from collections.abc import Mapping
from itertools import compress

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.analyse import Results
from kolisten.evaluation.analysis.consensus import Consensus, clip_consensus
from kolisten.evaluation.asr.clips import CLIP
from kolisten.evaluation.scoring.result import Score
from kolisten.evaluation.stats.columns import Mask, floats
from kolisten.evaluation.stats.groups import Groups

# Who hears an error: (the recogniser, the listeners' consensus).
OUTCOMES = {"both": (True, True), "only_asr": (True, False), "only_people": (False, True), "neither": (False, False)}
RATE_COUNTS = {"cer": ("errors", "length"), "wer": ("word_errors", "word_length")}
_OUTCOME_OF = {errs: outcome for outcome, errs in OUTCOMES.items()}
_NUMBERS = dict.fromkeys(["consensus_errors", "slips", "shared_slips"], float)
_COLUMNS = ["consensus", "outcome", *_NUMBERS]


def beside_people(points: pd.DataFrame, votes: pd.DataFrame, counted: Mapping[str, Mask], rate: str) -> pd.DataFrame:
    """Adds each clip's mean `score`, and its `human_cer` or `human_wer`, which is NaN without a dictation.

    `counted` says which votes count for each `kind` of point.
    """
    voted, kinds = Groups.of(votes, CLIP), points["kind"].to_numpy()
    clip, figures = voted.find(points), np.full((2, len(points)), np.nan)
    for kind in set(kinds):
        own, clips = (kinds == kind) & (clip >= 0), voted.take(counted[kind])
        score, errors, length = (floats(votes[name])[counted[kind]] for name in ("score", *RATE_COUNTS[rate]))
        figures[:, own] = clips.mean(score)[clip[own]], clips.ratio(errors, length)[clip[own]]
    return points.assign(score=figures[0], **{f"human_{rate}": figures[1]})


def with_people(rows: pd.DataFrame, analysis: Results, on_clips: Mask) -> pd.DataFrame:
    """`slips` counts the places where the recogniser errs, and `shared_slips` those where the consensus errs too."""
    agreed, votes = analysis.consensus, analysis.rows
    voted = Groups.of(votes, CLIP)
    # Votes on a replaced recording are part of the report's consensus, but not of this.
    if agreed and (mixed := voted.count(~on_clips) > 0).any():
        unmixed = {clip: agreed[clip] for clip in compress(voted.keys, ~mixed) if clip in agreed}
        agreed = unmixed | clip_consensus(votes[on_clips & mixed[voted.of_row]])
    clips = zip(*(rows[name].tolist() for name in (*CLIP, "scored")), strict=True)
    beside = [_beside(score, agreed.get((system, sentence))) for system, sentence, score in clips]
    typed = np.append(voted.count(on_clips & votes["length"].notna().to_numpy()) > 0, False)[voted.find(rows)]
    added = pd.DataFrame(beside, rows.index, _COLUMNS, dtype=object).astype(_NUMBERS)
    return pd.concat([rows, added.assign(typed=typed)], axis="columns")


def _beside(score: Score, consensus: Consensus | None) -> tuple[object, ...]:
    if consensus is None:
        return None, None, np.nan, np.nan, np.nan
    slips = consensus.mishearings(score)
    outcome = _OUTCOME_OF[score.errors > 0, consensus.errors > 0]
    return consensus, outcome, consensus.errors, len(slips), sum(map(consensus.departs_at, slips))
