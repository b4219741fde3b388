"""Erases a listener from every place that keeps votes.

The withdrawal itself is a record that stays, so a run that is cut at any point finds the listener again and finishes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from kolisten.collected import WHERE_ELSE, Copy, Source, copies
from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.trials.response import Response
from kolisten.evaluation.votes.records import Withdrawal
from kolisten.storage.stored import FOLDERS, folders_of

PATIENCE_SECONDS = 60  # for a report that is reading the database


@dataclass(frozen=True, slots=True)
class Erasure:
    place: str
    votes: int
    traces: list[str]  # what could not be erased there


def withdraw_listener(listener: str, environment: Environment, source: Source = "both") -> Iterator[Erasure]:
    """Nothing is changed unless every place can be read."""
    with copies(environment, source) as found:
        if not any(copy.database.knows(listener) for copy in found):
            places = " or ".join(copy.place for copy in found) or f"{environment.data_dir}, which holds no votes"
            hints = [] if any(copy.repo for copy in found) else [WHERE_ELSE]
            raise InputError(f"No listener {listener} is in {places}. Nothing was changed.", *hints)
        studies = {study for copy in found for study in copy.database.studies_with(*FOLDERS, listener=listener)}
        for copy in found:
            # A running app may yet send the listener's records to a repo of their studies.
            if copy.database.knows(listener) or studies & copy.database.studies_with(*FOLDERS):
                yield _erase(listener, copy)


def _erase(listener: str, copy: Copy) -> Erasure:
    votes = copy.database.count(*folders_of(Response), listener=listener)
    if copy.repo:  # read again after the withdrawal, every file that names the listener is found, a doubled one too
        copy.database.forget_shards(copy.database.shards())
    copy.add(Withdrawal(listener=listener, time=datetime.now(UTC)))
    if copy.repo:
        copy.repo.erase_history()
        traces = copy.repo.traces_of(listener, copy.database)
    else:
        is_erased = copy.database.connections.erase_deleted(PATIENCE_SECONDS)
        traces = [] if is_erased else [f"{copy.place}-wal, which another program keeps reading"]
    return Erasure(copy.place, votes, traces)
