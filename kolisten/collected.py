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
from storage.database import FILE_NAME, Database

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
            _add_hub(database, environment, may_be_missing=source == "both")
        yield database


def _add_hub(database: Database, environment: Environment, *, may_be_missing: bool) -> None:
    from storage.hub import HubError
    from storage.vote_repo import VoteRepo

    try:
        VoteRepo(environment.token, environment.dataset_repo).pull(database)
    except HubError as error:
        # Local votes alone must never pass for all of them, unless the repo has yet to be made.
        if not (error.cause == "missing" and may_be_missing and next(database.rows(), None)):
            raise InputError(str(error), "`kolisten export --source local` writes the local votes alone.") from None


def oldest_first(database: Database) -> Collected:
    return Collected(
        sorted(database.all(Vote), key=lambda vote: (vote.time, vote.vote_id)),
        sorted(database.all(Skip), key=lambda skip: (skip.time, skip.skip_id)),
    )


def collect(environment: Environment, source: Source = "both") -> Collected:
    with merged(environment, source) as database:
        return oldest_first(database)
