"""A running study's table of votes, kept up to date at the cost of its new votes alone."""

import pandas as pd

from kolisten.evaluation.record import Record
from kolisten.evaluation.trials.response import Response
from kolisten.evaluation.votes.importers.reading import tidy_votes
from kolisten.evaluation.votes.records import Arrival, Enrolment, Haste, Skip, StudyVersion, Withdrawal
from kolisten.evaluation.votes.rows import VoteTable
from kolisten.report.loading import Origin
from kolisten.storage.database import Database
from kolisten.storage.votes import frame_of, oldest_first, to_frame, vote_rows

_MOST_PARTS = 200  # a table that was added to more often than this is slow to read, and is made afresh


class LiveVotes:
    """The table holds the votes of every study in the database. Read it within one `Database.snapshot`."""

    def __init__(self) -> None:
        self._seq = self._parts = 0
        self._last_key = ""
        self._rows = VoteTable()
        self._others: list[Skip | StudyVersion] = []
        self._table: pd.DataFrame | None = None

    def read(self, database: Database) -> pd.DataFrame:
        """The tidy table, as `tidy_votes` makes it from an export of the same database."""
        if self._table is None or not self._caught_up(database, self._table):
            self._table, self._rows, self._others, self._parts = None, VoteTable(), [], 0
            for seq, record in database.after(0):
                self._note(seq, record)
            self._table = tidy_votes(frame_of(vote_rows(database, self._rows)))
        assert self._table is not None
        return self._table

    def origin(self) -> Origin:
        """What the database held besides the votes, when it was last read."""
        return Origin(
            skips=to_frame(oldest_first(record for record in self._others if isinstance(record, Skip))),
            manifests=[record for record in self._others if isinstance(record, StudyVersion)],
        )

    def _note(self, seq: int, record: Record) -> bool:
        self._seq, self._last_key = seq, record.key
        if isinstance(record, Skip | StudyVersion):
            self._others.append(record)
        return self._rows.note(record)

    def _caught_up(self, database: Database, table: pd.DataFrame) -> bool:
        """Adds the new votes, unless a new record may change the rows that are there."""
        self._table = None  # an error below must not leave a table that lacks some votes
        log, records = database.after(self._seq - 1), []
        if next((record.key for _, record in log), None) != self._last_key:
            return False  # the database was made again, or that record was withdrawn
        for seq, record in log:
            if self._note(seq, record) or _reaches_back(record, table):
                return False
            records.append(record)
        answers = oldest_first(record for record in records if isinstance(record, Response))
        if answers:
            new = tidy_votes(frame_of(row for answer in answers for row in self._rows.rows(answer)))
            marks_a_sentence = not new["sentence"][new["withheld"]].isin(table["sentence"][table["withheld"]]).all()
            if table.empty or marks_a_sentence or self._parts > _MOST_PARTS or not set(new) <= set(table):
                return False
            new = new.reindex(columns=table.columns, fill_value="")  # a question that these listeners did not answer
            table, self._parts = pd.concat([table, new], ignore_index=True), self._parts + 1
            if new["time"].min() < table["time"].iloc[-len(new) - 1]:
                return False
        self._table = table
        return True


def _reaches_back(record: Record, table: pd.DataFrame) -> bool:
    """Whether a record is about rows that the table already has."""
    if isinstance(record, Response | Haste):
        return bool((table["trial"] == record.vote_id).any())
    if isinstance(record, Enrolment | Arrival):
        return bool((table["listener"] == record.listener).any())
    return isinstance(record, Withdrawal)
