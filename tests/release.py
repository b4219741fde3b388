"""The source of the release that this one must stay compatible with, for tests and benchmarks."""

import io
import subprocess
import sys
import tarfile
import tempfile
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock

from tests.helpers import ROOT, clean_environment

RELEASE = "a3ef5ef"


@cache
def release_tree():
    """A folder with the release's files. A test is skipped in a copy of the project that lacks its history."""
    tree = Path(tempfile.gettempdir()) / f"kolisten-{RELEASE}"
    with FileLock(f"{tree}.lock"):
        if not (tree / ".whole").exists():
            archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
            if archive.returncode:
                pytest.skip(f"the commit {RELEASE} is not in this copy of the project")
            with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
                files.extractall(tree, filter="data")
            (tree / ".whole").touch()
    return tree


def run_release(*arguments, cwd, **variables):
    """Runs the release's Python with these arguments, as in run_release("-m", "kolisten", "report", cwd=folder)."""
    environment = clean_environment(**variables, PYTHONPATH=release_tree())
    command = [sys.executable, "-P", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
