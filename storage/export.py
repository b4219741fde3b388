"""Writes records as CSV, JSON Lines or Parquet."""

import csv
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from evaluation.files.cells import as_text
from evaluation.files.spreadsheet import protect
from evaluation.files.streams import batches, replacing
from evaluation.listening.records import Record
from storage.columns import Feature, features

Cells = dict[str, Any]

_BATCH = 10_000


def cells_of(record: Record) -> Cells:
    return record.model_dump(mode="json")


def write_records(path: Path, kind: type[Record], records: Iterable[Record]) -> None:
    write_table(path, features(kind), map(cells_of, records))


def write_table(path: Path, columns: Sequence[Feature], rows: Iterable[Cells]) -> None:
    with replacing(path) as draft:
        WRITERS[path.suffix.lower()](draft, columns, rows)


def arrow_schema(columns: Sequence[Feature]) -> pa.Schema:
    def arrow_type(column: Feature) -> pa.DataType:
        if "dtype" in column:
            return pa.type_for_alias(column["dtype"])
        return pa.list_(pa.string() if column["list"] == "string" else pa.struct(arrow_schema(column["list"])))

    return pa.schema([(column["name"], arrow_type(column)) for column in columns])


def _spreadsheet_cell(value: Any) -> Any:
    if isinstance(value, bool | list):
        value = as_text(value)
    return protect(value) if isinstance(value, str) else value


def _write_csv(path: Path, columns: Sequence[Feature], rows: Iterable[Cells]) -> None:
    names = [column["name"] for column in columns]
    # Excel needs the BOM to read UTF-8. Text is always quoted, as some locales' Excel splits at semicolons.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerow(names)
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([_spreadsheet_cell(row[name]) for name in names] for row in rows)


def _write_jsonl(path: Path, _: Sequence[Feature], rows: Iterable[Cells]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _write_parquet(path: Path, columns: Sequence[Feature], rows: Iterable[Cells]) -> None:
    schema = arrow_schema(columns)
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        for batch in batches(rows, _BATCH):
            writer.write_table(pa.Table.from_pylist(batch, schema))


WRITERS: dict[str, Callable[[Path, Sequence[Feature], Iterable[Cells]], None]] = {
    ".csv": _write_csv,
    ".jsonl": _write_jsonl,
    ".parquet": _write_parquet,
}
