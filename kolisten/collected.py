"""Everything that has been collected, from the local database, the Hub, or both."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal

from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.votes.records import Completion, Decision, Enrolment, Skip, StudyVersion
from kolisten.storage.database import FILE_NAME, AnyRecord, Database

if TYPE_CHECKING:
    import pandas as pd

    from kolisten.storage.vote_repo import VoteRepo

Source = Literal["both", "local", "hub"]


@dataclass(frozen=True, slots=True)
class Collected:
    """The lists are oldest first."""

    votes: "pd.DataFrame"  # of every kind of test, with the columns of an export
    skips: list[Skip]
    enrolments: list[Enrolment]
    completions: list[Completion]
    decisions: list[Decision]
    manifests: list[StudyVersion]


def collect(environment: Environment, source: Source = "both") -> Collected:
    with merged(environment, source) as database:
        return collect_from(database)


def collect_from(database: Database, study: str | None = None) -> Collected:
    """The records of one study, or of all. Voting may go on meanwhile."""
    from kolisten.storage.frames import frame_of
    from kolisten.storage.votes import noted, vote_rows

    def listed(kind: type[AnyRecord]) -> list[AnyRecord]:
        return [record for record in database.oldest_first(kind) if study in (None, getattr(record, "study", None))]

    with database.snapshot():
        votes = frame_of(row for row in vote_rows(database, noted(database)) if study in (None, row["study"]))
        return Collected(
            votes, listed(Skip), listed(Enrolment), listed(Completion), listed(Decision), listed(StudyVersion)
        )


@contextmanager
def merged(environment: Environment, source: Source = "both") -> Iterator[Database]:
    """A database to read, without doubles and with withdrawals applied. The Hub's records go into a scratch copy."""
    if source == "hub" and not environment.token:
        raise InputError("Reading votes from the Hub needs HF_TOKEN. Set it, or use --source local.")
    reads_local = source != "hub" and (environment.data_dir / FILE_NAME).exists()
    reads_hub = source != "local" and environment.token
    if reads_local and not reads_hub:
        with Database(environment.data_dir) as local, local.snapshot():
            yield local
        return
    with TemporaryDirectory() as folder, Database(Path(folder)) as scratch:
        if reads_local:
            with Database(environment.data_dir) as local:
                local.copy_to(scratch)
        if reads_hub:
            _add_hub(scratch, environment, may_be_missing=next(scratch.rows(), None) is not None)
        yield scratch


@contextmanager
def amending(environment: Environment) -> Iterator[tuple[Database, "VoteRepo | None"]]:
    """The local database with the Hub's records in it, for a command that adds one and then calls `repo.send_all`."""
    from kolisten.storage.vote_repo import VoteRepo

    repo = VoteRepo(environment.token, environment.dataset_repo, studies=()) if environment.token else None
    with Database(environment.data_dir) as database:
        if repo:
            repo.pull(database, may_be_missing=True)
        yield database, repo


def _add_hub(database: Database, environment: Environment, *, may_be_missing: bool) -> None:
    from kolisten.storage.hub import HubError
    from kolisten.storage.vote_repo import VoteRepo

    try:
        VoteRepo(environment.token, environment.dataset_repo).pull(database, may_be_missing=may_be_missing)
    except HubError as error:
        # Local votes alone must never pass for all of them.
        raise InputError(str(error), "`kolisten export --source local` writes the local votes alone.") from None


def oldest_first(database: Database, kind: type[AnyRecord]) -> list[AnyRecord]:
    return list(database.oldest_first(kind))
