"""Starts real servers and commands quickly, by forking them from a process that has imported everything."""

import gc
import importlib
import json
import os
import signal
import subprocess
import sys
import threading
import time
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

_turn = threading.Lock()
_IMPORTED_LATE = ("av", "soxr", "uvicorn.protocols.http.auto", "uvicorn.protocols.websockets.auto")


class Forked:
    """A `kolisten` command in a process of its own, with as much of `subprocess.Popen` as the tests use."""

    def __init__(self, arguments, folder, environment, log, constants=()):
        self.returncode = None
        self.pid = _ask(arguments=arguments, folder=folder, environment=environment, log=log, constants=dict(constants))

    def poll(self):
        if self.returncode is None:
            self.returncode = _ask(poll=self.pid)
        return self.returncode

    def wait(self, timeout=60):
        deadline = time.monotonic() + timeout
        while self.poll() is None:
            assert time.monotonic() < deadline, "the server did not end"
            time.sleep(0.005)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def terminate(self):
        self.send_signal(signal.SIGTERM)


@cache
def _parent():
    from tests.helpers import ROOT, clean_environment

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-m", __name__], cwd=ROOT, env=clean_environment(), **pipes)


def _ask(**request):
    with _turn:
        print(json.dumps(request, default=str), file=_parent().stdin, flush=True)
        reply = _parent().stdout.readline()
    assert reply, "the process that forks servers has ended; its error is above"
    return json.loads(reply)


def _answer_requests():
    """Returns only in a forked child, with what that child is to do. The children end with the tests."""
    children = set()
    for request in map(json.loads, sys.stdin):
        if "poll" in request:
            ended, status = os.waitpid(request["poll"], os.WNOHANG)
            children.discard(ended)
            reply = os.waitstatus_to_exitcode(status) if ended else None
        elif reply := os.fork():
            children.add(reply)
        else:
            return request
        print(json.dumps(reply), flush=True)
    for child in children:
        os.kill(child, signal.SIGKILL)
    os._exit(0)


def _run_command(app, arguments, folder, environment, log, constants):
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with Path(log).open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    # These read the environment when they are imported.
    for name in ("huggingface_hub.constants", "gradio.http_server"):
        importlib.reload(sys.modules[name])
    if not any(name.startswith(("SPACE_", "SYSTEM", "GRADIO_ROOT")) for name in environment):  # which an app reads
        mock.patch("kolisten.web.front.empty_app", lambda: app).start()
    for name, value in constants.items():
        mock.patch(name, value).start()
    if constants:
        # The Hub client's own retries would sleep for 23 seconds.
        hurried = SimpleNamespace(sleep=lambda seconds: time.sleep(seconds / 100), time=time.time)
        mock.patch("huggingface_hub.utils._http.time", hurried).start()
    sys.modules["kolisten.cli"].main(arguments)


if __name__ == "__main__":
    for module in ("kolisten.cli", "kolisten.web.server", "gradio.http_server", *_IMPORTED_LATE):
        importlib.import_module(module)
    ready = sys.modules["kolisten.web.front"].empty_app()  # making it is half of a server's start
    gc.freeze()
    _run_command(ready, **_answer_requests())
