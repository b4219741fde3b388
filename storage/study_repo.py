"""A study kept in a dataset repo, where listeners cannot read its answers.

A large upload takes several commits. From the first to the last, the repo holds the file UNFINISHED, which names the
last commit that held a whole study. So a reader gets the whole old study or the whole new one.
"""

import logging
import re
import shutil
from collections.abc import Mapping
from multiprocessing.pool import ThreadPool
from pathlib import Path

from filelock import FileLock
from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi

from kolisten.evaluation.files.streams import batches
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.manifest_file import MANIFEST
from kolisten.storage.hub import HubError, connect, download, explained, has_content, list_files

PREFIX = "hf://datasets/"
UNFINISHED = "upload-unfinished.txt"
NOT_OF_THE_STUDY = {".gitattributes", "README.md", UNFINISHED}
FILES_A_COMMIT = 250  # as many as the Hub's own client sends
_DOWNLOADS_AT_ONCE = 8

Files = Mapping[str, Path | bytes]  # by their path in the repo

log = logging.getLogger("kolisten")


class NotYetError(InputError):
    """The study cannot be fetched now, but may be soon."""

    def __init__(self, problem: str, retry_after: float = 0) -> None:
        super().__init__(problem)
        self.retry_after = retry_after


def upload_study(api: HfApi, repo: str, files: Files) -> str:
    """Sends only what differs, so a run that was cut goes on where it ended. Gives the commit that holds the study."""
    head = str(api.dataset_info(repo).sha)
    present = list_files(api, repo, "dataset", head)
    # The order is for apps that do not know UNFINISHED: what the old study can do without comes first.
    changed = [path for path in files if not has_content(present.get(path), files[path])]
    changed.sort(key=lambda path: (path == MANIFEST, path in present))
    changes: list[CommitOperationAdd | CommitOperationDelete] = [
        *(CommitOperationAdd(path, files[path]) for path in changed),
        *(CommitOperationDelete(path) for path in sorted(present.keys() - files.keys() - NOT_OF_THE_STUDY)),
    ]
    if len(changes) > FILES_A_COMMIT and UNFINISHED not in present:
        changes.insert(0, CommitOperationAdd(UNFINISHED, f"{head if MANIFEST in present else ''}\n".encode()))
    if len(changes) > FILES_A_COMMIT or UNFINISHED in present:
        changes.append(CommitOperationDelete(UNFINISHED))
    for batch in batches(changes, FILES_A_COMMIT):
        commit = api.create_commit(repo, batch, repo_type="dataset", commit_message="Upload study", parent_commit=head)
        head = commit.oid
    return head


def fetch_study(address: str, token: str, data_dir: Path, *, may_be_stale: bool = True) -> Path:
    """The folder of an up-to-date copy. While the Hub is down, an earlier copy serves, with a warning."""
    if not (match := re.fullmatch(rf"{PREFIX}(\w[\w.-]*/\w[\w.-]*)/?", address)):
        raise InputError(f"{address}: a study on the Hub is written {PREFIX}owner/name.")
    folder = data_dir / "studies" / match[1]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock"), explained(address, token):
            _update(connect(token), match[1], folder)
    except HubError as error:
        if error.cause in ("unreachable", "busy", "offline") and may_be_stale and (folder / MANIFEST).exists():
            log.warning("%s Using the copy in %s, which may be out of date.", error, folder)
        elif error.cause in ("unreachable", "busy"):
            raise NotYetError(str(error), error.retry_after) from None
        else:
            raise
    return folder


def _update(api: HfApi, repo: str, folder: Path) -> None:
    commit = api.dataset_info(repo).sha
    files = list_files(api, repo, "dataset", commit)
    if UNFINISHED in files:
        if not (commit := download(api, repo, UNFINISHED, commit).decode().strip()):
            raise NotYetError(f"{repo}: its study is only partly uploaded. If `kolisten deploy` ended, run it again.")
        files = list_files(api, repo, "dataset", commit)
    if MANIFEST not in files:
        raise InputError(f"{repo} holds no {MANIFEST}. Put a study there with `kolisten deploy`.")
    changed = {path for path, file in files.items() if not has_content(file, folder / path)}
    if not changed:
        return
    # The earlier copy stays whole until all of the new one is here. Files from a try that failed are kept.
    draft = folder / ".draft"

    def fetch(path: str) -> None:
        if not has_content(files[path], draft / path):
            (draft / path).unlink(missing_ok=True)
            api.hf_hub_download(repo, path, repo_type="dataset", revision=commit, local_dir=draft)

    with ThreadPool(_DOWNLOADS_AT_ONCE) as pool:
        pool.map(fetch, changed | {MANIFEST}, chunksize=1)
    (folder / MANIFEST).unlink(missing_ok=True)
    for path in (*changed - {MANIFEST}, MANIFEST):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (draft / path).replace(folder / path)
    shutil.rmtree(draft)
