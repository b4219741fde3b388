"""Moves records between a local database and a dataset repo, so that each ends up in both exactly once."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from http import HTTPStatus
from multiprocessing.pool import ThreadPool

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, RepoFile
from huggingface_hub.errors import RepositoryNotFoundError

from kolisten.evaluation.files.streams import batches
from kolisten.evaluation.study.model import Study
from kolisten.storage import shards
from kolisten.storage.cards import CARD, vote_repo_card
from kolisten.storage.database import NO_STUDY, Database, Row, Shard
from kolisten.storage.destinations import UNNAMED, not_in_repo, remember_destination, sent_to_unknown_repo
from kolisten.storage.hub import (
    UPLOAD_TIMEOUT_SECONDS,
    HubError,
    connect,
    download,
    explained,
    has_content,
    list_files,
    persistently,
)
from kolisten.storage.public_repo import doubtful_groups, fit_for_public, refuse_public
from kolisten.storage.stored import FOLDERS

DEFAULT_NAME = "ko-tts-human-eval-votes"
MOST_RECORDS_A_COMMIT = 20_000
LARGEST_SHARD_BYTES = 200_000_000
_DOWNLOADS_AT_ONCE = 4
_MOST_COMMITS = 20

log = logging.getLogger("kolisten")


@dataclass(frozen=True, slots=True)
class _Head:
    commit: str | None
    files: dict[str, RepoFile]


class VoteRepo:
    """A record counts as sent only once it has been read back, and a commit names the parent that was read.

    So after a lost reply, or another instance's commit, the next round finds what is there and sends only the rest.
    """

    def __init__(self, token: str, name: str = "", studies: Sequence[Study] = ()) -> None:
        """It is sent the records of `studies`, and of the studies that it already holds."""
        self.name = name
        self.public = False
        self.is_read = False  # whether it has been read whole at least once
        self.unknown_folders: set[str] = set()  # of records that a newer kolisten wrote
        self._token, self._studies = token, studies
        self.own_studies = {NO_STUDY, *(id for study in studies for id in study.ids)}
        self._api = connect(token)
        self._card = b""

    def studies_to_send(self, database: Database) -> set[str]:
        """A data folder may also hold another project's votes, which must not reach this repo."""
        return self.own_studies | database.studies_on_hub()

    @cached_property
    def _id(self) -> str:
        if "/" not in self.name:
            self.name = f"{self._api.whoami()['name']}/{self.name or DEFAULT_NAME}"
        return self.name

    def pull(self, database: Database, *, may_be_missing: bool = False) -> bool:
        """True if the repo exists."""
        with self._turn(database):
            if exists := not may_be_missing or self._exists():
                self._pull(database)
            return exists

    def exchange(self, database: Database) -> bool:
        """A server's round: reads what is new, creating the repo if need be, and makes at most one commit.

        True if it made one.
        """
        with self._turn(database):
            if not self._exists():
                self._api.create_repo(self._id, repo_type="dataset", private=True, exist_ok=True)
            sent, folder = sent_to_unknown_repo(database), database.path.parent
            head = self._pull(database)
            remember_destination(folder, not_in_repo(sent, database), UNNAMED)
            if self.public:
                refuse_public(self._id, self._studies)
            remember_destination(folder, self.studies_to_send(database) - {NO_STUDY}, self._id)
            committed = self._push(database, head)
            if committed:
                self._pull(database)
            return committed

    def send_all(self, database: Database) -> None:
        """For a command that must not end before the Hub has its change. A running app may commit in between."""

        def send() -> bool:
            with self._turn(database):
                return self._push(database, self._pull(database))

        for _ in range(_MOST_COMMITS):
            if not persistently(send):
                return
        raise HubError(self._id, "refused", "it does not keep what is sent")

    def erase_history(self) -> None:
        """The Hub squashes its newest commit, so what others have sent stays, and their next commit reads first."""

        def squash() -> None:
            with explained(self._id, self._token, UPLOAD_TIMEOUT_SECONDS):
                self._api.super_squash_history(self._id, repo_type="dataset", commit_message="Erase the history")

        persistently(squash)

    def traces_of(self, listener: str, database: Database) -> list[str]:
        """The places that may hold a listener's records, and that kolisten must not rewrite."""
        with self._turn(database):
            damaged = [shard for shard in database.shards().values() if shard.problem]
            naming = [
                f"the damaged file {shard.path}"
                for shard in damaged
                if shard.size > LARGEST_SHARD_BYTES
                or listener.encode() in download(self._api, self._id, shard.path, None)
            ]
            refs = self._api.list_repo_refs(self._id, repo_type="dataset", include_pull_requests=True)
        return [
            *naming,
            *(f"the folder {name}, which only a newer kolisten reads" for name in sorted(self.unknown_folders)),
            *(f"the branch {branch.name}" for branch in refs.branches if branch.name != "main"),
            *(f"the tag {tag.name}" for tag in refs.tags),
            *(f"the pull request {request.ref}" for request in refs.pull_requests or ()),
        ]

    @contextmanager
    def _turn(self, database: Database) -> Iterator[None]:
        with database.connections.turn(), explained(self.name or "The vote repo", self._token):
            yield

    def _exists(self) -> bool:
        try:
            self._api.dataset_info(self._id)
        except RepositoryNotFoundError as error:
            # The client calls a refused token a missing repo too.
            if error.response.status_code == HTTPStatus.NOT_FOUND:
                return False
            raise
        return True

    def _pull(self, database: Database) -> _Head:
        info = self._api.dataset_info(self._id)
        self.public = info.private is False
        files = list_files(self._api, self._id, "dataset", info.sha)
        self.unknown_folders = {shards.folder_of(path) for path in files if shards.is_shard(path)} - set(FOLDERS)
        known = database.shards()
        new = [
            file
            for path, file in files.items()
            if shards.folder_of(path) in FOLDERS and (path not in known or known[path].blob != file.blob_id)
        ]
        # This pool's threads are daemons: a Hub that hangs cannot keep the process from ending.
        with ThreadPool(_DOWNLOADS_AT_ONCE) as pool:
            for batch in batches(new, _DOWNLOADS_AT_ONCE):
                for shard, rows in pool.map(partial(self._read, info.sha), batch):
                    database.add_shard(shard, rows)
                    if shard.problem:
                        log.warning("%s, %s: %s.", self._id, shard.path, shard.problem)
        database.forget_shards(known.keys() - files.keys())
        self.is_read = True
        return _Head(info.sha, files)

    def _read(self, commit: str | None, file: RepoFile) -> tuple[Shard, list[Row]]:
        rows: list[Row] = []
        if not file.path.endswith(".jsonl") or file.size > LARGEST_SHARD_BYTES:
            problem = "not a shard that kolisten wrote, so it was left out"
        else:
            rows, problem = shards.unpack(file.path, download(self._api, self._id, file.path, commit))
        return Shard(file.path, file.blob_id, file.size, problem), rows

    def _push(self, database: Database, head: _Head) -> bool:
        replaced = shards.to_replace(database.shards().values())
        studies = self.studies_to_send(database)
        groups = doubtful_groups(database, studies) if self.public else {}
        if not all(database.on_hub(groups).values()):  # a group has grown, and its first members were sent unmarked
            replaced |= database.sound_shards_with(groups)
        rows = database.rows_to_upload(replaced, studies, MOST_RECORDS_A_COMMIT)
        if not rows and not replaced:
            return False
        if self.public:
            rows = fit_for_public(self._id, rows, database, groups)
        files = shards.pack(rows, datetime.now(UTC).date())
        folders = {shards.folder_of(path) for path in (*head.files.keys() - replaced, *files) if shards.is_shard(path)}
        present, language = self._present_card(head), self._studies[0].settings.language if self._studies else ""
        self._card = vote_repo_card(present, folders & set(FOLDERS), language)
        if self._card != present:
            files[CARD] = self._card
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationAdd(path, content) for path, content in files.items()),
            *(CommitOperationDelete(path) for path in sorted(replaced - files.keys())),
        ]
        self._api.create_commit(
            self._id, operations, repo_type="dataset", commit_message="Store votes", parent_commit=head.commit
        )
        return True

    def _present_card(self, head: _Head) -> bytes | None:
        if CARD not in head.files:
            return None
        return (
            self._card
            if has_content(head.files[CARD], self._card)
            else download(self._api, self._id, CARD, head.commit)
        )
