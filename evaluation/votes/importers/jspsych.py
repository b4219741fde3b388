"""jsPsych's data: a row for each screen, with a survey's answers as JSON, and buttons counted from 0."""

from dataclasses import replace

import pandas as pd

from kolisten.evaluation.files import cells
from kolisten.evaluation.votes.importers.clip_names import AUDIO
from kolisten.evaluation.votes.importers.sheet import Sheet

_FROM_ZERO = tuple((0, high) for high in (4, 5, 6, 8, 9, 10, 100))
_COUNTS_FROM_ZERO = "likert|button"
_BOOKKEEPING = ("trial_index", "time_elapsed", "internal_node_id", "plugin_version", "question_order", "rt")


def fits(sheet: Sheet) -> bool:
    return bool(sheet.find("trial_type") and (sheet.find("response") or sheet.find("responses")))


def read(sheet: Sheet) -> Sheet:
    sheet.tell("read as jsPsych's data.")
    column = sheet.find("response") or sheet.column("responses")
    answers = sheet.text(column).mask(sheet.text(column).map(cells.is_missing), "")
    table = sheet.table.assign(**{column: answers}).drop(columns=list(_BOOKKEEPING), errors="ignore")
    is_vote = answers != ""
    if system := sheet.find(sheet.declared.columns.get("system", "system")):
        is_vote &= sheet.text(system) != ""
    elif (stimulus := sheet.find("stimulus")) and (played := sheet.text(stimulus).str.contains(AUDIO)).any():
        # A survey cannot play audio, so it is about the clip of the screen before it, which took no answer.
        clips = sheet.text(stimulus).where(played, sheet.text(stimulus).where(played & ~is_vote).shift())
        table[stimulus] = clips
        is_vote &= clips.notna()
    sheet = sheet.holding(table[is_vote])
    counted = sheet.text(sheet.column("trial_type")).str.contains(_COUNTS_FROM_ZERO).all()
    is_read_here = sheet.declared.columns.get("score", column).lower().startswith("response")
    has_other_score = "score" not in sheet.declared.columns and any(map(sheet.find, ("score", "rating")))
    sheet = replace(sheet, usual_scales=_FROM_ZERO if counted and is_read_here and not has_other_score else ())
    return _unpacked(sheet, column) if has_other_score else _unpacked(sheet, column).taking(score=column)


def _unpacked(sheet: Sheet, column: str) -> Sheet:
    """A survey of one question keeps the column's name. Several become response.Q0, response.Q1 and so on."""
    answers = sheet.text(column)
    fields = pd.DataFrame([cells.fields(cell) for cell in answers], answers.index, dtype="str")
    if len(fields.columns) > 1:
        return sheet.holding(pd.concat([sheet.table.drop(columns=column), fields.add_prefix(f"{column}.")], axis=1))
    return sheet if fields.empty else sheet.holding(sheet.table.assign(**{column: fields.iloc[:, 0].fillna(answers)}))
