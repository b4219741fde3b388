"""What is known about votes only afterwards. Stored votes never change, so these functions work on the table."""

from collections import Counter

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.columns import Mask, is_filled
from kolisten.evaluation.stats.stratified import WHOLE_ROUND
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.trials.base import TrialKind
from kolisten.evaluation.votes.columns import rows_where


def heard_before(table: pd.DataFrame) -> Mask:
    """The votes on a text that their listener had met earlier, in any study. The server may not have known."""
    repeats = np.zeros(len(table), bool)
    for same in (["study", "sentence"], ["reference"]) if table["time"].notna().any() else ():
        first = table.groupby(["listener", *same], sort=False)["time"].transform("min")
        repeats |= (table["time"] > first).to_numpy() & is_filled(table[same[-1]])
    return repeats


def with_corrected_texts(rows: pd.DataFrame, study: Study) -> tuple[pd.DataFrame, int]:
    """Gives a vote the study's present text where its recording is unchanged. Also counts those votes."""
    clips = {(clip.sentence, clip.sha256): clip for clip in study.clips}

    def is_corrected(sentence: str, sha256: str, text: str) -> bool:
        return bool(text and (clip := clips.get((sentence, sha256))) and clip.text != text)

    places = np.flatnonzero(rows_where(rows, ["sentence", "clip_sha256", "reference"], is_corrected))
    if len(places):
        corrected = [
            clips[sentence, sha256] for sentence, sha256 in rows[["sentence", "clip_sha256"]].to_numpy()[places]
        ]
        for column, field in (("reference", "text"), ("variants", "variants"), ("entities", "entities")):
            cells = rows[column].to_numpy(object, copy=True)
            for place, clip in zip(places, corrected, strict=True):
                cells[place] = getattr(clip, field)
            rows = rows.assign(**{column: pd.Series(cells, rows.index, dtype=rows[column].dtype)})
    return rows, len(places)


def without_outdated_rounds(
    rows: pd.DataFrame, answers: pd.DataFrame, lost: Mask, kind: TrialKind | None
) -> pd.DataFrame:
    """Takes `round_size` from the rounds that are no sample of today's clips. Their answers then stand for one clip.

    A round is outdated if one of its `answers` is `lost` to a change: a team mends the very clips that were marked,
    so the answers that are left are too clean. It is also outdated if its system has gained clips since.
    """
    drawn = answers.assign(lost=lost)[is_filled(answers["round"])].sort_values("time", kind="stable")
    if drawn.empty:
        return rows
    rounds = drawn.groupby(["system", "round"]).agg(
        answers=("lost", "size"), lost=("lost", "any"), size=("round_size", "max"), edition=("edition", "last")
    )
    earlier = rounds["answers"].groupby("system").cumsum() - rounds["answers"]
    if kind:
        listed = Counter(item.system for item in kind.items("test"))
        clips = pd.Series([listed[system] for system, _ in rounds.index], rounds.index)
    else:
        clips = (earlier + rounds["size"]).groupby("system").transform("last")
    edition = kind.edition if kind else drawn["edition"].iloc[-1]
    outgrown = (earlier + rounds["size"] < WHOLE_ROUND * clips) & (rounds["edition"] != edition)
    outdated = pd.MultiIndex.from_frame(rows[["system", "round"]]).isin(rounds.index[rounds["lost"] | outgrown])
    return rows.assign(round_size=rows["round_size"].mask(outdated))
