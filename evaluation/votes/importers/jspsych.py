"""jsPsych's data: a row for each screen, with a survey's answers as JSON, and buttons counted from 0."""

from dataclasses import replace

import pandas as pd

from kolisten.evaluation.files import cells
from kolisten.evaluation.votes.importers.clip_names import AUDIO
from kolisten.evaluation.votes.importers.guessing import ALIASES
from kolisten.evaluation.votes.importers.sheet import Sheet, numbered

_FROM_ZERO = tuple((0, high) for high in (4, 5, 6, 8, 9, 10, 100))
_COUNTS_FROM_ZERO = "likert|button"
_ANSWERS = ("response", "responses", "button_pressed")  # the last two are from before jsPsych 6.3
_LISTENERS = ("subject", "subj_id", "run_id")
_PLAYER = r"""(?is)^.*<(?:audio|source)\b[^>]*\bsrc=["']?([^"'\s>]+).*$"""
_BOOKKEEPING = ("trial_index", "time_elapsed", "internal_node_id", "plugin_version", "question_order", "rt")


def fits(sheet: Sheet) -> bool:
    return bool(sheet.find("trial_type") and any(map(sheet.find, _ANSWERS)))


def read(sheet: Sheet) -> Sheet:
    sheet.tell("read as jsPsych's data.")
    sheet = _with_listeners(sheet)
    if stimulus := sheet.find("stimulus"):
        files = sheet.text(stimulus).str.replace(_PLAYER, r"\1", regex=True)
        sheet = sheet.holding(sheet.table.assign(**{stimulus: files}))
    given = {name: sheet.text(name) for name in filter(None, map(sheet.find, _ANSWERS))}
    given = {name: answers.mask(answers.map(cells.is_missing), "") for name, answers in given.items()}
    column, answers = max(given.items(), key=lambda named: (named[1] != "").sum())
    table = sheet.table.assign(**{column: answers}).drop(columns=list(_BOOKKEEPING), errors="ignore")
    is_vote = answers != ""
    if system := sheet.find(sheet.declared.columns.get("system", "system")):
        is_vote &= sheet.text(system) != ""
    elif stimulus and (played := sheet.text(stimulus).str.contains(AUDIO)).any():
        # A survey cannot play audio, so it is about the clip of the screen before it, which took no answer.
        clips = sheet.text(stimulus).where(played, sheet.text(stimulus).where(played & ~is_vote).shift())
        table[stimulus] = clips
        is_vote &= clips.notna()
    sheet = sheet.holding(table[is_vote])
    counted = sheet.text(sheet.column("trial_type")).str.contains(_COUNTS_FROM_ZERO).all()
    is_read_here = sheet.declared.columns.get("score", column).lower().startswith(_ANSWERS)
    has_other_score = "score" not in sheet.declared.columns and any(map(sheet.find, ("score", "rating")))
    sheet = replace(sheet, usual_scales=_FROM_ZERO if counted and is_read_here and not has_other_score else ())
    return _unpacked(sheet, column) if has_other_score else _unpacked(sheet, column).taking(score=column)


def _with_listeners(sheet: Sheet) -> Sheet:
    """jsPsych names nobody unless it is told to, but it counts each person's screens from 0."""
    if "listener" in sheet.declared.columns or any(map(sheet.find, ("listener", *ALIASES["listener"]))):
        return sheet
    if named := next(filter(sheet.find, _LISTENERS), None):
        return sheet.taking(listener=named)
    if not (screens := sheet.find("trial_index")):
        return sheet
    sheet.tell("it names no listener, so a new one starts wherever trial_index starts again.")
    restarts = pd.to_numeric(sheet.text(screens), errors="coerce").diff() <= 0
    return sheet.holding(sheet.table.assign(listener=numbered("session", restarts.cumsum())))


def _unpacked(sheet: Sheet, column: str) -> Sheet:
    """A survey of one question keeps the column's name. Several become response.Q0, response.Q1 and so on."""
    answers = sheet.text(column)
    fields = pd.DataFrame([cells.fields(cell) for cell in answers], answers.index, dtype="str")
    if len(fields.columns) > 1:
        return sheet.holding(pd.concat([sheet.table.drop(columns=column), fields.add_prefix(f"{column}.")], axis=1))
    return sheet if fields.empty else sheet.holding(sheet.table.assign(**{column: fields.iloc[:, 0].fillna(answers)}))
