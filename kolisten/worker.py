"""A process of low priority for slow work, so that listeners never wait for it."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import ParamSpec, TypeVar

from kolisten.tuning import tune_for_analysis

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

IDLE_SECONDS = 600


class Worker:
    """The process starts with its first job and does one at a time, so a job may keep state for the next.

    It ends with its parent, even after `kill -9`. A process that has died is replaced for the next job.
    """

    def __init__(self, prepare: Callable[[], None] | None = None) -> None:
        """`prepare` runs in each new process, before its first job."""
        self._prepare = prepare
        self._pool: ProcessPoolExecutor | None = None
        self._rest: asyncio.TimerHandle | None = None
        self._jobs = 0

    def submit(
        self, job: Callable[_Arguments, _Result], *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> Future[_Result]:
        try:
            return self._started().submit(job, *args, **kwargs)
        except BrokenProcessPool:
            self.close()
            return self._started().submit(job, *args, **kwargs)

    async def run(
        self, job: Callable[_Arguments, _Result], *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> _Result:
        """From an event loop. A process that then stays idle ends, which gives its memory back."""
        self._jobs += 1
        if self._rest:
            self._rest.cancel()
        try:
            return await asyncio.wrap_future(self.submit(job, *args, **kwargs))
        finally:
            self._jobs -= 1
            if not self._jobs:
                self._rest = asyncio.get_running_loop().call_later(IDLE_SECONDS, self.close)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)
            self._pool = None

    def _started(self) -> ProcessPoolExecutor:
        if self._pool is None:
            self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _settle_in)
            if self._prepare:
                self._pool.submit(self._prepare)
        return self._pool


def _settle_in() -> None:
    tune_for_analysis()
    if hasattr(os, "nice"):
        os.nice(10)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the whole group, and the parent handles it
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
