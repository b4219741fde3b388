from contextlib import ExitStack

import huggingface_hub
import pytest

from kolisten.storage.database import Database
from tests.storage.sending import repo_for


@pytest.fixture
def open_database(tmp_path):
    with ExitStack() as stack:
        yield lambda name="data": stack.enter_context(Database(tmp_path / name))


@pytest.fixture
def online(kolisten, hub, monkeypatch):
    """The `kolisten` fixture with a token for the loopback Hub."""
    hub.serve_this_process(monkeypatch)
    monkeypatch.setattr("kolisten.storage.schedule.FIRST_RETRY_SECONDS", 0.001)
    return kolisten


@pytest.fixture
def repo(hub, monkeypatch):
    hub.serve_this_process(monkeypatch)
    yield repo_for("tones")
    huggingface_hub.close_session()
