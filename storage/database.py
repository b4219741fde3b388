"""The local SQLite database: a log of records, and which file on the Hub holds each."""

import json
import sqlite3
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from evaluation.listening.records import RECORD_CLASSES, ListenerRecord, Record, Withdrawal
from evaluation.problems import InputError

FILE_NAME = "votes.sqlite3"
FORMAT = 1
_SCHEMA = Path(__file__).with_name("schema.sql")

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
        return cls(record.key, record.folder, listener, body or record.model_dump_json())


@dataclass(frozen=True, slots=True)
class Shard:
    """A file on the Hub, as it was last read."""

    path: str
    blob: str
    size: int
    problem: str = ""
    stale: bool = False  # it holds records of a listener who has withdrawn


def _parse(folder: str, body: str) -> Record:
    return RECORD_CLASSES[folder].model_validate_json(body)


def _in_utc(time: str) -> str:
    """A time as text that sorts. The stored text does not, because it drops a fraction of zero."""
    return datetime.fromisoformat(time).astimezone(UTC).isoformat(timespec="microseconds")


class Database:
    """Safe to share between threads and processes. A write has reached the disk when it returns."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self._write_lock = threading.Lock()
        self._local = threading.local()
        self._connections: list[sqlite3.Connection] = []
        folder.mkdir(parents=True, exist_ok=True)
        try:
            version = self._connection.execute("PRAGMA user_version").fetchone()[0]
            if version == 0:
                self._connection.executescript(_SCHEMA.read_text(encoding="utf-8"))
        except sqlite3.Error as error:
            raise InputError(f"{self.path}: cannot be opened ({error}). Nothing in it was changed.") from error
        if version > FORMAT:
            raise InputError(f"{self.path}: format {version} is newer than this kolisten reads. Upgrade kolisten.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for connection in self._connections:
            connection.close()

    @property
    def _connection(self) -> sqlite3.Connection:
        """One for each thread, so that a reader never waits for a commit."""
        if not hasattr(self._local, "connection"):
            connection = sqlite3.connect(self.path, timeout=30, check_same_thread=False)
            connection.executescript("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON")
            connection.create_function("in_utc", 1, _in_utc, deterministic=True)
            self._local.connection = connection
            self._connections.append(connection)
        return self._local.connection  # type: ignore[no-any-return]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._write_lock, self._connection as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Within it, this thread's reads all see the same records, whatever others store meanwhile."""
        self._connection.execute("SAVEPOINT snapshot")
        try:
            yield
        finally:
            self._connection.execute("RELEASE snapshot")

    def copy_to(self, other: "Database") -> None:
        """Replaces the other's records. It is left knowing no shard, so that its first pull reads them all."""
        self._connection.backup(other._connection)
        other.forget_shards(other.shards())

    def add(self, records: Iterable[Record]) -> None:
        """Records that are already here, and those of withdrawn listeners, are left out."""
        self.add_rows(Row.of(record) for record in records)

    def add_rows(self, rows: Iterable[Row]) -> None:
        with self._transaction() as connection:
            connection.executemany("INSERT OR IGNORE INTO records(key, folder, listener, body) VALUES (?,?,?,?)", rows)

    def rows(self) -> Iterator[Row]:
        return map(Row._make, self._connection.execute("SELECT key, folder, listener, body FROM records ORDER BY seq"))

    def after(self, seq: int) -> Iterator[tuple[int, Record]]:
        """The log from a point on, each record with its place. A newer kolisten's kinds of record are passed over."""
        rows = self._connection.execute("SELECT seq, folder, body FROM records WHERE seq > ? ORDER BY seq", (seq,))
        return ((place, _parse(folder, body)) for place, folder, body in rows if folder in RECORD_CLASSES)

    def oldest_first(self, *kinds: type[AnyRecord]) -> Iterator[AnyRecord]:
        """SQLite sorts them, on disk if they are many."""
        by_folder = {kind.folder: kind for kind in kinds}
        query = (
            "SELECT folder, body FROM records WHERE folder IN (SELECT value FROM json_each(?))"
            " ORDER BY in_utc(json_extract(body, '$.time')), key"
        )
        rows = self._connection.execute(query, (json.dumps(list(by_folder)),))
        return (by_folder[folder].model_validate_json(body) for folder, body in rows)

    def all(self, kind: type[AnyRecord], listener: str | None = None) -> Iterator[AnyRecord]:
        where, values = ("listener = ? AND", [listener]) if listener is not None else ("", [])
        query = f"SELECT body FROM records WHERE {where} folder = ? ORDER BY seq"
        return (kind.model_validate_json(body) for (body,) in self._connection.execute(query, [*values, kind.folder]))

    def knows(self, listener: str) -> bool:
        return bool(
            self._connection.execute("SELECT 1 FROM records WHERE listener = ? LIMIT 1", (listener,)).fetchall()
        )

    def on_hub(self, keys: Collection[str]) -> dict[str, bool]:
        """For each of the keys that is here, whether the Hub has it too."""
        query = "SELECT key, shard IS NOT NULL FROM records WHERE key IN (SELECT value FROM json_each(?))"
        return {key: bool(sent) for key, sent in self._connection.execute(query, (json.dumps(list(keys)),))}

    def count_unsent(self, listener: str | None = None) -> dict[str, int]:
        """By folder."""
        where, values = ("listener = ? AND +", [listener]) if listener is not None else ("", [])
        query = f"SELECT folder, count(*) FROM records WHERE {where}shard IS NULL GROUP BY folder"
        return dict(self._connection.execute(query, values))

    def rows_to_upload(self, replacing: Collection[str], most_unsent: int) -> list[Row]:
        """The records of the shards that are being replaced, and the oldest unsent ones."""
        columns = "SELECT key, folder, listener, body FROM records"
        moved = self._connection.execute(
            f"{columns} WHERE shard IN (SELECT value FROM json_each(?)) ORDER BY seq", (json.dumps(list(replacing)),)
        ).fetchall()
        unsent = self._connection.execute(f"{columns} WHERE shard IS NULL ORDER BY seq LIMIT ?", (most_unsent,))
        return [Row._make(row) for row in (*moved, *unsent)]

    def shards(self) -> dict[str, Shard]:
        rows = self._connection.execute("SELECT path, blob, size, problem, stale FROM shards")
        return {path: Shard(path, blob, size, problem, bool(stale)) for path, blob, size, problem, stale in rows}

    def add_shard(self, shard: Shard, rows: Sequence[Row]) -> None:
        with self._transaction() as connection:
            connection.execute("DELETE FROM shards WHERE path = ?", (shard.path,))
            connection.execute(
                "INSERT INTO shards(path, blob, size, problem) VALUES (?,?,?,?)",
                (shard.path, shard.blob, shard.size, shard.problem),
            )
            connection.executemany(
                "INSERT INTO records(key, folder, listener, body, shard) VALUES (?,?,?,?,?)"
                " ON CONFLICT(key) DO UPDATE SET shard = excluded.shard",
                [(*row, shard.path) for row in rows],
            )

    def forget_shards(self, paths: Collection[str]) -> None:
        """Records that no other shard has taken over become unsent."""
        if paths:
            with self._transaction() as connection:
                connection.executemany("DELETE FROM shards WHERE path = ?", [(path,) for path in paths])
