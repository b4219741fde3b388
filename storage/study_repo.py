"""Studies kept in a dataset repo, where listeners cannot read their answers.

One study lies at the repo's root, and those of a programme in part-1/, part-2/ and so on. An upload is one commit, so a
reader gets the whole old study or the whole new one. The Hub limits the files in a folder and in a commit, and the
requests that fetch them, so the files of a large study travel in a few zip archives, the packs.
"""

import hashlib
import io
import logging
import re
import shutil
import zlib
from collections.abc import Iterator, Mapping
from multiprocessing.pool import ThreadPool
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from filelock import FileLock
from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, RepoFile

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.model import MANIFEST
from kolisten.storage.destinations import DESTINATIONS, Destinations, parse_destinations
from kolisten.storage.hub import HubError, connect, download, explained, has_content, list_files

PREFIX = "hf://datasets/"
MOST_LOOSE_FILES = 100  # as many as the Hub advises for one commit
PACK_BYTES = 2**26
_PACKS = "packs/"
# Format 1 took several commits. Until the last, this file named the commit that held a whole study.
_UNFINISHED = "upload-unfinished.txt"
_OF_THE_REPO = {".gitattributes", "README.md"}
_DOWNLOADS_AT_ONCE = 8

Files = Mapping[str, Path | bytes]  # by their path in the repo

log = logging.getLogger("kolisten")


class NotYetError(InputError):
    """The study cannot be fetched now, but may be soon."""

    def __init__(self, problem: str, retry_after: float = 0) -> None:
        super().__init__(problem)
        self.retry_after = retry_after


def part_folder(number: int, parts: int) -> str:
    return f"part-{number}/" if parts > 1 else ""


def is_manifest(path: str) -> bool:
    return bool(re.fullmatch(rf"(part-\d+/)?{re.escape(MANIFEST)}", path))


def is_study_repo(paths: set[str], expected: Files) -> bool:
    """Whether a repo with these files holds a study, or a part of the `expected` one, or nothing."""
    return any(map(is_manifest, paths)) or _UNFINISHED in paths or not paths - expected.keys() - _OF_THE_REPO


def upload_study(api: HfApi, repo: str, files: Files) -> str:
    """Sends only what differs. Gives a hash of all that the app reads of the study."""
    head = str(api.dataset_info(repo).sha)
    present = list_files(api, repo, "dataset", head)
    wanted, changes = set(_OF_THE_REPO), list[CommitOperationAdd | CommitOperationDelete]()
    for path, content in _as_uploaded(files):
        wanted.add(path)
        if not has_content(present.get(path), content):
            changes.append(addition := CommitOperationAdd(path, content))
            if path.startswith(_PACKS):
                api.preupload_lfs_files(repo, [addition], repo_type="dataset")  # which frees the pack's memory
    changes += [CommitOperationDelete(path) for path in sorted(present.keys() - wanted)]
    if changes:
        commit = api.create_commit(
            repo, changes, repo_type="dataset", commit_message="Upload study", parent_commit=head
        )
        present = list_files(api, repo, "dataset", commit.oid)
    read = sorted((path, file.blob_id) for path, file in present.items() if not path.endswith(DESTINATIONS))
    return hashlib.sha256(repr(read).encode()).hexdigest()


def _as_uploaded(files: Files) -> Iterator[tuple[str, Path | bytes]]:
    """Files that are given as bytes, such as the manifest, stay readable on the Hub."""
    packed = {path: file for path, file in files.items() if isinstance(file, Path) and len(files) > MOST_LOOSE_FILES}
    yield from ((path, file) for path, file in files.items() if path not in packed)
    for members in _groups(packed):
        with ZipFile(buffer := io.BytesIO(), "w") as pack:
            for path in members:
                pack.writestr(ZipInfo(path), packed[path].read_bytes())  # with no date, so equal files make equal packs
        content = buffer.getvalue()
        yield f"{_PACKS}{hashlib.sha256(content).hexdigest()[:24]}.zip", content


def _groups(files: Mapping[str, Path]) -> Iterator[list[str]]:
    """A file's own name and size decide whether a pack ends with it, so a new system leaves most packs as they are."""
    group, total = [], 0
    for path in sorted(files):
        group.append(path)
        total += (size := files[path].stat().st_size)
        if zlib.crc32(path.encode()) % PACK_BYTES < size or total > 2 * PACK_BYTES:
            yield group
            group, total = [], 0
    if group:
        yield group


def fetch_studies(address: str, token: str, copies: Path, *, may_be_stale: bool = True) -> list[Path]:
    """The folders of an up-to-date copy, in order. While the Hub is down, an earlier copy serves, with a warning."""
    repo, part = _parsed(address)
    folder = copies / repo
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock"), explained(address, token):
            _update(connect(token), repo, folder)
    except HubError as error:
        if error.cause in ("unreachable", "busy", "offline") and may_be_stale and _manifests(folder):
            log.warning("%s Using the copy in %s, which may be out of date.", error, folder)
        elif error.cause in ("unreachable", "busy"):
            raise NotYetError(str(error), error.retry_after) from None
        else:
            raise
    return [folder / part] if part else [(folder / path).parent for path in _manifests(folder)]


def fetch_destinations(address: str, token: str) -> list[Destinations]:
    """Where the votes of the studies at this address go. Nothing else is fetched."""
    api, (repo, _) = connect(token), _parsed(address)
    with explained(address, token):
        paths = [path for path in list_files(api, repo, "dataset", None) if Path(path).name == DESTINATIONS]
        return [parse_destinations(download(api, repo, path, None), f"{repo}/{path}") for path in paths]


def _parsed(address: str) -> tuple[str, str]:
    """The repo, and the folder of a programme's part if one is named."""
    if not (match := re.fullmatch(rf"{PREFIX}(\w[\w.-]*/\w[\w.-]*)(?:/(part-\d+))?/?", address)):
        raise InputError(f"{address}: a study on the Hub is written {PREFIX}owner/name.")
    return match[1], match[2] or ""


def _manifests(folder: Path) -> list[str]:
    found = [*folder.glob(MANIFEST), *folder.glob(f"part-*/{MANIFEST}")]
    return sorted((path.relative_to(folder).as_posix() for path in found), key=lambda path: (len(path), path))


def _update(api: HfApi, repo: str, folder: Path) -> None:
    commit = api.dataset_info(repo).sha
    files = list_files(api, repo, "dataset", commit)
    if _UNFINISHED in files:
        if not (commit := download(api, repo, _UNFINISHED, commit).decode().strip()):
            raise NotYetError(f"{repo}: its study is only partly uploaded. Deploy it again.")
        files = list_files(api, repo, "dataset", commit)
    if not (manifests := set(filter(is_manifest, files))):
        raise InputError(f"{repo} holds no {MANIFEST}. Put a study there with `kolisten deploy`.")
    changed = {path for path, file in files.items() if not _is_here(file, folder / path)}
    if not changed and manifests == set(_manifests(folder)):
        return
    # The earlier copy stays whole until all of the new one is here. Files from a try that failed are kept.
    draft = folder / ".draft"

    def fetch(path: str) -> None:
        if not has_content(files[path], draft / path):
            (draft / path).unlink(missing_ok=True)
            api.hf_hub_download(repo, path, repo_type="dataset", revision=commit, local_dir=draft)

    with ThreadPool(_DOWNLOADS_AT_ONCE) as pool:
        pool.map(fetch, changed | manifests, chunksize=1)
    gone = [path for path in folder.glob(f"{_PACKS}*.zip") if _PACKS + path.name not in files]
    for outdated in (*(folder / path for path in _manifests(folder)), *gone):
        outdated.unlink()
    for path in (*changed - manifests, *manifests):
        if _is_pack(path):
            with ZipFile(draft / path) as pack:
                pack.extractall(folder)
            (draft / path).write_bytes(b"")  # its name, which is its hash, stays as the sign that it was unpacked
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (draft / path).replace(folder / path)
    shutil.rmtree(draft)


def _is_pack(path: str) -> bool:
    return path.startswith(_PACKS) and path.endswith(".zip")


def _is_here(file: RepoFile, path: Path) -> bool:
    return path.exists() if _is_pack(file.path) else has_content(file, path)
