from contextlib import ExitStack

import huggingface_hub.constants
import pytest

from storage.database import Database
from storage.vote_repo import VoteRepo
from tests.loopback_hub import TOKEN


@pytest.fixture
def open_database(tmp_path):
    with ExitStack() as stack:
        yield lambda name="data": stack.enter_context(Database(tmp_path / name))


@pytest.fixture
def repo(hub, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", hub.url)
    template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_XET", True)
    yield VoteRepo(TOKEN)
    huggingface_hub.close_session()
