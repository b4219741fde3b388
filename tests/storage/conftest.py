from contextlib import ExitStack

import huggingface_hub
import pytest

from kolisten.storage.database import Database
from kolisten.storage.vote_repo import VoteRepo
from tests.loopback_hub import TOKEN


@pytest.fixture
def open_database(tmp_path):
    with ExitStack() as stack:
        yield lambda name="data": stack.enter_context(Database(tmp_path / name))


@pytest.fixture
def online(kolisten, hub, monkeypatch):
    """The `kolisten` fixture with a token for the loopback Hub."""
    hub.serve_this_process(monkeypatch)
    return kolisten


@pytest.fixture
def repo(hub, monkeypatch):
    hub.serve_this_process(monkeypatch)
    yield VoteRepo(TOKEN)
    huggingface_hub.close_session()
