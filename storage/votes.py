"""Stored records as the rows of the table of votes, oldest first."""

from collections.abc import Iterable, Iterator

from kolisten.evaluation.votes.records import Record, Response
from kolisten.evaluation.votes.rows import Cells, VoteTable
from kolisten.storage.database import AnyRecord, Database
from kolisten.storage.stored import folders_of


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
