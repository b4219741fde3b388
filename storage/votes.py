"""Stored records as the rows of the table of votes, oldest first."""

import json
from collections.abc import Iterable, Iterator

import pandas as pd
import pyarrow as pa

from kolisten.evaluation.files.streams import batches
from kolisten.evaluation.record import Record
from kolisten.evaluation.trials.response import Cells, Response
from kolisten.evaluation.votes.rows import VoteTable
from kolisten.storage.columns import VOTE_COLUMNS, arrow_schema
from kolisten.storage.database import AnyRecord, Database
from kolisten.storage.stored import folders_of, to_line

_ROWS_AT_ONCE = 2000


def noted(database: Database) -> VoteTable:
    """The first of two passes. Make both within one `Database.snapshot`."""
    table = VoteTable()
    for _, record in database.after(0):
        table.note(record)
    return table


def vote_rows(database: Database, table: VoteTable) -> Iterator[Cells]:
    for answer in database.oldest_first(Response):
        yield from table.rows(answer)


def rows_of(records: Iterable[Record]) -> Iterator[Cells]:
    """The same rows, for records that are not in a database."""
    table, answers = VoteTable(), []
    for record in records:
        table.note(record)
        if isinstance(record, Response):
            answers.append(record)
    for answer in oldest_first(answers):
        yield from table.rows(answer)


def oldest_first(records: Iterable[AnyRecord]) -> list[AnyRecord]:
    """In the order of `Database.oldest_first`."""
    return sorted(records, key=lambda record: (record.time, record.key))


def studies_voted_on(database: Database) -> set[str]:
    return database.studies_with(*folders_of(Response))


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
