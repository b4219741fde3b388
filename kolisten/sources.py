"""Which vote repos hold a study's votes. Each must be read, so that part of the votes never passes for all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError
from kolisten.storage.database import Database
from kolisten.storage.destinations import (
    IF_DELETED,
    UNNAMED,
    Destinations,
    not_in_repo,
    read_destinations,
    sent_to_unknown_repo,
)

if TYPE_CHECKING:
    from kolisten.evaluation.study.model import Study
    from kolisten.storage.vote_repo import VoteRepo


@dataclass(frozen=True, slots=True)
class RepoToRead:
    name: str  # empty for the token's default repo
    is_known: bool = True  # so it is an error if it is missing
    sent: dict[str, list[str]] = field(default_factory=dict)  # keys that it must hold, where its name is a guess


def repo_to_write(environment: Environment, studies: Sequence["Study"]) -> str:
    """EVAL_DATASET_REPO, or else the repo that these studies last used. Empty for the token's default repo."""
    return environment.dataset_repo or next(filter(None, reversed(_known_repos(environment, studies))), "")


def repos_to_read(environment: Environment, studies: Sequence["Study"], local: Database | None) -> list[RepoToRead]:
    """For these studies, or with none, for all. Raises InputError if there is a repo that cannot be reached."""
    named, names = environment.dataset_repo, _known_repos(environment, studies)
    sent = sent_to_unknown_repo(local) if local else {}
    sent = {id: keys for id, keys in sent.items() if not studies or any(id in study.ids for study in studies)}
    if not environment.token and (names or named or sent):
        where = ", ".join(dict.fromkeys(filter(None, [*names, named]))) or "a vote repo"
        raise InputError(f"Votes are kept on the Hub, in {where}, and reading them needs HF_TOKEN.")
    if UNNAMED in names and not named:
        raise InputError("Some votes are in a repo whose name is not known here. Set EVAL_DATASET_REPO.")
    repos = [RepoToRead(name) for name in names if name not in (UNNAMED, named)]
    if named or sent or (environment.token and not repos):
        repos.append(RepoToRead(named, bool(named or sent), sent))
    return repos


def read_repo(
    wanted: RepoToRead, into: Database, environment: Environment, *, may_be_missing: bool
) -> "VoteRepo | None":
    """Only a repo that nothing names may be missing, and then there is none to give."""
    from kolisten.storage.hub import HubError, persistently
    from kolisten.storage.vote_repo import VoteRepo

    repo = VoteRepo(environment.token, wanted.name)
    try:
        exists = persistently(lambda: repo.pull(into, may_be_missing=may_be_missing and not wanted.is_known))
    except HubError as error:
        if error.cause != "missing":
            raise
        if wanted.name == environment.dataset_repo:
            raise InputError(str(error), "Name the repo that the app uses in EVAL_DATASET_REPO.") from None
        raise InputError(str(error), f"A new Space creates it at its first start. {IF_DELETED}") from None
    if elsewhere := not_in_repo(wanted.sent, into):
        raise InputError(
            f"The votes of {elsewhere[0]} were sent to the Hub, but not to {repo.name}. "
            "Name their repo in EVAL_DATASET_REPO."
        )
    return repo if exists else None


def _known_repos(environment: Environment, studies: Sequence["Study"]) -> list[str]:
    """Where the votes of these studies, or of any study, have been sent. The latest repo comes last."""
    wanted = {id for study in studies for id in study.ids}
    found = (each.items() for each in _destinations(environment, studies))
    names = [name for items in found for id, names in items if id in wanted or not wanted for name in names]
    return list(dict.fromkeys(reversed(names)))[::-1]


def _destinations(environment: Environment, studies: Sequence["Study"]) -> Iterator[Destinations]:
    """The data folder comes last, as it also knows where the studies were served since they were deployed."""
    if not studies and environment.study_is_on_hub():
        from kolisten.storage.study_repo import fetch_destinations

        yield from fetch_destinations(environment.study, environment.token)
    for place in filter(None, (environment.study, *environment.remembered_studies().values())):
        if not environment.study_is_on_hub(place):
            path = Path(place).expanduser()
            yield read_destinations(path.parent if path.is_file() else path)
    yield from (read_destinations(study.folder) for study in studies)
    yield read_destinations(environment.data_dir)
