"""The running app's records: commits them, and keeps the dealers in step with the database."""

import asyncio
import logging
import secrets
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from kolisten.evaluation.listening.keyring import ForgeryError, Keyring
from kolisten.evaluation.listening.sittings import Sittings
from kolisten.evaluation.record import ListenerRecord, Record
from kolisten.evaluation.votes.records import StudyVersion
from kolisten.storage.connections import DISK_ERRORS
from kolisten.storage.database import Database, Row
from kolisten.storage.sync import Sync
from kolisten.web.protocol import CheckKept, RefusalError, Resend
from kolisten.web.receipts import read_records
from kolisten.web.replies import StorageStatus

log = logging.getLogger("kolisten")


@dataclass(frozen=True, slots=True)
class Kept:
    safe: list[str]  # the keys of records that the Hub has, which the browser may let go
    missing: list[str]  # those that the browser must send again
    storage: StorageStatus


@dataclass(frozen=True, slots=True)
class Resent:
    withdrawn: list[str]


class Writer:
    """Whatever arrives during one commit shares the next, so a crowd costs few waits for the disk."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="writer")
        self._turn = asyncio.Lock()
        self._batch: list[Row] = []
        self._commit: asyncio.Task[None] | None = None

    async def add(self, records: Sequence[Record]) -> None:
        """Returns once the records are on disk, and raises if they are not."""
        self._batch += [Row.of(record) for record in records]
        self._commit = self._commit or asyncio.create_task(self._commit_batch())
        # One request that is cancelled must not cancel the others' commit.
        await asyncio.shield(self._commit)

    def close(self) -> None:
        """Waits for the commit under way. Later ones raise RuntimeError."""
        self._thread.shutdown()

    async def _commit_batch(self) -> None:
        async with self._turn:
            batch, self._batch, self._commit = self._batch, [], None
            await asyncio.get_running_loop().run_in_executor(self._thread, self._database.add_rows, batch)


class Store:
    def __init__(
        self,
        database: Database,
        sittings: Sittings,
        sync: Sync | None,
        *,
        on_space: bool,
        out_of_reach: str = "",
        receipt_keyring: Keyring | None = None,
    ) -> None:
        """`out_of_reach` says why votes that are known to be on the Hub will not be read."""
        self.database, self.sync, self.on_space = database, sync, on_space
        self.receipt_keyring, self._out_of_reach = receipt_keyring or sittings.keyring, out_of_reach
        self.sittings, self.dealers = sittings, sittings.dealers
        self.boot = secrets.token_hex(8)
        self.place = "hub" if sync else "ephemeral" if on_space else "local"
        self.seq = 0
        self._writer = Writer(database)
        self._renumberings = 0

    @property
    def missing_votes(self) -> str:
        """Why the database may hold only part of the votes, so that no result may be drawn from it. Empty if whole."""
        return self._out_of_reach or (self.sync.unread if self.sync else "")

    def catch_up(self) -> None:
        """The dealers follow the database's log, so they also learn what the sync or another process adds."""
        connections = self.database.connections
        with self._refusing_on_disk_error():
            connections.mend()
            if self._renumberings != connections.renumberings:
                self._renumberings, self.seq = connections.renumberings, 0
            for seq, record in self.database.after(self.seq):
                self.sittings.apply(record)
                self.seq = seq

    async def commit(self, records: Sequence[Record]) -> None:
        """Where a record's key is taken, the one that was stored first stands."""
        try:
            with self._refusing_on_disk_error():
                await self._writer.add(records)
        except RuntimeError as error:
            raise RefusalError(503, "offline", "The server is stopping. Nothing was stored.") from error
        self.catch_up()

    @contextmanager
    def _refusing_on_disk_error(self) -> Iterator[None]:
        try:
            yield
        except DISK_ERRORS as error:
            log.error("%s: %s. An answer was NOT stored, and the listener was told.", self.database.path, error)
            raise RefusalError(507, "disk", "The server cannot write to its disk. Nothing was stored.") from error

    def keep_studies(self) -> None:
        now = self.sittings.now()
        self.database.add(StudyVersion.of(study, now) for study in self.sittings.programme.studies)

    def close(self) -> None:
        self._writer.close()

    def status(self) -> StorageStatus:
        return StorageStatus(self.place, self.sync.cause if self.sync else "", self.boot)

    def is_safe(self, listener: str) -> bool:
        """Whether the listener's records would outlast a restart."""
        if self.sync is None:
            return not self.on_space
        return all(each.study not in self.sittings.programme.ids for each in self.database.unsent(listener))

    def request_sync(self, *, urgent: bool = False) -> None:
        if self.sync:
            self.sync.request(urgent=urgent)

    async def check_kept(self, message: CheckKept) -> Kept:
        self.catch_up()
        on_hub = self.database.on_hub(message.keys)
        safe = [key for key, sent in on_hub.items() if sent]
        return Kept(safe, [key for key in message.keys if key not in on_hub], self.status())

    async def take_resent(self, message: Resend) -> Resent:
        records: list[Record] = []
        for receipt in message.receipts:
            try:
                records += (r for r in read_records(self.receipt_keyring, receipt) if isinstance(r, ListenerRecord))
            except ForgeryError:
                # The browser keeps it: it opens again if the organiser brings the earlier secret back.
                log.warning("A browser resent a record that none of our secrets opens. Has EVAL_SECRET changed?")
        # A browser lists what it keeps in no fixed order.
        await self.commit(sorted(records, key=lambda record: record.time))
        self.request_sync()
        stored = self.database.on_hub([record.key for record in records])
        return Resent([record.key for record in records if record.key not in stored])
