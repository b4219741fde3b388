"""Records as a table."""

from collections.abc import Iterable

import pandas as pd

from evaluation.listening.records import Record, Vote


def to_frame(records: Iterable[Record]) -> pd.DataFrame:
    """One column for each field, with values as JSON has them. With no records, the columns are a vote's."""
    columns: dict[str, list[object]] = {}
    for record in records:
        for name, value in record.model_dump(mode="json").items():
            columns.setdefault(name, []).append(value)
    return pd.DataFrame(columns or {name: [] for name in Vote.model_fields})
