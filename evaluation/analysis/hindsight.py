"""What is known about votes only afterwards: repeats, corrected texts and replaced recordings.

Stored votes never change. These functions work on the table that is read from them.
"""

import numpy as np
import pandas as pd

from evaluation.analysis.spread import Mask
from evaluation.study.model import Study

_PLAYED = (("system", "clip_sha256"), ("system_a", "clip_a_sha256"), ("system_b", "clip_b_sha256"))


def heard_before(table: pd.DataFrame) -> Mask:
    """The votes on a text that their listener had answered earlier. A server that lost its disk may not have known."""
    repeats = np.zeros(len(table), bool)
    if table["time"].notna().any():
        votes = table[["listener", "sentence", "reference", "time"]].reset_index(drop=True)
        for same in ("sentence", "reference"):
            earliest = votes.groupby(["listener", same], sort=False)["time"].transform("min")
            repeats |= ((votes["time"] > earliest) & (votes[same] != "")).to_numpy()
    return repeats


def with_corrected_texts(rows: pd.DataFrame, study: Study) -> tuple[pd.DataFrame, int]:
    """Gives a vote the study's present text where its recording is unchanged. Also counts those votes."""
    clips = {(clip.sentence, clip.sha256): clip for clip in study.clips}
    votes = zip(*(rows[name].tolist() for name in ("sentence", "clip_sha256", "reference")), strict=True)
    corrected = {
        place: clip
        for place, (sentence, sha256, text) in enumerate(votes)
        if text and (clip := clips.get((sentence, sha256))) and clip.text != text
    }
    if corrected:
        for column, field in (("reference", "text"), ("variants", "variants"), ("entities", "entities")):
            cells = rows[column].to_numpy(object, copy=True)
            for place, clip in corrected.items():
                cells[place] = getattr(clip, field)
            rows = rows.assign(**{column: pd.Series(cells, rows.index, dtype=rows[column].dtype)})
    return rows, len(corrected)


def on_replaced_recordings(rows: pd.DataFrame, study: Study | None) -> Mask:
    """The votes on a recording other than the study's present one or, without the study, the one heard last."""
    order = rows["time"].reset_index(drop=True).sort_values(kind="stable", na_position="first").index.to_numpy()
    sides = []
    for system, sha256 in _PLAYED:
        side = rows[[system, "sentence", sha256]].set_axis(["system", "sentence", "sha256"], axis="columns")
        side = side.iloc[order].reset_index(drop=True)
        sides.append(side[side["sha256"] != ""])
    played = pd.concat(sides).sort_index(kind="stable")
    present = [(clip.system, clip.sentence, clip.sha256) for clip in study.clips] if study else []
    known = pd.concat([played, pd.DataFrame(present, columns=played.columns, dtype="str")], ignore_index=True)
    latest = known.groupby(["system", "sentence"], sort=False)["sha256"].transform("last")
    replaced = np.zeros(len(rows), bool)
    replaced[order[played.index[(known["sha256"] != latest).to_numpy()[: len(played)]]]] = True
    return replaced
