"""What is known about votes only afterwards: repeats, corrected texts and replaced recordings.

Stored votes never change. These functions work on the table that is read from them.
"""

from operator import itemgetter

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.columns import Mask, is_filled, microseconds
from kolisten.evaluation.stats.distinct import distinct_rows
from kolisten.evaluation.stats.groups import Groups
from kolisten.evaluation.study.model import Study

_PLAYED = (("system", "clip_sha256"), ("system_a", "clip_a_sha256"), ("system_b", "clip_b_sha256"))


def heard_before(table: pd.DataFrame) -> Mask:
    """The votes on a text that their listener had answered earlier. A server that lost its disk may not have known."""
    repeats, time = np.zeros(len(table), bool), microseconds(table["time"])
    if not np.isnan(time).all():
        listeners = Groups.of(table, "listener")
        for same in ("sentence", "reference"):
            hearings = listeners.split(Groups.of(table, same))
            repeats |= (time > hearings.least(time)[hearings.of_row]) & is_filled(table[same])
    return repeats


def with_corrected_texts(rows: pd.DataFrame, study: Study) -> tuple[pd.DataFrame, int]:
    """Gives a vote the study's present text where its recording is unchanged. Also counts those votes."""
    clips = {(clip.sentence, clip.sha256): clip for clip in study.clips}
    codes, heard = distinct_rows(rows, ["sentence", "clip_sha256", "reference"])
    corrected = {
        code: clip
        for code, (sentence, sha256, text) in enumerate(heard)
        if text and (clip := clips.get((sentence, sha256))) and clip.text != text
    }
    places = np.flatnonzero(np.isin(codes, list(corrected)))
    if corrected:
        for column, field in (("reference", "text"), ("variants", "variants"), ("entities", "entities")):
            cells = rows[column].to_numpy(object, copy=True)
            for place in places:
                cells[place] = getattr(corrected[codes[place]], field)
            rows = rows.assign(**{column: pd.Series(cells, rows.index, dtype=rows[column].dtype)})
    return rows, len(places)


def on_replaced_recordings(rows: pd.DataFrame, study: Study | None) -> Mask:
    """The votes on a recording other than the study's present one or, without the study, the one heard last."""
    turn = np.empty(len(rows))
    turn[np.argsort(np.nan_to_num(microseconds(rows["time"]), nan=-np.inf), kind="stable")] = np.arange(len(rows))
    sides = [
        Groups.of(rows, [system, "sentence", sha256]) for system, sha256 in _PLAYED if is_filled(rows[sha256]).any()
    ]
    played = [each for side in sides for each in zip(side.most(turn).tolist(), side.keys, strict=True)]
    present = [(clip.system, clip.sentence, clip.sha256) for clip in study.clips] if study else []
    in_turn = [recording for _, recording in sorted(played, key=itemgetter(0))] + present
    latest = {(system, sentence): sha256 for system, sentence, sha256 in in_turn if sha256}
    replaced = np.zeros(len(rows), bool)
    for side in sides:
        older = [sha256 != "" and sha256 != latest[system, sentence] for system, sentence, sha256 in side.keys]
        replaced |= np.array(older)[side.of_row]
    return replaced
