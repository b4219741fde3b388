"""The server as a Python program starts it."""

import asyncio
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import pytest

from kolisten.collected import collect, collect_from
from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError
from kolisten.storage.destinations import remember_destination
from kolisten.web.server import start_server
from tests.helpers import clean_environment, make_vote, write_study
from tests.running import Listener, fetch, free_port, hurried, wait_until
from tests.storage.sending import send_from

pytestmark = pytest.mark.slow
SENTENCES = [f"문장 {'가' * n}" for n in range(1, 31)]


def listener_at(server):
    return Listener(SimpleNamespace(url=server.url.rstrip("/")))


def test_it_starts_twice_inside_an_event_loop(tmp_path, capsys):
    study, environment, port = write_study(tmp_path / "study"), Environment(tmp_path / "data"), free_port()

    async def cell():
        with start_server([study], environment, port=port) as server:
            listener_at(server).vote(2)
            with pytest.raises(InputError, match=f"port {port}"):
                start_server([study], environment, port=port)
        server.stop()
        with pytest.raises(OSError, match="refused"):
            fetch(server.url)

    # In a thread of its own: once a browser test has run, this one has Playwright's event loop.
    with ThreadPoolExecutor() as pool:
        for _ in range(2):
            pool.submit(asyncio.run, cell()).result()
    assert (len(collect(environment).votes), capsys.readouterr().out) == (4, "")


def test_it_leaves_the_signals_alone(tmp_path):
    handlers = list(map(signal.getsignal, signal.valid_signals()))
    with start_server([write_study(tmp_path / "study")], Environment(tmp_path / "data"), port=free_port()):
        assert list(map(signal.getsignal, signal.valid_signals())) == handlers


def test_a_stop_amid_voting_leaves_every_acknowledged_vote_on_the_hub(online, hub, tmp_path):
    server = start_server([write_study(tmp_path / "study", SENTENCES)], Environment.read(), port=free_port())
    listeners = [listener_at(server) for _ in range(8)]

    def vote(listener):
        with suppress(OSError, AssertionError):
            listener.vote(60)

    with ThreadPoolExecutor(len(listeners)) as pool:
        pool.map(vote, listeners)
        wait_until(lambda: sum(len(each.acknowledged) for each in listeners) > 20)
        server.stop()
    assert {text for each in listeners for text in each.acknowledged} <= {vote["heard"] for vote in hub.records()}


def test_a_script_needs_no_main_guard_and_its_end_sends_the_votes(hub, tmp_path):
    write_study(tmp_path / "study", SENTENCES)
    (tmp_path / "script.py").write_text(f"""
import os
from kolisten.environment import Environment
from kolisten.web.server import start_server
from kolisten.worker import Worker
from tests.storage.test_server import listener_at

listener_at(start_server(["study"], Environment.read(), port={free_port()})).vote(2)
print(Worker().submit(os.getpid).result() != os.getpid())
""")
    environment = clean_environment(**hub.variables)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout, len(hub.records())) == (0, "True\n", 2), done.stderr


@pytest.fixture
def stores(monkeypatch):
    """Those of the servers that are started."""
    seen = []
    monkeypatch.setattr("kolisten.web.server.start_deciding", lambda store, _: seen.append(store))
    for name, value in hurried(0.05).items():
        monkeypatch.setattr(name, value)
    return seen


def test_it_reads_every_repo_that_the_study_has_used_and_knows_until_then_that_votes_are_missing(
    online, hub, stores, tmp_path
):
    study = write_study(tmp_path / "study")
    for name in ("tester/pilot", "tester/main"):
        send_from(tmp_path / name, [make_vote(heard=name), make_vote(study=name)], name)
        remember_destination(study, ["tones"], name)
    hub.faults = {"tester/pilot": 503, "tester/main": 503}
    with start_server([study], Environment.read(), port=free_port()):
        assert all(name in stores[0].missing_votes for name in hub.faults)
        del hub.faults["tester/main"]
        wait_until(lambda: "tester/main" not in stores[0].missing_votes)
        assert "tester/pilot" in stores[0].missing_votes
        hub.faults.clear()
        wait_until(lambda: not stores[0].missing_votes)
        assert sorted(collect_from(stores[0].database).votes.query("study == 'tones'")["heard"]) == [
            "tester/main",
            "tester/pilot",
        ]
    assert {vote["study"] for vote in hub.records(name="tester/main")} == {"tones", "tester/main"}


@pytest.mark.parametrize("was_deployed", [False, True])
def test_without_a_token_it_knows_whether_votes_are_missing(stores, tmp_path, was_deployed):
    study = write_study(tmp_path / "study")
    if was_deployed:
        remember_destination(study, ["tones"], "tester/main")
    with start_server([study], Environment(tmp_path / "data"), port=free_port()):
        assert (bool(stores[0].missing_votes), "HF_TOKEN" in stores[0].missing_votes) == (was_deployed, was_deployed)


def test_it_is_not_ready_if_it_cannot_encode_a_clip(tmp_path, monkeypatch):
    def fail(*_, **__):
        raise TypeError("unexpected keyword argument")

    study = write_study(tmp_path / "study")
    monkeypatch.setattr("soundfile.write", fail)
    with pytest.raises(InputError, match="unexpected keyword argument"):
        start_server([study], Environment(tmp_path / "data"), port=free_port())


@pytest.mark.parametrize("leaderboard", [False, True])
def test_the_leaderboard_is_served_only_for_a_study_that_turns_it_on(tmp_path, leaderboard):
    study = write_study(tmp_path / "study", leaderboard=leaderboard)
    with start_server([study], Environment(tmp_path / "data"), port=free_port()) as server:
        status, body = fetch(f"{server.url}leaderboard.json")
    assert (status == 200, b'"systems"' in body) == (leaderboard, leaderboard), body
