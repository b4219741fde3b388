"""The connections to the SQLite file, and what is done when that file is deleted under a running app."""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from kolisten.evaluation.problems import InputError

FORMAT = 1
_GONE = -1  # in place of the inode of a file that should exist; it equals no file's
_SCHEMA = Path(__file__).with_name("schema.sql")
# What reading or writing can raise. InputError is for a file that was replaced by something else.
DISK_ERRORS = (sqlite3.Error, OSError, InputError)

log = logging.getLogger("kolisten")


def _in_utc(time: str) -> str:
    """A time as text that sorts. The stored text does not, because it drops a fraction of zero."""
    return datetime.fromisoformat(time).astimezone(UTC).isoformat(timespec="microseconds")


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino or 1  # some file systems have no inodes
    except (FileNotFoundError, NotADirectoryError):
        return None


class Connections:
    """One connection writes, and each thread has another to read, so that a reader never waits for a commit."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.restorations = 0
        self.renumberings = 0  # restorations after which a record's place in the log differs
        self._log_path = path.with_name(f"{path.name}-wal")  # the newest commits are only here
        self._write_lock = threading.RLock()
        self._local = threading.local()
        self._opened: list[sqlite3.Connection] = []
        self._adopt(self._open_writer())

    def close(self) -> None:
        for connection in self._opened:
            connection.close()

    @property
    def reader(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None or (self._local.restorations != self.restorations and not connection.in_transaction):
            self.mend()
            connection = self._local.connection = self._connect()
            self._local.restorations = self.restorations
        return connection

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """When it ends without an error, the change is in a file that a restart will find."""
        with self._write_lock:
            with self._writer as connection:
                connection.execute("BEGIN IMMEDIATE")
                yield connection
            self.mend()

    def turn(self) -> AbstractContextManager[object]:
        """Held while talking to the Hub, since two instances may share a database."""
        return FileLock(self.path.with_suffix(".lock"))

    def erase_deleted(self, patience: float) -> bool:
        """Leaves no trace of deleted records in the files. False if a reader kept the log in use all the while."""
        deadline = time.monotonic() + patience
        with closing(sqlite3.connect(self.path, timeout=30)) as connection:
            # Rows that once moved between pages leave copies that `secure_delete` does not reach.
            connection.execute("VACUUM")
            # Votes cannot be stored while a checkpoint waits, so each try is short.
            connection.execute("PRAGMA busy_timeout = 100")
            while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    return False
                time.sleep(0.1)
        return True

    def mend(self) -> None:
        """Writes the database again if its files were deleted or replaced. An open connection can still read them."""
        if self._files_now() == self._files:
            return
        with self._write_lock:
            # A deletion that is still going on may take the new files too.
            while self._files_now() != self._files:
                self._restore()

    def _restore(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # Another instance that shares the folder may be doing the same.
        with FileLock(self.path.with_suffix(".mending")):
            if _inode(self.path) in (None, self._files[0]):
                self._write_copy()
                self._adopt(self._open_writer())
            else:
                self._add_records_to(writer := self._open_writer())
                self._adopt(writer)
                self.renumberings += 1
        self.restorations += 1
        log.warning(
            "%s was deleted or replaced while in use, so its records were written again. "
            "To start afresh, stop the app before you delete it.",
            self.path,
        )

    def _adopt(self, writer: sqlite3.Connection) -> None:
        has_log = writer.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        main, log_file = self._files_now()
        self._writer, self._files = writer, (main or _GONE, log_file or (_GONE if has_log else None))

    def _write_copy(self) -> None:
        draft = self.path.with_suffix(".part")
        draft.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as copy:
            self._writer.backup(copy)
        for leftover in (self._log_path, self.path.with_name(f"{self.path.name}-shm")):
            leftover.unlink(missing_ok=True)
        draft.replace(self.path)

    def _add_records_to(self, other: sqlite3.Connection) -> None:
        rows = self._writer.execute("SELECT key, folder, listener, body FROM records ORDER BY seq")
        with other:
            other.executemany("INSERT OR IGNORE INTO records(key, folder, listener, body) VALUES (?,?,?,?)", rows)

    def _files_now(self) -> tuple[int | None, int | None]:
        return _inode(self.path), _inode(self._log_path)

    def _open_writer(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            connection = self._connect()
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version == 0:
                connection.executescript(_SCHEMA.read_text(encoding="utf-8"))
        except sqlite3.Error as error:
            raise InputError(f"{self.path}: cannot be opened ({error}). Nothing in it was changed.") from error
        if version > FORMAT:
            raise InputError(f"{self.path}: format {version} is newer than this kolisten reads. Upgrade kolisten.")
        return connection

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, timeout=30, check_same_thread=False)
        self._opened.append(connection)
        connection.executescript("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON")
        connection.create_function("in_utc", 1, _in_utc, deterministic=True)
        return connection


class Scratch(Connections):
    """For one thread. SQLite keeps it in a file that has no name, so not even a kill leaves a copy of the records."""

    def __init__(self) -> None:
        self.path, self._write_lock, self._writer = Path(), threading.RLock(), sqlite3.connect("")
        self._opened = [self._writer]
        self._writer.create_function("in_utc", 1, _in_utc, deterministic=True)
        self._writer.executescript(_SCHEMA.read_text(encoding="utf-8"))

    @property
    def reader(self) -> sqlite3.Connection:
        return self._writer

    def turn(self) -> AbstractContextManager[object]:
        return nullcontext()

    def mend(self) -> None:
        """It has no file that could be deleted."""
