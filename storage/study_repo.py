"""A study kept in a dataset repo, where listeners cannot read its answers."""

import re
from pathlib import Path

from evaluation.problems import InputError
from storage.hub import connect, explained

PREFIX = "hf://datasets/"


def fetch_study(address: str, token: str, data_dir: Path) -> Path:
    if not (match := re.fullmatch(rf"{PREFIX}([^/]+/[^/]+)/?", address)):
        raise InputError(f"{address}: a study on the Hub is written {PREFIX}owner/name.")
    api = connect(token)
    with explained(address, token):
        # Asked for first, because a download alone falls back on a stale copy when the Hub fails.
        commit = api.dataset_info(match[1]).sha
        folder = api.snapshot_download(
            match[1], repo_type="dataset", revision=commit, local_dir=data_dir / "studies" / match[1]
        )
    return Path(str(folder))
