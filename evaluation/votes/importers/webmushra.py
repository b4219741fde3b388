"""webMUSHRA's mushra.csv."""

from dataclasses import replace

from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.votes.importers.sheet import Sheet, numbered

_TEST = "session_test_id"
_TRAINING = r"(?i)training|practice"


def fits(sheet: Sheet) -> bool:
    return sheet.has(_TEST, "sentence", "system", "score")


def read(sheet: Sheet) -> Sheet:
    sheet.tell("read as webMUSHRA's results.")
    table = sheet.table.drop(columns=["rating_time", "rating_comment"], errors="ignore")
    if not sheet.has("listener"):
        table["listener"] = _sessions(sheet)
        sheet.tell("it has no session_uuid, so each run of rows that repeats no rating counts as one listener.")
    training = sheet.text("sentence").str.match(_TRAINING)
    if training.any():
        sheet.tell(f"these trials count as practice: {some_of(list(sheet.text('sentence')[training].unique()))}.")
    table["kind"] = training.map({True: "practice", False: "test"})
    declared = replace(sheet.declared, test=sheet.declared.test or "mushra")
    return replace(sheet, table=table.rename(columns={_TEST: "study"}), declared=declared)


def _sessions(sheet: Sheet) -> list[str]:
    """webMUSHRA appends a session's rows together. Two people may well give the same questionnaire answers."""
    names = list(sheet.table.columns)
    questionnaire = zip(*map(sheet.text, names[: names.index("sentence")] or [_TEST]), strict=True)
    ratings = zip(sheet.text("sentence"), sheet.text("system"), strict=True)
    sessions, session, person = [], 0, None
    rated: set[tuple[str, str]] = set()
    for answers, rating in zip(questionnaire, ratings, strict=True):
        if answers != person or rating in rated:
            session, person, rated = session + 1, answers, set()
        rated.add(rating)
        sessions.append(session)
    return numbered("session", sessions)
