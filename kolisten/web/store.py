"""The running app's records: commits them, and keeps the dealer in step with the database."""

import logging
import secrets
import sqlite3
from collections.abc import Sequence
from datetime import UTC, datetime

from evaluation.listening.dealer import Dealer
from evaluation.listening.keyring import ForgeryError, Keyring
from evaluation.listening.records import Record, StudyVersion
from evaluation.listening.tokens import read_receipt, write_receipt
from kolisten.web.protocol import CheckKept, RefusalError, Reply, Resend
from storage.database import Database
from storage.sync import Sync
from storage.writer import Writer

log = logging.getLogger("kolisten")


class Store:
    def __init__(self, database: Database, dealer: Dealer, keyring: Keyring, sync: Sync | None, *, on_space: bool):
        self.database, self.sync = database, sync
        self.boot = secrets.token_hex(8)
        self.place = "hub" if sync else "ephemeral" if on_space else "local"
        self.seq = 0
        self._dealer, self._keyring = dealer, keyring
        self._writer = Writer(database)

    def catch_up(self) -> None:
        """The dealer follows the database's log, so it also learns what the sync or another process adds."""
        for seq, record in self.database.after(self.seq):
            self._dealer.apply(record)
            self.seq = seq

    async def commit(self, records: Sequence[Record]) -> None:
        try:
            await self._writer.add(records)
        except sqlite3.Error as error:
            log.error("%s: %s. An answer was NOT stored, and the listener was told.", self.database.path, error)
            raise RefusalError(507, "disk", "The server cannot write to its disk. Nothing was stored.") from error
        except RuntimeError as error:
            raise RefusalError(503, "offline", "The server is stopping. Nothing was stored.") from error
        self.catch_up()

    def keep_study(self) -> None:
        study, now = self._dealer.study, datetime.now(UTC)
        version = StudyVersion(
            study=study.id, manifest_sha256=study.manifest_sha256, manifest=study.manifest_text, time=now
        )
        self.database.add([version])

    def close(self) -> None:
        self._writer.close()

    def receipt(self, record: Record) -> Reply:
        return {"key": record.key, "sealed": write_receipt(self._keyring, record)}

    def status(self) -> Reply:
        return {"place": self.place, "cause": self.sync.cause if self.sync else "", "boot": self.boot}

    def is_safe(self, listener: str) -> bool:
        return self.sync is None or not self.database.count_unsent(listener)

    def request_sync(self, *, urgent: bool = False) -> None:
        if self.sync:
            self.sync.request(urgent=urgent)

    async def check_kept(self, message: CheckKept) -> Reply:
        """Tells a browser which of its records it may let go, and which it must send again."""
        on_hub = self.database.on_hub(message.keys)
        return {
            "safe": [key for key, sent in on_hub.items() if sent],
            "missing": [key for key in message.keys if key not in on_hub],
            "storage": self.status(),
        }

    async def take_resent(self, message: Resend) -> Reply:
        records = []
        for receipt in message.receipts:
            try:
                records.append(read_receipt(self._keyring, receipt))
            except ForgeryError:
                # The browser keeps it: it opens again if the organiser brings the earlier secret back.
                log.warning("A browser resent a record that none of our secrets opens. Has EVAL_SECRET changed?")
        # A browser lists what it keeps in no fixed order.
        await self.commit(sorted(records, key=lambda record: record.time))
        self.request_sync()
        stored = self.database.on_hub([record.key for record in records])
        return {"withdrawn": [record.key for record in records if record.key not in stored]}
