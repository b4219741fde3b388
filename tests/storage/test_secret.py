"""Pseudonyms and invitations rest on the secret, so a new one is noticed."""

import shutil

import pytest

from kolisten import deployment
from tests.frozen.samples import thaw
from tests.helpers import write_study
from tests.loopback_hub import TOKEN
from tests.running import Listener, wait_until

NEW_TOKEN = "hf_MadeUpAndNewer"
PAID = {"sitting": 2, "crowd": {"completion_code": "C0DE"}}


@pytest.fixture
def space(launch, hub, tmp_path):
    """A participant has finished. Then the Space lost its disk and got a new token."""
    server = launch(EVAL_STUDY=write_study(tmp_path / "paid", **PAID), sync_every=0.2, **hub.variables)
    Listener(server, "?PROLIFIC_PID=abc").vote(2)
    server.terminate()
    shutil.rmtree(server.data)
    hub.tokens = {NEW_TOKEN: "write"}
    server.variables["HF_TOKEN"] = NEW_TOKEN
    return server


def test_the_app_refuses_a_new_secret_and_the_old_token_recovers_it(space):
    with pytest.raises(AssertionError, match=r"(?s)another secret.*earlier HF_TOKEN"):
        space.start()
    space.variables["EVAL_SECRET"] = TOKEN
    assert Listener(space.start(), "?PROLIFIC_PID=abc").call("deal")["votes"] == 2


def test_an_app_that_started_while_the_hub_was_down_stops_taking_votes(space, hub):
    hub.faults[""] = 503
    space.start()
    hub.faults.clear()
    wait_until(lambda: Listener(space, "?PROLIFIC_PID=abc").post("hello")[0] == 503)
    assert "another secret" in space.log


def test_only_commands_that_need_pseudonyms_refuse(space, online, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", NEW_TOKEN)
    (tmp_path / "ids.txt").write_text("abc\n")
    done = online("participants", "ids.txt", "--approve")
    assert (done.code, done.out, "another secret" in done.err) == (2, "", True)
    assert online("export", "votes.csv").code == 0
    monkeypatch.setenv("EVAL_SECRET", TOKEN)
    assert online("participants", "ids.txt", "--approve").out == "abc\n"


def test_records_of_format_1_under_another_secret_approve_nobody_in_silence(kolisten, tmp_path, monkeypatch):
    thaw(tmp_path)
    (tmp_path / "ids.txt").write_text("abc\n")
    monkeypatch.setenv("EVAL_SECRET", "another")
    done = kolisten("participants", "ids.txt", "--approve", "--source", "local")
    assert (done.code, "another secret" in done.err) == (2, True)


def test_invitations_still_open_a_space_after_the_token_has_changed(online, hub, launch, tmp_path, monkeypatch):
    monkeypatch.setattr(deployment, "app_files", lambda: {"kolisten/__init__.py": b"pass"})
    study = write_study(tmp_path / "invited", invited=True)
    assert online("deploy", "tester/ears", study).code == 0
    hub.tokens = {NEW_TOKEN: "write"}
    monkeypatch.setenv("HF_TOKEN", NEW_TOKEN)
    link = online("invite", study).out.strip()
    server = launch(EVAL_STUDY=study, EVAL_SECRET=hub.repos["space", "tester/ears"].secrets["EVAL_SECRET"])
    assert Listener(server, link).call("hello")["listener"].startswith("I-")


@pytest.mark.parametrize("variables", [{}, {"HF_TOKEN": TOKEN, "HF_HUB_OFFLINE": 1}])
def test_a_paid_study_does_not_start_on_a_space_that_would_lose_its_votes(launch, tmp_path, variables):
    with pytest.raises(AssertionError, match="a paid study may not run"):
        launch(EVAL_STUDY=write_study(tmp_path / "paid", **PAID), SPACE_ID="tester/ears", **variables)


def test_volunteers_receipts_restore_their_votes_on_a_space_with_no_token_and_no_secret(launch):
    server = launch(SPACE_ID="tester/ears")
    listener = Listener(server)
    receipts = [listener.vote()["receipt"]["sealed"] for _ in range(2)]

    def restored_with(**variables):
        server.kill()
        shutil.rmtree(server.data)
        server.variables |= variables
        Listener(server.start()).call("resend", receipts=receipts)
        return [vote["heard"] for vote in server.records()]

    assert restored_with() == listener.acknowledged
    assert restored_with(EVAL_SECRET="sesame") == []  # anyone could have sealed those
