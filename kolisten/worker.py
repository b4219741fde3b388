"""A process of low priority for slow work, so that listeners never wait for it.

It is not one of `multiprocessing`'s, which would run the user's script again, and so start a second server.
"""

import asyncio
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

IDLE_SECONDS = 600
NICENESS = 10
_START = "import sys; sys.path[:] = sys.argv[1:]; from kolisten.worker import do_jobs; do_jobs({})"


class Worker:
    """The process starts with its first job and does one at a time, so a job may keep state for the next.

    It ends with its parent, even after `kill -9`. One that dies raises BrokenProcessPool, and is then replaced.
    """

    def __init__(self, prepare: Callable[[], None] | None = None) -> None:
        """`prepare` runs in each new process, before its first job."""
        self._prepare = prepare
        self._turns = ThreadPoolExecutor(1, thread_name_prefix="worker")
        self._process: subprocess.Popen[bytes] | None = None
        self._rest: asyncio.TimerHandle | None = None
        self._jobs = 0

    def submit(
        self, job: Callable[_Arguments, _Result], *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> Future[_Result]:
        return self._turns.submit(self._do, partial(job, *args, **kwargs))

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
        turns, self._turns = self._turns, ThreadPoolExecutor(1, thread_name_prefix="worker")
        turns.shutdown(wait=False, cancel_futures=True)
        if process := self._process:
            with suppress(OSError), process:
                process.kill()

    def _do(self, job: Callable[[], _Result]) -> _Result:
        if self._process is None or self._process.poll() is not None:
            python = [sys.executable, *["-X", "utf8"] * sys.flags.utf8_mode, "-P"]
            command = [*python, "-c", _START.format(NICENESS), *sys.path]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            if self._prepare:
                _ask(self._process, self._prepare)
        return _ask(self._process, job)


def _ask(process: subprocess.Popen[bytes], job: Callable[[], _Result]) -> _Result:
    assert process.stdin
    assert process.stdout
    request = pickle.dumps(job)
    try:
        pickle.dump(request, process.stdin)
        process.stdin.flush()
        reply = pickle.load(process.stdout)
    except (OSError, EOFError, ValueError, pickle.UnpicklingError):
        process.kill()
        process.wait()
        raise BrokenProcessPool("The process that did the work has ended.") from None
    outcome: tuple[_Result, Exception | None] = pickle.loads(reply)
    if outcome[1]:
        raise outcome[1]
    return outcome[0]


def do_jobs(niceness: int) -> None:
    """The worker's side. Jobs come on standard input, and their outcomes leave on standard output."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the whole group, and the parent handles it
    if hasattr(os, "nice"):
        os.nice(niceness)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a job prints must not pass for a reply
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_read_until_the_parent_ends, args=(requests,), daemon=True).start()
    while True:
        pickle.dump(_outcome(requests.get()), replies)
        replies.flush()


def _outcome(request: bytes) -> bytes:
    try:
        job: Callable[[], Any] = pickle.loads(request)
        return pickle.dumps((job(), None))
    except Exception as error:
        error.add_note(traceback.format_exc())
        return pickle.dumps((None, error))


def _read_until_the_parent_ends(requests: SimpleQueue[bytes]) -> None:
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)
