"""A real server process, and a listener who talks to it as the page does."""

import json
import os
import secrets
import socket
import sqlite3
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import closing

from tests.helpers import ROOT, clean_environment
from tests.storage.forking import Forked

API = "/gradio_api/kolisten"
APP = [sys.executable, str(ROOT / "app.py")]


def hurried(sync_every):
    """The constants that cut a server's waits for the Hub from minutes to moments."""
    return {
        "kolisten.storage.hub.TIMEOUT_SECONDS": 1.5,
        "kolisten.storage.schedule.INTERVAL_SECONDS": sync_every,
        "kolisten.storage.schedule.LONGEST_RETRY_SECONDS": sync_every,
        "kolisten.storage.schedule.FIRST_RETRY_SECONDS": 0.1,
        "kolisten.storage.schedule.HOUR": 5,
    }


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def fetch(url, body=None, headers=None):
    """The status and the bytes of the reply. A body that is a dict is sent as JSON."""
    data = json.dumps(body).encode() if isinstance(body, dict) else body
    try:
        with urllib.request.urlopen(urllib.request.Request(url, data, headers or {}), timeout=120) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


class Server:
    """Forked, unless it is given a `command` such as APP. `arguments` are those of `kolisten serve`."""

    def __init__(self, folder, command=None, sync_every=None, arguments=(), constants=None, **variables):
        self.folder, self.data = folder, folder / "data"
        self.url = f"http://127.0.0.1:{(port := free_port())}"
        self.command, self.arguments = command, arguments
        self.constants = (hurried(sync_every) if sync_every else {}) | (constants or {})
        self.variables = {"GRADIO_SERVER_PORT": port, "EVAL_DATA_DIR": self.data, "HF_HOME": folder / "hf", **variables}
        self.process = None
        folder.mkdir(parents=True, exist_ok=True)

    def start(self, until="Listeners: http"):
        """Returns once the server has written `until` to its log."""
        log, environment = self.folder / "log", clean_environment(**self.variables)
        with log.open("ab") as out, log.open("rb") as written:
            written.seek(0, os.SEEK_END)
            if self.command:
                self.process = subprocess.Popen(self.command, cwd=self.folder, env=environment, stdout=out, stderr=out)
            else:
                self.process = Forked(["serve", *self.arguments], self.folder, environment, log, self.constants)
            news = bytearray()
            wait_until(lambda: news.extend(written.read()) or until.encode() in news or self._has_ended(), 180)
        assert not self._has_ended(), self.log
        return self

    def _has_ended(self):
        return self.process.poll() is not None

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def terminate(self):
        self.process.terminate()
        return self.process.wait(30)

    @property
    def log(self):
        return (self.folder / "log").read_text(encoding="utf-8") if (self.folder / "log").exists() else ""

    def records(self, folder="votes"):
        with closing(sqlite3.connect(self.data / "votes.sqlite3")) as database:
            rows = database.execute("SELECT body FROM records WHERE folder = ? ORDER BY seq", (folder,))
            return [json.loads(body) for (body,) in rows]


class Listener:
    def __init__(self, server, link=""):
        self.server, self.key, self.link = server, secrets.token_hex(16), link
        self.state = {"trials": []}
        self.acknowledged = []  # each answer is a text that no other vote has

    def post(self, path, **body):
        held = [trial["token"] for trial in self.state["trials"]]
        status, content = fetch(
            f"{self.server.url}{API}/{path}", {"key": self.key, "link": self.link, "held": held, **body}
        )
        reply = json.loads(content)
        if "trials" in reply:
            self.state = reply
        return status, reply

    def call(self, path, **body):
        status, reply = self.post(path, **body)
        assert status == 200, reply
        return reply

    def answer(self, **changes):
        if not self.state["trials"]:
            self.call("deal", more=True)
        heard = f"답 {self.key[:8]} {len(self.acknowledged)}"
        trial = self.state["trials"][0]["token"]
        return {"trial": trial, "heard": heard, "scores": [7], "plays": 1, "seconds": 5, **changes}

    def vote(self, count=1, **changes):
        for _ in range(count):
            answer = self.answer(**changes)
            reply = self.call("vote", **answer)
            self.acknowledged.append(answer["heard"])
        return reply
