"""Writes records, or the table of votes, as CSV, JSON Lines or Parquet. Rows stream, so memory does not grow."""

import csv
import json
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from kolisten.evaluation.files.cells import as_text
from kolisten.evaluation.files.spreadsheet import protect
from kolisten.evaluation.files.streams import batches, replacing
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.votes.records import Completion, Consent, Decision, Enrolment, Record, Response, Skip
from kolisten.evaluation.votes.rows import Cells
from kolisten.storage.columns import VOTE_COLUMNS, Feature, arrow_schema, features
from kolisten.storage.database import Database
from kolisten.storage.votes import noted, rows_of, vote_rows

_ROWS_A_GROUP = 10_000

# What `export --records` offers. Ratings and comparisons of every test are all "votes".
EXPORTS: dict[str, type[Record]] = {"votes": Response} | {
    kind.folder: kind for kind in (Skip, Enrolment, Consent, Completion, Decision)
}


def write_export(
    path: Path,
    database: Database,
    records: str = "votes",
    studies: Collection[Study | str] = (),
    on_withheld: Callable[[], None] = lambda: None,
) -> int:
    """Writes one of EXPORTS, oldest first, in the format that the path's ending names. Gives the number of rows.

    It is limited to `studies`, if any are given. `on_withheld` is called once if the file holds a text that may not be
    published.
    """
    any_withheld, is_chosen = False, of_studies(studies)

    def watched(row: Cells) -> Cells:
        nonlocal any_withheld
        any_withheld |= row["withheld"]
        return row

    with database.snapshot():
        if records != "votes":
            kind = EXPORTS[records]
            return write_records(path, kind, (each for each in database.oldest_first(kind) if is_chosen(vars(each))))
        table = noted(database)
        for study in studies:
            if isinstance(study, Study):
                table.withheld.note_study(study)
        written = write_table(path, VOTE_COLUMNS, map(watched, filter(is_chosen, vote_rows(database, table))))
    if any_withheld:
        on_withheld()
    return written


def of_studies(studies: Collection[Study | str]) -> Callable[[Cells], bool]:
    """Whether a row is of one of these studies or ids. Studies may share a former id, so there the audio tells."""
    ids = {study.id if isinstance(study, Study) else study for study in studies}
    opened = [study for study in studies if isinstance(study, Study)]
    former = {(id, clip.sha256) for study in opened for id in study.former_ids for clip in study.clips}
    return lambda row: (
        not ids or row["study"] in ids or (row["study"], row.get("clip_sha256") or row.get("clip_a_sha256")) in former
    )


def write_votes(path: Path, records: Iterable[Record]) -> int:
    """The table of votes for records that are not in a database, such as simulated ones."""
    return write_table(path, VOTE_COLUMNS, rows_of(records))


def write_records(path: Path, kind: type[Record], records: Iterable[Record]) -> int:
    return write_table(path, features(kind), (record.model_dump(mode="json") for record in records))


def write_table(path: Path, columns: Sequence[Feature], rows: Iterable[Cells]) -> int:
    written = count()
    with replacing(path) as draft:
        WRITERS[path.suffix.lower()](draft, columns, (row for row, _ in zip(rows, written, strict=False)))
    return next(written)


def _spreadsheet_cell(value: Any) -> Any:
    if isinstance(value, bool | list):
        value = as_text(value)
    # Many readers of CSV take a NUL for the end of the text, or for a sign that the file is not text.
    return protect(value.replace("\0", "")) if isinstance(value, str) else value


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
    import pyarrow.parquet

    schema = arrow_schema(columns)
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        for batch in batches(rows, _ROWS_A_GROUP):
            writer.write_table(pyarrow.Table.from_pylist(batch, schema))


WRITERS: dict[str, Callable[[Path, Sequence[Feature], Iterable[Cells]], None]] = {
    ".csv": _write_csv,
    ".jsonl": _write_jsonl,
    ".parquet": _write_parquet,
}
