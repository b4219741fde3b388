"""The local SQLite database: a log of records, and which file on the Hub holds each."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from kolisten.evaluation.record import ListenerRecord, Record
from kolisten.evaluation.votes.records import Arrival, StudyVersion, Withdrawal
from kolisten.storage.connections import Connections, Scratch
from kolisten.storage.stored import FOLDERS, folders_of, from_line, to_line

FILE_NAME = "votes.sqlite3"
NO_STUDY = ""
_ROWS = "SELECT key, folder, listener, body FROM records"
_AMONG = "IN (SELECT value FROM json_each(?))"
_STUDY = f"coalesce(json_extract(body, '$.study'), '{NO_STUDY}')"

AnyRecord = TypeVar("AnyRecord", bound=Record)


class Row(NamedTuple):
    key: str
    folder: str
    listener: str | None
    body: str

    @classmethod
    def of(cls, record: Record, body: str | None = None) -> Self:
        if getattr(record, "simulated", False):
            raise ValueError("a simulated vote may not be stored with real ones")
        listener = record.listener if isinstance(record, ListenerRecord | Withdrawal) else None
        return cls(record.key, record.identity[0], listener, body or to_line(record)[1])


@dataclass(frozen=True, slots=True)
class Shard:
    """A file on the Hub, as it was last read."""

    path: str
    blob: str
    size: int
    problem: str = ""
    stale: bool = False  # it holds records of a listener who has withdrawn


class Unsent(NamedTuple):
    """How many records of one study and kind the Hub lacks."""

    study: str  # NO_STUDY for withdrawals
    folder: str
    records: int


def _listed(values: Iterable[str]) -> str:
    """The parameter of _AMONG."""
    return json.dumps(list(values))


class Database:
    """Safe to share between threads and processes. A write has reached the disk when it returns."""

    def __init__(self, folder: Path | None = None) -> None:
        """Without a folder it is a scratch copy, for one thread."""
        self.connections = Connections(folder / FILE_NAME) if folder else Scratch()
        self.path = self.connections.path

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connections.close()

    def _read(self, query: str, *values: object) -> sqlite3.Cursor:
        return self.connections.reader.execute(query, values)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Within it, this thread's reads all see the same records, whatever others store meanwhile."""
        self.connections.mend()
        self._read("SAVEPOINT snapshot")
        try:
            yield
        finally:
            self._read("RELEASE snapshot")

    def copy_to(self, other: "Database") -> None:
        """Replaces the other's records. It is left knowing no shard, so that its first pull reads them all."""
        self.connections.reader.backup(other.connections.reader)
        other.forget_shards(other.shards())

    def add(self, records: Iterable[Record]) -> None:
        """Records that are already here, and those of withdrawn listeners, are left out."""
        self.add_rows(Row.of(record) for record in records)

    def add_rows(self, rows: Iterable[Row]) -> None:
        with self.connections.transaction() as connection:
            connection.executemany("INSERT OR IGNORE INTO records(key, folder, listener, body) VALUES (?,?,?,?)", rows)

    def rows(self, studies: Collection[str] = ()) -> Iterator[Row]:
        """Of these studies, or of all."""
        query = f"{_ROWS} WHERE ?1 = '[]' OR {_STUDY} IN (SELECT value FROM json_each(?1)) ORDER BY seq"
        return map(Row._make, self._read(query, _listed(studies)))

    def after(self, seq: int) -> Iterator[tuple[int, Record]]:
        """The log from a point on, each record with its place. A newer kolisten's kinds of record are passed over."""
        for place, folder, body in self._read("SELECT seq, folder, body FROM records WHERE seq > ? ORDER BY seq", seq):
            if folder in FOLDERS:
                yield place, from_line(folder, body)

    def oldest_first(self, *kinds: type[AnyRecord]) -> Iterator[AnyRecord]:
        """SQLite sorts them, on disk if they are many."""
        query = (
            f"SELECT folder, body FROM records WHERE folder {_AMONG} ORDER BY in_utc(json_extract(body, '$.time')), key"
        )
        return self._records(query, _listed(folder for kind in kinds for folder in folders_of(kind)))

    def all(self, kind: type[AnyRecord], listener: str | None = None) -> Iterator[AnyRecord]:
        where, values = ("listener = ? AND", [listener]) if listener is not None else ("", [])
        query = f"SELECT folder, body FROM records WHERE {where} folder {_AMONG} ORDER BY seq"
        return self._records(query, *values, _listed(folders_of(kind)))

    def _records(self, query: str, *values: object) -> Iterator[Any]:
        return (from_line(folder, body) for folder, body in self._read(query, *values))

    def is_empty(self) -> bool:
        return not self._read("SELECT 1 FROM records LIMIT 1").fetchall()

    def knows(self, listener: str) -> bool:
        return bool(self._read("SELECT 1 FROM records WHERE listener = ? LIMIT 1", listener).fetchall())

    def on_hub(self, keys: Collection[str]) -> dict[str, bool]:
        """For each of the keys that is here, whether the Hub has it too."""
        rows = self._read(f"SELECT key, shard IS NOT NULL FROM records WHERE key {_AMONG}", _listed(keys))
        return {key: bool(sent) for key, sent in rows}

    def sent_keys(self, study: str, most: int) -> list[str]:
        """Of the study's listeners' latest records that were read back from the Hub."""
        query = f"SELECT key FROM records WHERE +shard IS NOT NULL AND +listener IS NOT NULL AND {_STUDY} = ?"
        return [key for (key,) in self._read(f"{query} ORDER BY seq DESC LIMIT ?", study, most)]

    def count(self, *folders: str, listener: str | None = None) -> int:
        where, values = ("listener = ? AND", [listener]) if listener is not None else ("listener IS NOT NULL AND", [])
        query = f"SELECT count(*) FROM records INDEXED BY records_by_listener WHERE {where} folder {_AMONG}"
        return int(self._read(query, *values, _listed(folders)).fetchall()[0][0])

    def studies_with(self, *folders: str, listener: str | None = None) -> set[str]:
        query = f"SELECT DISTINCT {_STUDY} FROM records WHERE folder {_AMONG} AND (?2 IS NULL OR listener = ?2)"
        return {study for (study,) in self._read(query, _listed(folders), listener)} - {NO_STUDY}

    def studies_on_hub(self) -> set[str]:
        query = f"SELECT {_STUDY} FROM records WHERE listener IS NULL AND folder = ? AND +shard IS NOT NULL"
        return {study for (study,) in self._read(query, StudyVersion.folder)}

    def unsent(self, listener: str | None = None) -> list[Unsent]:
        # The plus makes SQLite search by listener, which is the narrower index.
        where, values = ("listener = ? AND +", [listener]) if listener is not None else ("", [])
        where += f"shard IS NULL AND folder {_AMONG}"
        query = f"SELECT {_STUDY}, folder, count(*) FROM records WHERE {where} GROUP BY 1, 2"
        return list(map(Unsent._make, self._read(query, *values, _listed(FOLDERS))))

    def rows_to_upload(self, replacing: Collection[str], studies: Collection[str], most_unsent: int) -> list[Row]:
        """The records of the shards that are being replaced, and the oldest unsent ones of these studies."""
        moved = self._read(f"{_ROWS} WHERE shard {_AMONG} ORDER BY seq", _listed(replacing)).fetchall()
        wanted = f"shard IS NULL AND folder {_AMONG} AND {_STUDY} {_AMONG}"
        values = _listed(FOLDERS), _listed(studies), most_unsent
        return list(map(Row._make, (*moved, *self._read(f"{_ROWS} WHERE {wanted} ORDER BY seq LIMIT ?", *values))))

    def shards(self) -> dict[str, Shard]:
        rows = self._read("SELECT path, blob, size, problem, stale FROM shards")
        return {path: Shard(path, blob, size, problem, bool(stale)) for path, blob, size, problem, stale in rows}

    def sound_shards_with(self, keys: Collection[str]) -> set[str]:
        query = f"SELECT path FROM shards JOIN records ON shard = path WHERE problem = '' AND key {_AMONG}"
        return {path for (path,) in self._read(query, _listed(keys))}

    def add_shard(self, shard: Shard, rows: Sequence[Row]) -> None:
        """Where two instances took different answers to one trial, the Hub's copy wins, so that all come to agree.

        An arrival with a network label is the exception, since a public repo's copy lacks that label.
        """
        with self.connections.transaction() as connection:
            connection.execute("DELETE FROM shards WHERE path = ?", (shard.path,))
            connection.execute(
                "INSERT INTO shards(path, blob, size, problem) VALUES (?,?,?,?)",
                (shard.path, shard.blob, shard.size, shard.problem),
            )
            connection.executemany(
                "INSERT INTO records(key, folder, listener, body, shard) VALUES (?,?,?,?,?)"
                " ON CONFLICT(key) DO UPDATE SET shard = excluded.shard,"
                f" body = CASE WHEN folder = '{Arrival.folder}' AND json_extract(body, '$.network') != ''"
                " THEN body ELSE excluded.body END",
                [(*row, shard.path) for row in rows],
            )

    def forget_shards(self, paths: Collection[str]) -> None:
        """Records that no other shard has taken over become unsent."""
        if paths:
            with self.connections.transaction() as connection:
                connection.executemany("DELETE FROM shards WHERE path = ?", [(path,) for path in paths])
