"""The background thread that keeps the Hub up to date. Voting never waits for it."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.trials.response import Response
from kolisten.evaluation.votes.records import Withdrawal
from kolisten.storage.connections import DISK_ERRORS
from kolisten.storage.database import Database
from kolisten.storage.destinations import IF_DELETED
from kolisten.storage.hub import HubError
from kolisten.storage.schedule import Schedule
from kolisten.storage.stored import folders_of
from kolisten.storage.vote_repo import MOST_RECORDS_A_COMMIT, VoteRepo

log = logging.getLogger("kolisten")


class Sync:
    def __init__(self, database: Database, repo: VoteRepo, earlier: Sequence[VoteRepo] = ()) -> None:
        """The `earlier` repos, which the studies used before, are read once, and their records join the others."""
        self.repo = repo
        self._earlier = dict.fromkeys(earlier, "")  # those still to be read, each with its last failure
        self.cause = ""  # of the last round's failure, as a word that the page translates
        self.problem = ""  # the same in full, for the organiser
        self.left_behind = ""  # a sentence on the records of other studies, which are not sent
        self.last_success: datetime | None = None
        self._database = database
        self._schedule = Schedule(time.monotonic)
        self._wake = threading.Condition()
        self._stopping = False
        self._erased = 0  # how many withdrawals the database held when it was last cleared of their traces
        self._tried = threading.Event()
        self._thread = threading.Thread(target=self._run, name="sync", daemon=True)

    @property
    def unread(self) -> str:
        """A sentence on each repo whose votes the database may lack."""
        waiting = ([] if self.repo.is_read else [(self.repo, self.problem)]) + list(self._earlier.items())
        sentences = (f"The votes in {repo.name or 'the vote repo'} have not been read. {why}" for repo, why in waiting)
        return " ".join(sentences).strip()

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
        if backlog := self._backlog():
            log.warning("Stopping. %s", backlog)

    def waiting(self, listener: str | None = None) -> Counter[str]:
        """By folder, how many records are still to be sent. Those of another project's studies never will be."""
        counts: Counter[str] = Counter()
        if unsent := self._database.unsent(listener):
            studies = self.repo.studies_to_send(self._database)
            for study, folder, records in unsent:
                if study in studies:
                    counts[folder] += records
        return counts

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
            if self._backlog() and self.cause != "public":
                self._round(urgent=True)

    def _round(self, urgent: bool) -> None:
        try:
            self._read_earlier()
            backlog = self.waiting().total()
            try:
                committed = self.repo.exchange(self._database)
            finally:
                self._erase_withdrawn()
            self._note_what_stays()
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

    def _read_earlier(self) -> None:
        """A failure here must not hold up the upload."""
        for repo in () if self._stopping else list(self._earlier):
            with Database() as scratch:
                try:
                    repo.pull(scratch)
                except HubError as error:
                    self._earlier = self._earlier | {
                        repo: f"{error} {IF_DELETED}" if error.cause == "missing" else str(error)
                    }
                    continue
                self._database.add_rows(scratch.rows(self.repo.own_studies))
            self._earlier = {other: problem for other, problem in self._earlier.items() if other is not repo}

    def _erase_withdrawn(self) -> None:
        """A withdrawal that was made elsewhere comes with the Hub's records."""
        withdrawals = self._database.count(Withdrawal.folder)
        if withdrawals != self._erased and self._database.connections.erase_deleted(patience=1):
            self._erased = withdrawals

    def _note_failure(self, error: Exception) -> None:
        if isinstance(error, HubError):
            self.cause, self.problem = error.cause, str(error)
        elif isinstance(error, DISK_ERRORS):
            self.cause, self.problem = "disk", f"The local disk failed during the sync ({error})."
        else:
            # Only the type: an unknown error's text could quote the token.
            self.cause, self.problem = "refused", f"The Hub's answer was not understood ({type(error).__name__})."
        # A server whose first round finds the repo public does not start, and says so itself.
        if self._tried.is_set() or self.cause != "public":
            log.warning("%s %s Voting goes on.", self.problem, self._backlog())

    def _note_what_stays(self) -> None:
        studies = self.repo.studies_to_send(self._database)
        staying = [each for each in self._database.unsent() if each.study not in studies]
        notice = (
            f"{sum(each.records for each in staying):,} record(s) of other studies "
            f"({some_of(sorted({each.study for each in staying}))}) stay in {self._database.path}, and are not sent "
            f"to {self.repo.name}. To send a study's records there, serve that study."
        )
        if staying and notice != self.left_behind:
            log.warning("%s", notice)
        self.left_behind = notice if staying else ""

    def _backlog(self) -> str:
        """A sentence on what the Hub lacks, or nothing. It never raises, since it is used to report failures."""
        try:
            waiting = self.waiting()
        except DISK_ERRORS as error:
            return f"What the Hub lacks cannot be counted ({error})."
        votes = sum(waiting[folder] for folder in folders_of(Response))
        counts = f"{votes} vote(s) and {waiting.total() - votes} other record(s)"
        return f"Not yet confirmed on the Hub: {counts}, kept in {self._database.path}." if waiting else ""
