"""Everything that has been collected, from the local database, the Hub, or both."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from evaluation.listening.records import Skip, Vote
from evaluation.problems import InputError
from kolisten.environment import Environment
from storage.database import FILE_NAME, AnyRecord, Database

Source = Literal["both", "local", "hub"]


@dataclass(frozen=True, slots=True)
class Collected:
    votes: list[Vote]
    skips: list[Skip]


@contextmanager
def merged(environment: Environment, source: Source = "both") -> Iterator[Database]:
    """A scratch database, so that reading changes nothing. It drops doubles and applies withdrawals."""
    if source == "hub" and not environment.token:
        raise InputError("Reading votes from the Hub needs HF_TOKEN. Set it, or use --source local.")
    with TemporaryDirectory() as folder, Database(Path(folder)) as database:
        if source != "hub" and (environment.data_dir / FILE_NAME).exists():
            with Database(environment.data_dir) as local:
                database.add_rows(local.rows())
        if source != "local" and environment.token:
            _add_hub(database, environment, may_be_missing=next(database.rows(), None) is not None)
        yield database


def _add_hub(database: Database, environment: Environment, *, may_be_missing: bool) -> None:
    from storage.hub import HubError
    from storage.vote_repo import VoteRepo

    try:
        VoteRepo(environment.token, environment.dataset_repo).pull(database, may_be_missing=may_be_missing)
    except HubError as error:
        # Local votes alone must never pass for all of them.
        raise InputError(str(error), "`kolisten export --source local` writes the local votes alone.") from None


def oldest_first(database: Database, kind: type[AnyRecord]) -> list[AnyRecord]:
    return sorted(database.all(kind), key=lambda record: (record.time, record.key))


def collect(environment: Environment, source: Source = "both") -> Collected:
    with merged(environment, source) as database:
        return Collected(oldest_first(database, Vote), oldest_first(database, Skip))
