"""Who listened: their answers about themselves, and whether their attention was checked."""

from collections.abc import Sequence

import pandas as pd

from kolisten.evaluation.analysis.coverage import skips_of
from kolisten.evaluation.study.settings import Question, Settings
from kolisten.evaluation.study.wording import Wording
from kolisten.evaluation.votes.columns import ABOUT
from kolisten.evaluation.votes.selection import Selection
from kolisten.report.facts.records import Choice, ListenerAnswers, MissedChecks

_MOST_CHOICES = 8  # a column with more values is a note or an id
_YES_AND_NO = Question.model_fields["choices"].default


def answers(rows: pd.DataFrame, declared: Sequence[Settings]) -> tuple[ListenerAnswers, ...]:
    """An account of each column that has one value for each listener, and few values in all."""
    questions = {question.id: question for settings in declared for question in settings.questions}
    asked_here = (rows["listener_answers"] != "").any()
    found = []
    for column in (name for name in rows.columns if name.startswith(ABOUT)):
        given = rows[["listener", column]].drop_duplicates()
        counts = given.loc[given[column] != "", column].value_counts().sort_index()
        # Values that no two listeners share could name them.
        shared = asked_here or (counts > 1).any()
        if given["listener"].duplicated().any() or not shared or not 0 < len(counts) <= _MOST_CHOICES:
            continue
        name = column.removeprefix(ABOUT)
        question = questions.get(name)
        wordings = {choice.ko: choice for choice in (question.choices if question else _YES_AND_NO)}
        choices = tuple(
            Choice(wordings.get(str(answer)) or Wording(ko=str(answer)), count)
            for answer, count in counts.sort_values(ascending=False, kind="stable").to_dict().items()
        )
        found.append(
            ListenerAnswers(name, question.text if question else None, choices, len(given) - int(counts.sum()))
        )
    return tuple(found)


def checks(
    table: pd.DataFrame, selection: Selection, skips: pd.DataFrame | None, declared: Sequence[Settings]
) -> MissedChecks:
    """`table` has the `listener` and `kind` of every row that was received."""
    rows, skipped = selection.rows, None if skips is None else skips_of("attention", skips)
    checked = table.loc[table["kind"] == "attention", "listener"]
    # A simulation deals no checks, whatever the study declares.
    declares = any(settings.attention for settings in declared) and not rows["simulated"].all()
    has_checks = bool(skipped or len(checked) or declares)
    unchecked = rows.loc[~rows["listener"].isin(checked) & has_checks, "listener"]
    return MissedChecks(skipped, len(selection.dodged), unchecked.nunique(), len(unchecked))
