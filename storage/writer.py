"""Commits records from the event loop without blocking it."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from kolisten.evaluation.votes.records import Record
from kolisten.storage.database import Database, Row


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
