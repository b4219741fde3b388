"""The background thread that keeps the Hub up to date. Voting never waits for it."""

import logging
import sqlite3
import threading
import time
from datetime import UTC, datetime

from evaluation.listening.records import Vote
from storage.database import Database
from storage.hub import HubError
from storage.schedule import Schedule
from storage.vote_repo import MOST_RECORDS_A_COMMIT, VoteRepo

log = logging.getLogger("kolisten")


class Sync:
    def __init__(self, database: Database, repo: VoteRepo) -> None:
        self.repo = repo
        self.cause = ""  # of the last round's failure, as a word that the page translates
        self.problem = ""  # the same in full, for the organiser
        self.last_success: datetime | None = None
        self._database = database
        self._schedule = Schedule(time.monotonic)
        self._wake = threading.Condition()
        self._stopping = False
        self._tried = threading.Event()
        self._thread = threading.Thread(target=self._run, name="sync", daemon=True)

    def start(self, patience: float) -> None:
        """Waits a little for the first round, so that counts and progress are back before anyone listens."""
        self._thread.start()
        if not self._tried.wait(patience):
            self.cause, self.problem = "unreachable", "The Hub has not answered yet."
            log.warning("%s Voting starts without its counts, and they are added when it does.", self.problem)

    def request(self, *, urgent: bool = False) -> None:
        with self._wake:
            self._schedule.request(urgent=urgent)
            self._wake.notify()

    def stop(self, patience: float) -> None:
        """Sends what is left, whatever the schedule says."""
        with self._wake:
            self._stopping = True
            self._wake.notify()
        self._thread.join(patience)
        if self._database.count_unsent():
            log.warning("Stopping. %s", self._backlog())

    def _run(self) -> None:
        while True:
            with self._wake:
                while not self._stopping and (seconds := self._schedule.seconds_to_wait()):
                    self._wake.wait(seconds)
                stopping, urgent = self._stopping, self._schedule.begin()
            if stopping:
                break
            self._round(urgent)
            self._tried.set()
        for _ in range(3):
            if self._database.count_unsent():
                self._round(urgent=True)

    def _round(self, urgent: bool) -> None:
        backlog = sum(self._database.count_unsent().values())
        try:
            committed = self.repo.exchange(self._database)
        # Whatever goes wrong, this thread must live to try again.
        except Exception as error:
            self._note_failure(error)
            with self._wake:
                # The reply may be all that was lost, so the attempt counts as a commit.
                self._schedule.spend_commit()
                self._schedule.failed(error.retry_after if isinstance(error, HubError) else 0, urgent=urgent)
            return
        if self.cause:
            log.info("%s is in step again.", self.repo.name)
        self.cause, self.problem, self.last_success = "", "", datetime.now(UTC)
        with self._wake:
            self._schedule.succeeded()
            if committed:
                self._schedule.spend_commit()
            if backlog > MOST_RECORDS_A_COMMIT:
                self._schedule.request(urgent=urgent)

    def _note_failure(self, error: Exception) -> None:
        if isinstance(error, HubError):
            self.cause, self.problem = error.cause, str(error)
        elif isinstance(error, sqlite3.Error | OSError):
            self.cause, self.problem = "disk", f"The local disk failed during the sync ({error})."
        else:
            # Only the type: an unknown error's text could quote the token.
            self.cause, self.problem = "refused", f"The Hub's answer was not understood ({type(error).__name__})."
        log.warning("%s %s Voting goes on.", self.problem, self._backlog())

    def _backlog(self) -> str:
        unsent = self._database.count_unsent()
        votes = unsent.pop(Vote.folder, 0)
        return (
            f"Not yet confirmed on the Hub: {votes} vote(s) and {sum(unsent.values())} other record(s), "
            f"kept in {self._database.path}."
        )
