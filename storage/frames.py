"""Records as a table."""

from collections.abc import Iterable

import pandas as pd

from evaluation.listening.records import Judgement, Record, Vote
from evaluation.listening.rows import COLUMNS, VoteTable


def to_frame(records: Iterable[Record]) -> pd.DataFrame:
    """One column for each field, with values as JSON has them. With no records, the columns are a vote's."""
    columns: dict[str, list[object]] = {}
    for record in records:
        for name, value in record.model_dump(mode="json").items():
            columns.setdefault(name, []).append(value)
    return pd.DataFrame(columns or {name: [] for name in Vote.model_fields})


def votes_frame(records: Iterable[Record]) -> pd.DataFrame:
    """The table of votes that an export of these records would hold, oldest first."""
    table, answers = VoteTable(), []
    for record in records:
        table.note(record)
        if isinstance(record, Vote | Judgement):
            answers.append(record)
    answers.sort(key=lambda answer: (answer.time, answer.key))
    return pd.DataFrame([row for answer in answers for row in table.rows(answer)], columns=list(COLUMNS))
