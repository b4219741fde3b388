"""Other programs that the tests need. One that is missing skips a test, and fails it in CI."""

import os
import shutil

import pytest


def program(*names):
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"{names[0]} is not on PATH")
    return path
