"""A seeded run of kills, wiped disks and Hub faults against the real server, over every kind of test and record.

The seed fixes the faults and their order. Where in a request each one strikes is left to the scheduler.
"""

import contextlib
import http.client
import io
import json
import math
import shutil
import sqlite3
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import count
from random import Random

from kolisten.cli import main
from kolisten.collected import copies
from kolisten.environment import Environment
from kolisten.evaluation.listening.keyring import Keyring
from kolisten.evaluation.study.listening_tests import TESTS
from kolisten.evaluation.trials.response import Response
from kolisten.evaluation.votes.records import Decision, Withdrawal
from kolisten.storage.stored import FOLDERS, from_line
from kolisten.web.receipts import read_records
from tests.running import API, Listener, Server, fetch, wait_until
from tests.storage.records import write_study_of

SECRET = "a secret that outlives the disk"
LISTENERS_AT_ONCE = 3
HUB_FAULTS = [
    {"": 503},
    {"": "drop"},
    {"/tree/": 500},
    {"/resolve/": 500},
    {"/commit/": 429},
    {"/commit/": 412},
    {"/commit/": "drop"},
    {"/commit/": "commit, then drop"},
]
# How often each comes in a round of ten.
FAULTS = {"kill": 3, "wiped disk": 3, "Hub fault": 3, "deleted folder": 1}
_CHOICES = ("heard", "score", "marks", "seconds")
_CUT_OFF = (OSError, http.client.HTTPException, json.JSONDecodeError)


class Browser(Listener):
    """Does what the page does: keeps each receipt until the Hub has it, and resends what a restarted server lacks."""

    _serials = count(1)

    def __init__(self, server, test, seed, ledger):
        super().__init__(server)
        self.test, self.rng, self.ledger = test, Random(seed), ledger
        self.kept, self.boot, self.unanswered, self.pseudonym, self.done = {}, "", None, "", False

    def settle(self):
        reply = self.call("kept", keys=list(self.kept))
        if reply["missing"]:
            for key in self.call("resend", receipts=[self.kept[key] for key in reply["missing"]])["withdrawn"]:
                self.kept.pop(key, None)
        for key in reply["safe"]:
            del self.kept[key]
        self.boot = reply["storage"]["boot"]

    def step(self):
        path, body = self.unanswered = self.unanswered or self._next_request()
        status, reply = self.post(path, boot=self.boot, **body)
        if reply.get("error") == "restarted":
            self.settle()
            return
        self.unanswered = None
        if status != 200:
            assert reply["error"] in ("withdrawn", "answered", "gone", "ended"), reply
            self.state, self.done = {"trials": []}, reply["error"] == "withdrawn"
        self.pseudonym = reply.get("listener", self.pseudonym)
        self.done |= reply.get("stage") in ("finished", "closed")
        if receipt := reply.get("receipt"):
            self.kept[receipt["key"]] = receipt["sealed"]
            self.ledger.update((record.key, record) for record in read_records(Keyring([SECRET]), receipt["sealed"]))

    def _next_request(self):
        stage, trials = self.state.get("stage"), self.state["trials"]
        if not self.pseudonym or not stage:
            return "deal" if self.pseudonym else "hello", {}
        if not trials:
            return ("enrol", {"consent": True}) if stage == "enrol" else ("finish", {})
        token, clips = trials[0]["token"], trials[0]["clips"]
        if self.rng.random() < 0.1:
            return "skip", {"trial": token}
        for clip in clips if self.rng.random() < 0.5 else ():
            fetch(f"{self.server.url}{API}/{clip.lstrip('/')}")
        test = TESTS[self.test]
        scores = [self.rng.choice(test.scale.points) for _ in range(len(clips) if test.trial == "mushra" else 1)]
        # No two answers took the same number of seconds, which shows one that is stored twice under two ids.
        answer = {"trial": token, "scores": scores, "seconds": next(self._serials)}
        if test.dictates:
            answer["heard"] = f"답 {answer['seconds']}"
        if words := trials[0]["words"]:
            answer |= {"scores": [], "marks": self.rng.sample(range(len(words)), self.rng.randrange(2))}
        return "judge", {**answer, "plays": [1] * len(clips)}


class Run:
    """`hub` must already serve this process, and EVAL_DATA_DIR must name the organiser's own data folder."""

    def __init__(self, folder, hub, seed):
        self.hub, self.rng = hub, Random(seed)
        self.ledger, self.withdrawn, self.faults, self.problems = {}, set(), Counter(), []
        settings = {"sitting": 4, "consent": "동의합니다", "systems": ("alpha", "bravo", "charlie")}
        self.studies = {test: write_study_of(test, folder / test, **settings) for test in TESTS}
        constants = {"kolisten.storage.shards.MOST_SMALL": 25, "kolisten.web.server.START_PATIENCE_SECONDS": 5}
        self.server = Server(
            folder / "server", sync_every=0.3, constants=constants, EVAL_SECRET=SECRET, **hub.variables
        )
        self.browsers, self._starts, self._unwiped = [], count(), set()
        self.squashes = 0

    def endure(self, faults, report=lambda run: None, seconds=math.inf):
        """Gives a line for each record that was lost, doubled or changed. After `seconds` it strikes no more."""
        plan, deadline = [], time.monotonic() + seconds
        try:
            self._start()
            for number in range(1, faults + 1):
                plan = plan or self.rng.sample(list(FAULTS), sum(FAULTS.values()), counts=FAULTS.values())
                self._strike(plan.pop())
                if number % 5 == 0:
                    self._organise()
                report(self)
                if time.monotonic() > deadline:
                    break
            self._end()
        finally:
            self.server.kill()
        return self.problems

    def _start(self, test=None):
        self.test = test or list(TESTS)[next(self._starts) % len(TESTS)]
        self.server.variables["EVAL_STUDY"] = self.studies[self.test]
        self.server.start()

    def _strike(self, fault):
        self.faults[fault] += 1
        # A Hub fault lasts until the next one, or for two other faults on average, so restarts meet it too.
        if fault == "Hub fault" or self.rng.random() < 0.5:
            self.hub.faults = dict(self.rng.choice(HUB_FAULTS)) if fault == "Hub fault" else {}
        before, steps, stop = set(self.ledger), [], []
        wanted, delay = self.rng.randrange(3, 16), self.rng.random() * 0.02

        def listen(browser):
            with contextlib.suppress(*_CUT_OFF):
                browser.settle()
                while not stop and not browser.done:
                    steps.append(browser.step())

        with ThreadPoolExecutor(LISTENERS_AT_ONCE) as pool:
            visits = [pool.submit(listen, browser) for browser in self._visitors()]
            # A fault tests nothing until a record has been acknowledged since the last one.
            while (len(steps) < wanted or len(self.ledger) == len(before)) and not all(v.done() for v in visits):
                time.sleep(0.002)
            if fault == "deleted folder":
                self._delete_folder()
            time.sleep(0.4 if fault == "Hub fault" else delay)
            if fault != "Hub fault":
                self.server.kill()
            stop.append(True)
        self.problems += [f"a visit failed: {error!r}" for visit in visits if (error := visit.exception())]
        self._unwiped |= self.ledger.keys() - before
        if fault == "wiped disk":
            shutil.rmtree(self.server.data)
            self._unwiped.clear()
        if fault != "Hub fault":
            self._check_disk()
            self._start()

    def _visitors(self):
        """Those who left come back now and then, as a listener who opens the page again does."""
        self.browsers = [browser for browser in self.browsers if browser.kept or not browser.done]
        for browser in self.browsers:
            if browser.done and browser.test == self.test:
                browser.settle()
        present = [browser for browser in self.browsers if browser.test == self.test and not browser.done]
        for _ in range(LISTENERS_AT_ONCE - len(present)):
            present.append(Browser(self.server, self.test, self.rng.random(), self.ledger))
            self.browsers.append(present[-1])
        return present

    def _delete_folder(self):
        """In one step, as a move to the bin does. The kill comes once the server has noticed."""
        logged = len(self.server.log)
        shutil.rmtree(self.server.data.rename(self.server.folder / "bin"))
        wait_until(lambda: "were written again" in self.server.log[logged:])

    def _check_disk(self):
        """After a kill, and before any browser resends, the disk has all that was acknowledged on it."""
        if self._unwiped:
            with contextlib.closing(sqlite3.connect(self.server.data / "votes.sqlite3")) as database:
                on_disk = {key for (key,) in database.execute("SELECT key FROM records")}
            self.problems += [
                f"not on disk after a kill: {self.ledger[key]!r}" for key in self._due(self._unwiped) - on_disk
            ]

    def _organise(self):
        """From their own computer, the organiser withdraws a listener, and retires a system or reopens the study.

        The server syncs all the while, so its commits meet the withdrawal's and the squash.
        """
        faults, self.hub.faults = self.hub.faults, {}
        if listeners := sorted({record["listener"] for record in self.hub.records("enrolments")} - self.withdrawn):
            self.withdrawn.add(listener := self.rng.choice(listeners))
            with contextlib.redirect_stdout(said := io.StringIO()), contextlib.suppress(SystemExit):
                main(["withdraw", listener])
            self.squashes += "for good" in said.getvalue()
            history = [item for files in list(self.hub.dataset().history.values()) for item in files.items()]
            if any(listener.encode() in content for path, content in history if not path.startswith("withdrawals/")):
                self.problems.append(f"withdrawn, yet in the repo's history: {listener}")
        if studies := sorted({record["study"] for record in self.hub.records("studies")}):
            study = self.rng.choice(studies)
            made = sum(isinstance(record, Decision) and record.study == study for record in self.ledger.values())
            action = {"action": "reopen"} if made % 2 else {"action": "retire", "system": "charlie"}
            decision = Decision(
                study=study, time=datetime.now(UTC), reason="organiser", reopenings=(made + 1) // 2, **action
            )
            with copies(Environment.read()) as [on_hub]:
                on_hub.add(decision)
            self.ledger[decision.key] = decision
        self.hub.faults = faults

    def _end(self):
        """Every listener comes back once, and then a server with an empty disk must get everything from the Hub."""
        self.hub.faults = {}
        self.server.terminate()
        for test in sorted({browser.test for browser in self.browsers if browser.kept}):
            self._start(test)
            for browser in self.browsers:
                if browser.test == test:
                    browser.settle()
            self.server.terminate()
        shutil.rmtree(self.server.data)
        self.server.constants["kolisten.web.server.START_PATIENCE_SECONDS"] = 120
        self._start()
        self._compare("the Hub", self.hub.records)
        self._compare("the last server", self.server.records)
        self.problems += ["a withdrawal did not succeed"] * (len(self.withdrawn) - self.squashes)
        self.problems += ["the server's log has a traceback"] * ("Traceback" in self.server.log)

    def _compare(self, place, read):
        stored = [from_line(folder, json.dumps(line)) for folder in FOLDERS for line in read(folder)]
        by_key = {record.key: record for record in stored}
        serials = Counter(record.seconds for record in stored if isinstance(record, Response))
        due = self._due(self.ledger)
        found = {
            "lost": due - by_key.keys(),
            "doubled": [each for each, times in (Counter(r.key for r in stored) + serials).items() if times > 1],
            "changed": [key for key in due & by_key.keys() if _choices(by_key[key]) != _choices(self.ledger[key])],
            "withdrawn, yet kept": [r.key for r in stored if not isinstance(r, Withdrawal) and self._is_withdrawn(r)],
            "withdrawal lost": self.withdrawn
            - {record.listener for record in stored if isinstance(record, Withdrawal)},
        }
        self.problems += [f"{place}: {what}: {self.ledger.get(each, each)!r}" for what in found for each in found[what]]
        self.stored = Counter(record.identity[0] for record in stored)

    def _due(self, keys):
        return {key for key in keys if not self._is_withdrawn(self.ledger[key])}

    def _is_withdrawn(self, record):
        return getattr(record, "listener", None) in self.withdrawn


def _choices(record):
    """Not its time: an answer whose reply was cut off is sent again, and may be stored on a new disk."""
    return [getattr(record, name, None) for name in _CHOICES], [clip.score for clip in getattr(record, "clips", ())]
