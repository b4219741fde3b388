"""webMUSHRA's results: mushra.csv, and lms.csv and lss.csv from its Likert pages."""

from dataclasses import replace

import pandas as pd

from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.votes.importers.clip_names import clips_named
from kolisten.evaluation.votes.importers.sheet import Sheet, numbered

_TRAINING = r"(?i)training|practice"
_HIGHEST_POINT = 10  # some copies of webMUSHRA write a scale of points into mushra.csv


def fits(sheet: Sheet) -> bool:
    return all(map(sheet.find, ("session_test_id", "trial_id"))) and any(
        map(sheet.find, ("rating_stimulus", "stimuli"))
    )


def read(sheet: Sheet) -> Sheet:
    sheet.tell("read as webMUSHRA's results.")
    trials = sheet.text(sheet.column("trial_id"))
    table = sheet.table.drop(columns=["rating_time", "rating_comment"], errors="ignore")
    if not any(map(sheet.find, ("session_uuid", "listener"))) and "listener" not in sheet.declared.columns:
        table["listener"] = _sessions(sheet)
        sheet.tell("it has no session_uuid, so each run of rows that repeats no rating counts as one listener.")
    training = trials.str.match(_TRAINING)
    if training.any():
        sheet.tell(f"these trials count as practice: {some_of(list(trials[training].unique()))}.")
    table["kind"] = training.map({True: "practice", False: "test"})
    sheet = replace(sheet, table=table, test="mushra" if _has_sliders(sheet) else "mos")
    sheet = sheet.taking(study="session_test_id", score="stimuli_rating")
    if trials[~training].nunique() == 1 and _names_clips(sheet):
        return sheet.holding(table.rename(columns={sheet.column("trial_id"): "page"})).taking(clip="stimuli")
    return sheet.taking(system="stimuli")


def _names_clips(sheet: Sheet) -> bool:
    """One Likert page may hold all the clips, with names such as vits_s01."""
    if not (column := sheet.find("stimuli")) or {"system", "sentence"} & set(sheet.declared.columns):
        return False
    clips = clips_named(names := list(sheet.text(column).unique()), sheet)
    return len(clips) == len(names) and all(any(map(str.isdigit, clip.sentence)) for clip in clips.values())


def _has_sliders(sheet: Sheet) -> bool:
    column = sheet.find("rating_score")
    return bool(column and (pd.to_numeric(sheet.text(column), errors="coerce") > _HIGHEST_POINT).mean() > 1 / 3)


def _sessions(sheet: Sheet) -> list[str]:
    """webMUSHRA appends a session's rows together. Two people may well give the same questionnaire answers."""
    names, trial = list(sheet.table.columns), sheet.column("trial_id")
    questionnaire = zip(*map(sheet.text, names[: names.index(trial)] or [sheet.column("session_test_id")]), strict=True)
    ratings = zip(sheet.text(trial), sheet.text(sheet.find("stimuli") or sheet.column("rating_stimulus")), strict=True)
    sessions, session, person = [], 0, None
    rated: set[tuple[str, str]] = set()
    for answers, rating in zip(questionnaire, ratings, strict=True):
        if answers != person or rating in rated:
            session, person, rated = session + 1, answers, set()
        rated.add(rating)
        sessions.append(session)
    return numbered("session", sessions)
