"""Writes records, or the table of votes, as CSV, JSON Lines or Parquet. Rows stream, so memory does not grow."""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import count
from pathlib import Path

from kolisten.evaluation.files.cells import as_text
from kolisten.evaluation.files.spreadsheet import write_csv
from kolisten.evaluation.files.streams import batches, replacing
from kolisten.evaluation.record import Record
from kolisten.evaluation.study.manifest_file import UNTITLED
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.trials.response import Cells, Response
from kolisten.evaluation.votes.records import Completion, Consent, Decision, Enrolment, Skip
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
    any_withheld = False

    def watched(row: Cells) -> Cells:
        nonlocal any_withheld
        any_withheld |= row["withheld"]
        return row

    with database.snapshot():
        if records != "votes":
            kind, ids = EXPORTS[records], ids_of(studies)
            rows = (record.model_dump(mode="json") for record in database.oldest_first(kind))
            return write_table(path, features(kind), (row for row in rows if not ids or row["study"] in ids))
        table = noted(database)
        for study in studies:
            if isinstance(study, Study):
                table.withheld.note_study(study)
        chosen = filter(of_studies(studies), vote_rows(database, table))
        written = write_table(path, VOTE_COLUMNS, map(watched, chosen))
    if any_withheld:
        on_withheld()
    return written


def ids_of(studies: Iterable[Study | str]) -> set[str]:
    return {id for study in studies for id in (study.ids if isinstance(study, Study) else [study])}


def of_studies(studies: Collection[Study | str]) -> Callable[[Cells], bool]:
    """Whether a vote is of one of these studies or ids. Those that stated no id shared one, so their audio tells."""
    own, shared = set[str](), set[tuple[str, str]]()
    for study in studies:
        if isinstance(study, Study):
            own |= {study.id} - {UNTITLED}
            companions = (clip for by_role in study.companions.values() for clip in by_role.values())
            shared |= {(id, clip.sha256) for clip in (*study.clips, *companions) for id in study.ids}
        else:
            own.add(study)
    return lambda row: (
        not studies or row["study"] in own or (row["study"], row["clip_sha256"] or row["clip_a_sha256"]) in shared
    )


def write_votes(path: Path, records: Iterable[Record]) -> int:
    """The table of votes for records that are not in a database, such as simulated ones."""
    return write_table(path, VOTE_COLUMNS, rows_of(records))


def write_table(path: Path, columns: Sequence[Feature], rows: Iterable[Cells]) -> int:
    written = count()
    with replacing(path) as draft:
        WRITERS[path.suffix.lower()](draft, columns, (row for row, _ in zip(rows, written, strict=False)))
    return next(written)


def _write_csv(path: Path, columns: Sequence[Feature], rows: Iterable[Cells]) -> None:
    names = [column["name"] for column in columns]
    # Excel needs the BOM to read UTF-8. Text is always quoted, as some locales' Excel splits at semicolons.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(file, [names])
        write_csv(file, ([_cell(row[name]) for name in names] for row in rows), quote_text=True)


def _cell(value: object) -> object:
    return as_text(value) if isinstance(value, bool | list) else value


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
