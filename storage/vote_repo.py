"""Moves records between a local database and a dataset repo, so that each ends up in both exactly once."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from http import HTTPStatus
from multiprocessing.pool import ThreadPool

from filelock import FileLock
from huggingface_hub import CommitOperationAdd, CommitOperationDelete, RepoFile
from huggingface_hub.errors import RepositoryNotFoundError

from kolisten.evaluation.files.streams import batches
from kolisten.evaluation.votes.records import RECORD_CLASSES
from kolisten.storage import shards
from kolisten.storage.cards import CARD, vote_repo_card
from kolisten.storage.database import NO_STUDY, Database, Row, Shard
from kolisten.storage.hub import HubError, connect, download, explained, has_content, list_files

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

    def __init__(self, token: str, name: str = "", *, studies: Collection[str] | None = None, language: str = ""):
        """It is sent the records of `studies` and of studies that it already holds, or with None, of every study."""
        self.name = name
        self.public = False
        self.unknown_folders: set[str] = set()  # of records that a newer kolisten wrote
        self._token, self._studies, self._language = token, studies, language
        self._api = connect(token)
        self._card = b""

    def studies_to_send(self, database: Database) -> set[str]:
        """A data folder may also hold another project's votes, which must not reach this repo."""
        own = {each.study for each in database.unsent()} if self._studies is None else self._studies
        return {NO_STUDY, *own, *database.studies_on_hub()}

    @cached_property
    def _id(self) -> str:
        if "/" not in self.name:
            self.name = f"{self._api.whoami()['name']}/{self.name or DEFAULT_NAME}"
        return self.name

    def pull(self, database: Database, *, may_be_missing: bool = False) -> None:
        with self._turn(database):
            if not may_be_missing or self._exists():
                self._pull(database)

    def exchange(self, database: Database) -> bool:
        """Reads what is new, creating the repo if need be, and makes at most one commit. True if it made one."""
        with self._turn(database):
            if not self._exists():
                self._api.create_repo(self._id, repo_type="dataset", private=True, exist_ok=True)
            committed = self._push(database, self._pull(database))
            if committed:
                self._pull(database)
            return committed

    def send_all(self, database: Database) -> None:
        """For a command that must not end before the Hub has its change. A running app may commit in between."""
        for tries_left in reversed(range(_MOST_COMMITS)):
            try:
                if not self.exchange(database):
                    return
            except HubError as error:
                if error.cause != "conflict" or not tries_left:
                    raise

    @contextmanager
    def _turn(self, database: Database) -> Iterator[None]:
        # Two processes may share a database: a server, and a withdrawal from the command line.
        with FileLock(database.path.with_suffix(".lock")), explained(self.name or "The vote repo", self._token):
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
        if info.private is False and not self.public:
            log.warning("%s is public, so listeners can read the study's answers in it.", self._id)
        self.public = info.private is False
        files = list_files(self._api, self._id, "dataset", info.sha)
        self.unknown_folders = {
            shards.folder_of(path) for path in files if shards.is_shard(path)
        } - RECORD_CLASSES.keys()
        known = database.shards()
        new = [
            file
            for path, file in files.items()
            if shards.folder_of(path) in RECORD_CLASSES and (path not in known or known[path].blob != file.blob_id)
        ]
        # This pool's threads are daemons: a Hub that hangs cannot keep the process from ending.
        with ThreadPool(_DOWNLOADS_AT_ONCE) as pool:
            for batch in batches(new, _DOWNLOADS_AT_ONCE):
                for shard, rows in pool.map(partial(self._read, info.sha), batch):
                    database.add_shard(shard, rows)
                    if shard.problem:
                        log.warning("%s, %s: %s.", self._id, shard.path, shard.problem)
        database.forget_shards(known.keys() - files.keys())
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
        rows = database.rows_to_upload(replaced, self.studies_to_send(database), MOST_RECORDS_A_COMMIT)
        if not rows and not replaced:
            return False
        files = shards.pack(rows, datetime.now(UTC).date())
        folders = {shards.folder_of(path) for path in (*head.files.keys() - replaced, *files) if shards.is_shard(path)}
        present = self._present_card(head)
        self._card = vote_repo_card(present, folders & RECORD_CLASSES.keys(), self._language)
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
