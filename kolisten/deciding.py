"""Applies the studies' plans while they run. The analysis is done in another process, so that no vote waits for it."""

import logging
import threading
import time
from collections.abc import Sequence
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


def start_deciding(store: "Store", stop: threading.Event) -> threading.Thread | None:
    """Looks again whenever the store has new records, until `stop` is set. Studies with no plan cost nothing."""
    studies = store.sittings.programme.studies
    if not (planned := [study for study in studies if study.settings.listeners or study.settings.stop_when]):
        return None
    thread = threading.Thread(target=_keep_deciding, args=(planned, store, stop), name="deciding", daemon=True)
    thread.start()
    return thread


def decisions_due(studies: Sequence[Study], folder: Path) -> list[Decision]:
    """What the votes in a data folder call for now."""
    from kolisten.collected import collect_from
    from kolisten.evaluation.analysis.stopping import decide
    from kolisten.evaluation.votes.importers.reading import tidy_votes

    with Database(folder) as database:
        table = tidy_votes(collect_from(database).votes)
    return [decision for study in studies for decision in decide(table, study, datetime.now(UTC))]


def _keep_deciding(studies: Sequence[Study], store: "Store", stop: threading.Event) -> None:
    worker, seen, pause = Worker(), None, 0.0
    while not stop.wait(pause):
        start, pause = time.monotonic(), SHORTEST_PAUSE_SECONDS
        if (now := (store.seq, _full_studies(store))) == seen or store.missing_votes:
            continue
        try:
            decisions = worker.submit(decisions_due, studies, store.database.path.parent).result()
            if not stop.is_set():  # a stopping server may have closed its database
                store_decisions(decisions, store)
        except Exception as error:  # whatever went wrong, listeners go on voting
            if not stop.is_set():
                log.error("The study's stopping rule could not be applied, and will be tried again: %r", error)
            pause = _RETRY_SECONDS
        else:
            # The first analysis also waited for the process to start.
            seen, pause = now, max(pause, _REST * (time.monotonic() - start) if seen else 0)
    worker.close()


def _full_studies(store: "Store") -> set[str]:
    """Those that have their listeners for good. Someone who is still answering may yet be screened out."""
    return {dealer.study.id for dealer in store.dealers if dealer.closure == "listeners" and not dealer.is_busy}


def store_decisions(due: list[Decision], store: "Store") -> None:
    if decisions := [each for each in due if each.reason != "size_reached" or each.study in _full_studies(store)]:
        store.database.add(decisions)
        store.request_sync(urgent=True)
    for decision in decisions:
        what = f"{decision.system} is retired" if decision.system else "The study is closed"
        reason = decision.reason.replace("_", " ")
        log.info("%s after %d listeners (%s, in %s).", what, decision.listeners, reason, decision.study)
