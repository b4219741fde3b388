"""Moves records between a local database and a dataset repo, so that each ends up in both exactly once."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from http import HTTPStatus
from multiprocessing.pool import ThreadPool
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from huggingface_hub import CommitOperationAdd, CommitOperationDelete, DatasetCardData, RepoFile
from huggingface_hub.errors import RepositoryNotFoundError

from evaluation.listening.records import RECORD_CLASSES, Vote
from storage import shards
from storage.columns import features
from storage.database import Database, Row, Shard
from storage.hub import connect, explained

DEFAULT_NAME = "ko-tts-human-eval-votes"
MOST_RECORDS_A_COMMIT = 20_000
LARGEST_SHARD_BYTES = 200_000_000
_DOWNLOADS_AT_ONCE = 4
_CARD = "README.md"

log = logging.getLogger("kolisten")


@dataclass(frozen=True, slots=True)
class _Head:
    commit: str | None
    has_card: bool


def _card() -> bytes:
    # Without declared features, a column that is empty in the first shard breaks loading.
    data = DatasetCardData(
        language=["ko"],
        tags=["kolisten"],
        configs=[{"config_name": "default", "data_files": [{"split": "train", "path": "votes/*/*.jsonl"}]}],
        dataset_info={"features": features(Vote)},
    )
    text = Path(__file__).with_name("vote_repo_card.md").read_text(encoding="utf-8")
    return f"---\n{data.to_yaml()}\n---\n\n{text}".encode()


class VoteRepo:
    """A record counts as sent only once it has been read back, and a commit names the parent that was read.

    So after a lost reply, or another instance's commit, the next round finds what is there and sends only the rest.
    """

    def __init__(self, token: str, name: str = "") -> None:
        self.name = name
        self.public = False
        self._token = token
        self._api = connect(token)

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
        tree = self._api.list_repo_tree(self._id, repo_type="dataset", revision=info.sha, recursive=True)
        files = {file.path: file for file in tree if isinstance(file, RepoFile)}
        known = database.shards()
        new = [
            file
            for path, file in files.items()
            if shards.folder_of(path) in RECORD_CLASSES and (path not in known or known[path].blob != file.blob_id)
        ]
        # This pool's threads are daemons: a Hub that hangs cannot keep the process from ending.
        with ThreadPool(_DOWNLOADS_AT_ONCE) as pool:
            for start in range(0, len(new), _DOWNLOADS_AT_ONCE):
                for shard, rows in pool.map(partial(self._read, info.sha), new[start : start + _DOWNLOADS_AT_ONCE]):
                    database.add_shard(shard, rows)
                    if shard.problem:
                        log.warning("%s, %s: %s.", self._id, shard.path, shard.problem)
        database.forget_shards(known.keys() - files.keys())
        return _Head(info.sha, _CARD in files)

    def _read(self, commit: str | None, file: RepoFile) -> tuple[Shard, list[Row]]:
        rows: list[Row] = []
        if not file.path.endswith(".jsonl") or file.size > LARGEST_SHARD_BYTES:
            problem = "not a shard that kolisten wrote, so it was left out"
        else:
            with TemporaryDirectory() as cache:
                copy = self._api.hf_hub_download(
                    self._id, file.path, repo_type="dataset", revision=commit, cache_dir=cache
                )
                rows, problem = shards.unpack(file.path, Path(copy).read_bytes())
        return Shard(file.path, file.blob_id, file.size, problem), rows

    def _push(self, database: Database, head: _Head) -> bool:
        replaced = shards.to_replace(database.shards().values())
        rows = database.rows_to_upload(replaced, MOST_RECORDS_A_COMMIT)
        if not rows and not replaced:
            return False
        files = shards.pack(rows, datetime.now(UTC).date())
        if not head.has_card:
            files[_CARD] = _card()
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationAdd(path, content) for path, content in files.items()),
            *(CommitOperationDelete(path) for path in sorted(replaced - files.keys())),
        ]
        self._api.create_commit(
            self._id, operations, repo_type="dataset", commit_message="Store votes", parent_commit=head.commit
        )
        return True
