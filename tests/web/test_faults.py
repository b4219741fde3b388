"""A real server process and the real Hub client. Each test ends with every acknowledged vote stored exactly once."""

import http.client
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from kolisten.storage.stored import to_line
from tests.helpers import make_vote, write_study
from tests.loopback_hub import TOKEN
from tests.running import Listener, wait_until


def heard(votes):
    return sorted(vote["heard"] for vote in votes)


def acknowledged(*listeners):
    return sorted(text for listener in listeners for text in listener.acknowledged)


def cause(listener):
    return listener.call("kept")["storage"]["cause"]


def test_kill_9_at_random_moments_and_sigterm_at_the_end(launch, hub):
    server, rng = launch(sync_every=0.2, **hub.variables), Random(9)
    listeners = [Listener(server) for _ in range(16)]
    unanswered = {}

    def vote_until_cut_off(listener, most=20):
        try:
            for _ in range(most):
                answer = unanswered[listener] = unanswered.get(listener) or listener.answer()
                listener.call("vote", **answer)
                listener.acknowledged.append(unanswered.pop(listener)["heard"])
        except (OSError, http.client.HTTPException):
            return "cut off"

    for _ in range(3):
        target = len(acknowledged(*listeners)) + rng.randrange(20, 120)
        with ThreadPoolExecutor(len(listeners)) as pool:
            outcomes = pool.map(vote_until_cut_off, listeners)
            while len(acknowledged(*listeners)) < target:
                time.sleep(0.001)
            server.kill()
        assert "cut off" in list(outcomes)
        assert set(acknowledged(*listeners)) <= set(heard(server.records()))
        server.start()
    for listener in list(unanswered):
        vote_until_cut_off(listener, most=1)
    assert server.terminate() == 0
    assert heard(server.records()) == heard(hub.records()) == acknowledged(*listeners)


def test_sigterm_flushes_and_an_empty_disk_gets_counts_and_progress_back(launch, hub, tmp_path):
    # These listeners fetch no audio, and hasty votes would not count.
    study = write_study(tmp_path / "study", [f"문장 {'가' * n}" for n in range(1, 31)], drop_hasty=False)
    server = launch(EVAL_STUDY=study, **hub.variables)
    (listener := Listener(server)).vote(12)
    assert not hub.records()
    assert server.terminate() == 0
    assert heard(hub.records()) == acknowledged(listener)
    assert [version["study"] for version in hub.records("studies")] == ["tones"]

    shutil.rmtree(server.data)
    server.start()
    listener.vote(8)
    assert listener.state["stage"] == "break"
    others = [Listener(server), Listener(server)]
    for other in others:
        other.vote(18)
    server.terminate()
    votes = hub.records()
    assert heard(votes) == acknowledged(listener, *others)
    first = [vote for vote in votes if vote["heard"] in listener.acknowledged]
    assert sorted(vote["position"] for vote in first) == list(range(1, 21))
    assert len({vote["sentence"] for vote in first}) == 20
    # Had the counts been lost, the next listener would have been dealt some of the same clips.
    assert len({vote["clip_sha256"] for vote in votes if vote["heard"] not in others[1].acknowledged}) == 38


def test_voting_goes_on_whatever_the_hub_does(launch, hub):
    hub.faults[""] = 503
    server = launch(sync_every=0.3, **hub.variables)
    listener = Listener(server)
    faults = [
        ({"": 503}, "write", "unreachable"),
        ({"/commit/": 429}, "write", "busy"),
        ({"/commit/": 500}, "write", "unreachable"),
        ({"/commit/": 412}, "write", "conflict"),
        ({"/commit/": "hang"}, "write", "unreachable"),
        ({"": "drop"}, "write", "unreachable"),
        ({}, "read", "forbidden"),
        ({}, None, "token"),
    ]
    for hub.faults, hub.tokens[TOKEN], expected in faults:
        before, logged = len(hub.records()), len(server.log)
        key = listener.vote(2)["receipt"]["key"]
        wait_until(lambda: cause(listener) == expected and ": 2 vote(s)" in server.log[logged:])  # noqa: B023
        assert len(hub.records()) == before
        assert not listener.call("kept", keys=[key])["safe"]
        hub.faults, hub.tokens[TOKEN] = {}, "write"
        wait_until(lambda: listener.call("kept", keys=[key])["safe"] and not cause(listener))  # noqa: B023

    hub.faults["/commit/"] = "commit, then drop"
    key = listener.vote(2)["receipt"]["key"]
    wait_until(lambda: listener.call("kept", keys=[key])["safe"])
    server.terminate()
    assert heard(hub.records()) == acknowledged(listener)
    assert TOKEN not in server.log
    assert "Traceback" not in server.log
    assert not any(TOKEN.encode() in path.read_bytes() for path in server.data.iterdir())


def test_a_hub_that_hangs_does_not_hold_up_the_stop_and_the_log_says_what_is_left(launch, hub):
    server = launch(constants={"kolisten.web.server.STOP_PATIENCE_SECONDS": 0.5}, **hub.variables)
    (listener := Listener(server)).vote(3)
    hub.faults[""] = "hang"
    assert server.terminate() == 0
    assert "Not yet confirmed on the Hub: 3 vote(s)" in server.log
    hub.faults.clear()
    server.start()
    assert heard(hub.records()) == acknowledged(listener)


def test_two_instances_share_a_repo_with_a_damaged_shard_in_it(launch, hub):
    servers = [launch(sync_every=0.2, **hub.variables) for _ in range(2)]
    earlier = make_vote(heard="온전한 줄")
    hub.dataset().commit({"votes/2026-01-01/cut.jsonl": f'{to_line(earlier)[1]}\n{{"heard": "남"}}'.encode()})
    listeners = [Listener(server) for server in servers]
    for _ in range(10):
        for listener in listeners:
            receipt = listener.vote()["receipt"]["sealed"]
            for other in listeners:
                other.call("resend", receipts=[receipt])
    expected = sorted([*acknowledged(*listeners), earlier.heard])
    wait_until(lambda: len(hub.records()) > len(expected))
    for server in servers:
        wait_until(lambda: "cut.jsonl: 1 line(s) left out, the first at line 2" in server.log)  # noqa: B023
        server.terminate()
        assert heard(server.records()) == expected
    assert heard(hub.records()) == sorted([*expected, "남"])


@pytest.mark.parametrize(("space", "warning"), [("", "only local, in"), ("owner/space", "will be LOST")])
def test_votes_from_before_there_was_a_token_are_uploaded(launch, hub, space, warning):
    server = launch(SPACE_ID=space, SYSTEM="spaces" if space else "")
    (listener := Listener(server)).vote(3)
    assert warning in server.log
    assert listener.state["storage"]["place"] == ("ephemeral" if space else "local")
    server.terminate()
    server.variables |= hub.variables
    server.start()
    assert heard(hub.records()) == acknowledged(listener)
    assert listener.vote()["position"] == 5
