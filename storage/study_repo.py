"""A study kept in a dataset repo, where listeners cannot read its answers."""

import logging
import re
from pathlib import Path

from evaluation.problems import InputError
from storage.hub import HubError, connect, explained

PREFIX = "hf://datasets/"

log = logging.getLogger("kolisten")


def fetch_study(address: str, token: str, data_dir: Path) -> Path:
    if not (match := re.fullmatch(rf"{PREFIX}([^/]+/[^/]+)/?", address)):
        raise InputError(f"{address}: a study on the Hub is written {PREFIX}owner/name.")
    api, folder = connect(token), data_dir / "studies" / match[1]
    try:
        with explained(address, token):
            # Asked for first, because a download alone falls back on a stale copy without a word.
            commit = api.dataset_info(match[1]).sha
    except HubError as error:
        if error.cause not in ("unreachable", "busy") or not (folder / "manifest.json").exists():
            raise
        log.warning("%s Using the copy in %s, which may be out of date.", error, folder)
        return folder
    with explained(address, token):
        api.snapshot_download(match[1], repo_type="dataset", revision=commit, local_dir=folder)
    return folder
