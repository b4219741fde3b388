"""The running app's records: commits them, and keeps the dealer in step with the database."""

import logging
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from kolisten.evaluation.listening.dealer import Dealer
from kolisten.evaluation.listening.keyring import ForgeryError, Keyring
from kolisten.evaluation.listening.tokens import read_records
from kolisten.evaluation.votes.records import Record, StudyVersion
from kolisten.storage.connections import DISK_ERRORS
from kolisten.storage.database import Database
from kolisten.storage.sync import Sync
from kolisten.storage.writer import Writer
from kolisten.web.protocol import CheckKept, RefusalError, Resend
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


class Store:
    def __init__(self, database: Database, dealer: Dealer, keyring: Keyring, sync: Sync | None, *, on_space: bool):
        self.database, self.sync = database, sync
        self.boot = secrets.token_hex(8)
        self.place = "hub" if sync else "ephemeral" if on_space else "local"
        self.seq = 0
        self._dealer, self._keyring = dealer, keyring
        self._writer = Writer(database)
        self._renumberings = 0

    def catch_up(self) -> None:
        """The dealer follows the database's log, so it also learns what the sync or another process adds."""
        connections = self.database.connections
        with self._refusing_on_disk_error():
            connections.mend()
            if self._renumberings != connections.renumberings:
                self._renumberings, self.seq = connections.renumberings, 0
            for seq, record in self.database.after(self.seq):
                self._dealer.apply(record)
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

    def keep_study(self) -> None:
        study, now = self._dealer.study, datetime.now(UTC)
        version = StudyVersion(
            study=study.id, manifest_sha256=study.manifest_sha256, manifest=study.manifest_text, time=now
        )
        self.database.add([version])

    def close(self) -> None:
        self._writer.close()

    def status(self) -> StorageStatus:
        return StorageStatus(self.place, self.sync.cause if self.sync else "", self.boot)

    def is_safe(self, listener: str) -> bool:
        return self.sync is None or all(each.study != self._dealer.study.id for each in self.database.unsent(listener))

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
                records += read_records(self._keyring, receipt)
            except ForgeryError:
                # The browser keeps it: it opens again if the organiser brings the earlier secret back.
                log.warning("A browser resent a record that none of our secrets opens. Has EVAL_SECRET changed?")
        # A browser lists what it keeps in no fixed order.
        await self.commit(sorted(records, key=lambda record: record.time))
        self.request_sync()
        stored = self.database.on_hub([record.key for record in records])
        return Resent([record.key for record in records if record.key not in stored])
