"""Applies a study's plan while it runs. The analysis is done in another process, so that no vote waits for it."""

import logging
import threading
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from kolisten.evaluation.study.model import Study
from kolisten.evaluation.votes.records import Decision
from kolisten.storage.database import Database
from kolisten.worker import Worker

if TYPE_CHECKING:
    from kolisten.web.store import Store

SHORTEST_PAUSE_SECONDS = 0.5
_RETRY_SECONDS = 30
_REST = 2  # times as long as the last analysis took, so that deciding uses at most a third of one core

log = logging.getLogger("kolisten")


def start_deciding(study: Study, store: "Store", stop: threading.Event) -> None:
    """Looks again whenever the store has new records, until `stop` is set. A study with no plan costs nothing."""
    if study.settings.listeners or study.settings.stop_when:
        threading.Thread(target=_keep_deciding, args=(study, store, stop), name="deciding", daemon=True).start()


def decisions_due(study: Study, folder: Path) -> list[Decision]:
    """What the votes in a data folder call for now."""
    from kolisten.collected import collect_from
    from kolisten.evaluation.analysis.stopping import decide
    from kolisten.evaluation.votes.design import Declared
    from kolisten.evaluation.votes.importers.reading import tidy_votes
    from kolisten.evaluation.votes.selection import of_present_test

    with Database(folder) as database:
        collected = collect_from(database, study.id)
    votes = collected.votes
    table = tidy_votes(votes[of_present_test(votes, study)], Declared(language=study.settings.language))
    return decide(table, study, collected.decisions, datetime.now(UTC))


def _keep_deciding(study: Study, store: "Store", stop: threading.Event) -> None:
    worker, seen, pause = Worker(), -1, 0.0
    while not stop.wait(pause):
        seq, start, pause = store.seq, time.monotonic(), SHORTEST_PAUSE_SECONDS
        if seq == seen:
            continue
        try:
            _store(worker.submit(decisions_due, study, store.database.path.parent).result(), store)
        except Exception as error:  # whatever went wrong, listeners go on voting
            if not stop.is_set():
                log.error("The study's stopping rule could not be applied, and will be tried again: %r", error)
            pause = _RETRY_SECONDS
        else:
            # The first analysis also waited for the process to start.
            seen, pause = seq, max(pause, _REST * (time.monotonic() - start) if seen >= 0 else 0)
    worker.close()


def _store(decisions: list[Decision], store: "Store") -> None:
    if decisions:
        store.database.add(decisions)
        store.request_sync(urgent=True)
    for decision in decisions:
        what = f"{decision.system} is retired" if decision.system else "The study is closed"
        log.info("%s after %d listeners (%s).", what, decision.listeners, decision.reason.replace("_", " "))
