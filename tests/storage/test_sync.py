import sqlite3
import time

import pytest

from kolisten.storage.sync import Sync
from tests.helpers import make_vote
from tests.loopback_hub import Reply
from tests.running import hurried, wait_until


@pytest.fixture
def database(open_database):
    return open_database()


@pytest.fixture
def sync(repo, database, monkeypatch):
    for name, value in hurried(0.05).items():
        monkeypatch.setattr(name, value)
    (sync := Sync(database, repo)).start(30)
    yield sync
    sync.stop(30)


@pytest.mark.parametrize("failing", ["_read", "add_shard"])
def test_an_sqlite_error_is_shown_and_the_sync_goes_on(sync, database, hub, monkeypatch, failing):
    def fail(*_):
        raise sqlite3.OperationalError("disk I/O error")

    with monkeypatch.context() as patch:
        patch.setattr(database, failing, fail)
        database.add([vote := make_vote()])
        wait_until(lambda: sync.cause == "disk" and "disk I/O error" in sync.problem)
    wait_until(lambda: database.on_hub([vote.key])[vote.key] and not sync.cause)
    assert len(hub.records()) == 1


def test_no_request_is_made_during_the_wait_that_a_429_asks_for(sync, hub):
    times = []

    def limit_once(*_):
        times.append(time.monotonic())
        if len(times) == 1:
            raise Reply(429, ratelimit='"api";r=0;t=1')

    hub.before_request = limit_once
    wait_until(lambda: len(times) > 1)
    assert times[1] - times[0] >= 1
