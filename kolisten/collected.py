"""Everything that has been collected, from the local database, the Hub, or both."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.votes.records import Completion, Decision, Enrolment, Record, Skip, StudyVersion
from kolisten.storage.database import FILE_NAME, AnyRecord, Database
from kolisten.storage.destinations import DESTINATIONS, UNNAMED, not_in_repo, read_destinations, sent_to_unknown_repo

if TYPE_CHECKING:
    import pandas as pd

    from kolisten.evaluation.study.model import Study
    from kolisten.storage.vote_repo import VoteRepo

Source = Literal["both", "local", "hub"]

_LOCAL_ALONE = "To use only the votes on this computer, give `source='local'`."


@dataclass(frozen=True, slots=True)
class Collected:
    """The lists are oldest first."""

    votes: "pd.DataFrame"  # of every kind of test, with the columns of an export
    skips: list[Skip]
    enrolments: list[Enrolment]
    completions: list[Completion]
    decisions: list[Decision]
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
def merged(environment: Environment, source: Source = "both", studies: Sequence["Study"] = ()) -> Iterator[Database]:
    """A database to read, without doubles and with withdrawals applied. Part of the votes never passes for all."""
    with _local(environment) as local:
        repos = _repos_to_read(environment, source, studies, local)
        if local and not repos:
            with local.snapshot():
                yield local
            return
        with Database() as scratch:
            if local and source != "hub":
                local.copy_to(scratch)
            for wanted in repos:
                _pull(wanted, scratch, environment, may_be_missing=next(scratch.rows(), None) is not None)
            yield scratch


@contextmanager
def copies(environment: Environment, source: Source = "both", studies: Sequence["Study"] = ()) -> Iterator[list[Copy]]:
    """Each place by itself, the data folder last, for a command that adds a record. It creates no place."""
    with _local(environment) as local, ExitStack() as stack:
        found = []
        for wanted in _repos_to_read(environment, source, studies, local):
            scratch = stack.enter_context(Database())
            if repo := _pull(wanted, scratch, environment, may_be_missing=True):
                found.append(Copy(scratch, repo))
        yield [*found, Copy(local, None)] if local else found


def _known_repos(environment: Environment, studies: Sequence["Study"]) -> list[str]:
    """Where the votes of these studies, or of any study, have been sent. The latest repo comes last."""
    places = filter(None, (environment.study, *environment.remembered_studies().values()))
    folders = [Path(place).expanduser() for place in places if not environment.study_is_on_hub(place)]
    wanted = {id for study in studies for id in study.ids}
    names = (
        name
        for folder in (environment.data_dir, *folders, *(study.folder for study in studies))
        for id, names in read_destinations(folder).items()
        if id in wanted or not wanted
        for name in names
    )
    return list(dict.fromkeys(names))


def repo_to_write(environment: Environment, studies: Sequence["Study"]) -> str:
    """EVAL_DATASET_REPO, or else the repo that these studies last used. Empty for the token's default repo."""
    return environment.dataset_repo or next(filter(None, reversed(_known_repos(environment, studies))), "")


def _local(environment: Environment) -> AbstractContextManager[Database | None]:
    return Database(environment.data_dir) if (environment.data_dir / FILE_NAME).exists() else nullcontext()


class _Wanted(NamedTuple):
    """A vote repo that must be read. The empty name is the token's default repo."""

    name: str
    is_known: bool  # so it is an error if it is missing
    sent: dict[str, list[str]]  # what it should hold, since the data folder does not name the repo that has it


def _repos_to_read(
    environment: Environment, source: Source, studies: Sequence["Study"], local: Database | None
) -> list[_Wanted]:
    if source == "local":
        return []
    named, names = environment.dataset_repo, _known_repos(environment, studies)
    sent = sent_to_unknown_repo(local) if local else {}
    sent = {id: keys for id, keys in sent.items() if not studies or any(id in study.ids for study in studies)}
    if not environment.token and (names or named or sent or source == "hub"):
        where = ", ".join(dict.fromkeys(filter(None, [*names, named]))) or "a vote repo"
        raise InputError(f"Votes are kept on the Hub, in {where}, and reading them needs HF_TOKEN.", _LOCAL_ALONE)
    if UNNAMED in names and not named:
        raise InputError("Some votes are in a repo whose name is not known here. Set EVAL_DATASET_REPO.", _LOCAL_ALONE)
    repos = [_Wanted(name, True, {}) for name in names if name not in (UNNAMED, named)]
    if named or sent or (environment.token and not repos):
        repos.append(_Wanted(named, bool(named or sent), sent))
    return repos


def _pull(wanted: _Wanted, into: Database, environment: Environment, *, may_be_missing: bool) -> "VoteRepo | None":
    from kolisten.storage.hub import HubError
    from kolisten.storage.vote_repo import VoteRepo

    repo = VoteRepo(environment.token, wanted.name)
    try:
        exists = repo.pull(into, may_be_missing=may_be_missing and not wanted.is_known)
    except HubError as error:
        if wanted.name == environment.dataset_repo:
            advice = "Name the repo that the app uses in EVAL_DATASET_REPO."
        else:
            advice = f"If it was deleted, take it out of {DESTINATIONS} in the data folder and the study's folder."
        raise InputError(str(error), *[advice] * (error.cause == "missing"), _LOCAL_ALONE) from None
    if elsewhere := not_in_repo(wanted.sent, into):
        raise InputError(
            f"The votes of {elsewhere[0]} were sent to the Hub, but not to {repo.name}. "
            "Name their repo in EVAL_DATASET_REPO.",
            _LOCAL_ALONE,
        )
    return repo if exists else None
