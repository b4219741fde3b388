"""Everything that has been collected, from the local database, the Hub, or both."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from kolisten.environment import Environment
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.record import Record
from kolisten.evaluation.votes.records import Skip, StudyVersion
from kolisten.sources import RepoToRead, read_repo, repos_to_read
from kolisten.storage.database import FILE_NAME, Database

if TYPE_CHECKING:
    import pandas as pd

    from kolisten.evaluation.study.model import Study
    from kolisten.storage.vote_repo import VoteRepo

Source = Literal["both", "local", "hub"]

WHERE_ELSE = "Set EVAL_DATA_DIR, or HF_TOKEN and EVAL_DATASET_REPO, to what the app runs with."


@dataclass(frozen=True, slots=True)
class Collected:
    """The lists are oldest first."""

    votes: "pd.DataFrame"  # of every kind of test, with the columns of an export
    skips: list[Skip]
    manifests: list[StudyVersion]


class Copy(NamedTuple):
    """The records of one place: the data folder, or a vote repo, whose records are in a scratch database."""

    database: Database
    repo: "VoteRepo | None"

    @property
    def place(self) -> str:
        return self.repo.name if self.repo else str(self.database.path)

    def add(self, record: Record) -> None:
        """Returns once the place itself has it."""
        self.database.add([record])
        if self.repo:
            self.repo.send_all(self.database)


def collect(environment: Environment, source: Source = "both", studies: Sequence["Study"] = ()) -> Collected:
    """`studies` only say where to look: the result holds the votes of every study that is kept there."""
    with merged(environment, source, studies) as database:
        return collect_from(database)


def collect_from(database: Database) -> Collected:
    """Voting may go on meanwhile."""
    from kolisten.storage.votes import frame_of, noted, vote_rows

    with database.snapshot():
        votes = frame_of(vote_rows(database, noted(database)))
        return Collected(votes, list(database.oldest_first(Skip)), list(database.oldest_first(StudyVersion)))


@contextmanager
def merged(environment: Environment, source: Source = "both", studies: Sequence["Study"] = ()) -> Iterator[Database]:
    """A database to read, without doubles and with withdrawals applied. Part of the votes never passes for all."""
    with _local(environment) as local:
        repos = _repos(environment, source, studies, local)
        if local and not repos:
            with local.snapshot():
                yield local
            return
        with Database() as scratch:
            if local and source != "hub":
                local.copy_to(scratch)
            with _offering_local():
                for wanted in repos:
                    if repo := read_repo(wanted, scratch, environment, may_be_missing=not scratch.is_empty()):
                        _require_whole(repo, scratch)
            yield scratch


@contextmanager
def copies(environment: Environment, source: Source = "both", studies: Sequence["Study"] = ()) -> Iterator[list[Copy]]:
    """Each place by itself, the data folder last, for a command that adds a record. It creates no place."""
    with _local(environment) as local, ExitStack() as stack:
        found = []
        for wanted in _repos(environment, source, studies, local):
            scratch = stack.enter_context(Database())
            with _offering_local():
                if repo := read_repo(wanted, scratch, environment, may_be_missing=True):
                    found.append(Copy(scratch, repo))
        yield [*found, Copy(local, None)] if local else found


def _local(environment: Environment) -> AbstractContextManager[Database | None]:
    return Database(environment.data_dir) if (environment.data_dir / FILE_NAME).exists() else nullcontext()


def _repos(
    environment: Environment, source: Source, studies: Sequence["Study"], local: Database | None
) -> list[RepoToRead]:
    if source == "hub" and not environment.token:
        raise InputError("Reading the votes on the Hub needs HF_TOKEN.")
    with _offering_local():
        return [] if source == "local" else repos_to_read(environment, studies, local)


def _require_whole(repo: "VoteRepo", pulled: Database) -> None:
    if unread := [shard for shard in pulled.shards().values() if shard.problem and shard.path.endswith(".jsonl")]:
        raise InputError(
            f"{repo.name} has records that cannot be read, in {some_of([shard.path for shard in unread])}. If a newer "
            "kolisten wrote them, upgrade. Otherwise, restore them from the repo's history, or delete those lines."
        )


@contextmanager
def _offering_local() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(*error.problems, "To use only the votes on this computer, give `source='local'`.") from None
