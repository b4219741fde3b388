"""Records as a table."""

from collections.abc import Iterable

import pandas as pd
import pyarrow as pa

from kolisten.evaluation.files.streams import batches
from kolisten.evaluation.votes.records import Record, Vote
from kolisten.evaluation.votes.rows import Cells
from kolisten.storage.columns import VOTE_COLUMNS, arrow_schema
from kolisten.storage.votes import rows_of

_ROWS_AT_ONCE = 2000


def to_frame(records: Iterable[Record]) -> pd.DataFrame:
    """One column for each field, with values as JSON has them. With no records, the columns are a vote's."""
    columns: dict[str, list[object]] = {}
    for record in records:
        for name, value in record.model_dump(mode="json").items():
            columns.setdefault(name, []).append(value)
    return pd.DataFrame(columns or {name: [] for name in Vote.model_fields})


def votes_frame(records: Iterable[Record]) -> pd.DataFrame:
    """The table of votes that an export of these records would hold, oldest first."""
    return frame_of(rows_of(records))


def frame_of(rows: Iterable[Cells]) -> pd.DataFrame:
    """Rows of the table of votes, as pandas reads them from a Parquet export. Arrow keeps their texts compact."""
    schema = arrow_schema(VOTE_COLUMNS)
    parts = [pa.RecordBatch.from_pylist(batch, schema) for batch in batches(rows, _ROWS_AT_ONCE)]
    frame: pd.DataFrame = pa.Table.from_batches(parts, schema).to_pandas()
    return frame
