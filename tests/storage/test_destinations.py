"""A command uses all of a study's votes, or refuses."""

import shutil

import pandas as pd
import pytest

from kolisten import deployment
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.votes.records import StudyVersion
from kolisten.storage.destinations import DESTINATIONS
from kolisten.storage.stored import to_line
from tests.helpers import make_vote, write_study
from tests.loopback_hub import VOTE_REPO
from tests.running import Listener
from tests.storage.sending import send_from

REAL = "tester/real"
COMMANDS = [
    ["export", "votes.csv"],
    ["report"],
    ["gate", "--new", "alpha", "--old", "bravo"],
    ["withdraw", "L-pilot"],
    ["reopen", "study"],
    ["participants", "ids.txt"],
]


def exported(kolisten, *arguments):
    done = kolisten("export", "votes.csv", *arguments)
    assert done.code == 0, done.err
    return sorted(pd.read_csv("votes.csv")["listener"])


@pytest.fixture
def piloted(online, tmp_path, monkeypatch):
    """One vote was cast on this computer, and one on a Space. The shell has the token, but not the repo's name."""
    study = load_study(write_study(tmp_path / "study"))
    (tmp_path / "ids.txt").write_text("someone\n")
    monkeypatch.setenv("EVAL_SECRET", "sesame")
    version = {"study": study.id, "manifest_sha256": study.manifest_sha256, "manifest": study.manifest_text}
    send_from(tmp_path / "data", [vote := make_vote(listener="L-pilot"), StudyVersion(**version, time=vote.time)], REAL)
    send_from(tmp_path / "space", [make_vote(listener="L-space")], REAL)
    return online


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_without_a_token_every_command_refuses(piloted, monkeypatch, command):
    monkeypatch.delenv("HF_TOKEN")
    done = piloted(*command)
    assert (done.code, done.out) == (2, "")
    assert all(words in done.err for words in (REAL, "HF_TOKEN", "--source local"))
    assert exported(piloted, "--source", "local") == ["L-pilot"]


def test_the_data_folder_names_the_repo(piloted, hub):
    assert exported(piloted) == ["L-pilot", "L-space"]
    assert piloted("withdraw", "L-pilot").code == 0
    assert [vote["listener"] for vote in hub.records(name=REAL)] == ["L-space"]
    assert ("dataset", VOTE_REPO) not in hub.repos


def test_a_server_goes_on_with_the_repo_that_the_data_folder_names(launch, hub):
    server = launch(EVAL_DATASET_REPO=REAL, **hub.variables)
    server.terminate()
    del server.variables["EVAL_DATASET_REPO"]
    Listener(server.start()).vote()
    server.terminate()
    assert (len(hub.records(name=REAL)), ("dataset", VOTE_REPO) in hub.repos) == (1, False)


def test_every_repo_that_a_study_has_used_is_read(piloted, tmp_path):
    send_from(tmp_path / "data", [make_vote(listener="L-later")], "tester/second")
    send_from(tmp_path / "other-space", [make_vote(listener="L-second")], "tester/second")
    assert exported(piloted) == ["L-later", "L-pilot", "L-second", "L-space"]


@pytest.mark.parametrize("named", ["study", "hf://datasets/tester/ears-study"])
def test_a_deployed_study_names_the_repo_on_any_computer(online, tmp_path, monkeypatch, named):
    monkeypatch.setattr(deployment, "app_files", lambda: {"kolisten/__init__.py": b"pass"})
    monkeypatch.setenv("EVAL_DATASET_REPO", REAL)
    assert online("deploy", "tester/ears", write_study(tmp_path / "study")).code == 0
    monkeypatch.delenv("EVAL_DATASET_REPO")
    send_from(tmp_path / "space", [make_vote(listener="L-space")], REAL)
    assert exported(online) == ["L-space"]
    shutil.rmtree(tmp_path / "data")
    monkeypatch.setenv("EVAL_STUDY", f"{named}/manifest.json" if named == "study" else named)
    assert (exported(online), (tmp_path / "data").exists()) == (["L-space"], False)
    monkeypatch.delenv("EVAL_STUDY")
    assert exported(online, "--study", named) == ["L-space"]
    monkeypatch.delenv("HF_TOKEN")
    assert online("export", "votes.csv", "--study", "study").code == 2


@pytest.mark.parametrize("default_exists", [False, True])
def test_a_data_folder_of_format_1_knows_that_it_sent_votes_somewhere(piloted, tmp_path, monkeypatch, default_exists):
    (tmp_path / "data" / DESTINATIONS).unlink()
    if default_exists:
        send_from(tmp_path / "elsewhere", [make_vote(listener="L-else")])
    assert [piloted(*command).code for command in (COMMANDS[0], COMMANDS[3])] == [2, 2]
    monkeypatch.setenv("EVAL_DATASET_REPO", REAL)
    assert exported(piloted) == ["L-pilot", "L-space"]
    monkeypatch.delenv("HF_TOKEN")
    assert piloted(*COMMANDS[0]).code == 2


def test_a_data_folder_of_format_1_that_is_served_with_another_repo_does_not_forget_the_first(
    piloted, tmp_path, monkeypatch
):
    (tmp_path / "data" / DESTINATIONS).unlink()
    send_from(tmp_path / "data", [make_vote(listener="L-later")])
    assert "Set EVAL_DATASET_REPO" in piloted(*COMMANDS[0]).err
    monkeypatch.setenv("EVAL_DATASET_REPO", REAL)
    assert exported(piloted) == ["L-later", "L-pilot", "L-space"]


def test_a_repo_that_the_token_cannot_see_is_not_taken_for_an_empty_one(piloted, hub):
    del hub.repos["dataset", REAL]
    done = piloted("export", "votes.csv")
    assert (done.code, DESTINATIONS in done.err) == (2, True)


@pytest.mark.parametrize("damage", [lambda line: line[:40], lambda line: line.replace('"format":2', '"format":3')])
def test_a_vote_that_cannot_be_read_is_not_passed_over(piloted, hub, damage):
    hub.dataset(REAL).commit({"votes/notes.txt": b"not a record"})
    assert exported(piloted) == ["L-pilot", "L-space"]
    hub.dataset(REAL).commit({"votes/2027-01-01/odd.jsonl": damage(to_line(make_vote())[1]).encode()})
    done = piloted("export", "votes.csv")
    assert (done.code, "odd.jsonl" in done.err, len(pd.read_csv("votes.csv"))) == (2, True, 2)


def test_a_history_that_is_erased_during_a_read_is_read_again(piloted, hub):
    def squash_once(_, address):
        if "/resolve/" in address:
            hub.before_request = lambda *_: None
            hub.dataset(REAL).squash()

    hub.before_request = squash_once
    assert exported(piloted) == ["L-pilot", "L-space"]


def test_a_study_that_stayed_local_needs_no_token_beside_one_that_did_not(
    piloted, open_database, tmp_path, monkeypatch
):
    monkeypatch.delenv("HF_TOKEN")
    manifest = write_study(tmp_path / "local") / "manifest.json"
    manifest.write_text(manifest.read_text("utf-8").replace('"tones"', '"local"'), "utf-8")
    open_database().add([make_vote(study=load_study(manifest.parent).id, listener="L-local")])
    assert exported(piloted, "--study", "local") == ["L-local"]


@pytest.mark.parametrize("token", [False, True])
@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_where_there_are_no_votes_a_command_creates_nothing(online, hub, tmp_path, monkeypatch, command, token):
    write_study(tmp_path / "study")
    (tmp_path / "ids.txt").write_text("someone\n")
    if not token:
        monkeypatch.delenv("HF_TOKEN")
    assert online(*command).code == 2 or command == ["report"]  # which has the recognisers' figures to give
    assert ({path.name for path in tmp_path.iterdir()} - {"report"}, hub.repos) == ({"ids.txt", "study"}, {})
