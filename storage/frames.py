"""Records as a table."""

import json
from collections.abc import Iterable

import pandas as pd
import pyarrow as pa

from kolisten.evaluation.files.streams import batches
from kolisten.evaluation.votes.records import Record
from kolisten.evaluation.votes.rows import Cells
from kolisten.storage.columns import VOTE_COLUMNS, arrow_schema
from kolisten.storage.stored import to_line
from kolisten.storage.votes import rows_of

_ROWS_AT_ONCE = 2000


def to_frame(records: Iterable[Record]) -> pd.DataFrame:
    """One column for each stored field, with values as JSON has them."""
    return pd.DataFrame([json.loads(to_line(record)[1]) for record in records])


def votes_frame(records: Iterable[Record]) -> pd.DataFrame:
    """The table of votes that an export of these records would hold, oldest first."""
    return frame_of(rows_of(records))


def frame_of(rows: Iterable[Cells]) -> pd.DataFrame:
    """Rows of the table of votes, as pandas reads them from a Parquet export. Arrow keeps their texts compact."""
    schema = arrow_schema(VOTE_COLUMNS)
    parts = [pa.RecordBatch.from_pylist(batch, schema) for batch in batches(rows, _ROWS_AT_ONCE)]
    frame: pd.DataFrame = pa.Table.from_batches(parts, schema).to_pandas()
    return frame
