"""How a real server starts, and what it does when its surroundings change."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from kolisten.evaluation.votes.records import Decision
from kolisten.storage.database import Database
from tests.helpers import make_vote, write_study
from tests.loopback_hub import TOKEN, Repo
from tests.manual import follow
from tests.running import API, Listener, Server, fetch, wait_until
from tests.storage.endurance import Run
from tests.storage.records import write_study_of

pytestmark = pytest.mark.slow
WAITING = "Listeners see a waiting page"


def heard(votes):
    return sorted(vote["heard"] for vote in votes)


@pytest.fixture
def space(hub, tmp_path):
    """A server that is not started yet, with an empty disk and its study on the Hub."""
    folder = write_study(tmp_path / "study")
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")}
    hub.repos["dataset", "tester/study"] = Repo(history={"1" * 40: files})
    server = Server(tmp_path / "space", sync_every=0.3, EVAL_STUDY="hf://datasets/tester/study", **hub.variables)
    yield server
    server.kill()


def test_a_start_waits_for_the_hub_and_the_waiting_page_becomes_the_test(space, hub, visit):
    hub.faults[""] = 503
    space.start(until=WAITING)
    status, reply = fetch(f"{space.url}{API}/deal", {"key": "k" * 32})
    assert (status, json.loads(reply)["error"]) == (503, "offline")
    page = visit(f"{space.url}/?PROLIFIC_PID=abc123").page
    expect(page.get_by_text("듣기 평가를 준비하고 있습니다")).to_be_visible()
    wait_until(lambda: space.log.count(WAITING) > 2)
    hub.faults.clear()
    expect(page.get_by_test_id("start")).to_be_visible()
    assert page.url.endswith("PROLIFIC_PID=abc123")
    assert not any(text in space.log for text in ("abc123", TOKEN, "Traceback"))


def test_the_port_never_goes_dead_between_the_waiting_page_and_the_test(space, hub):
    hub.faults[""] = 503
    space.start(until=WAITING)
    hub.faults.clear()
    wait_until(lambda: b"waiting-for-study" not in fetch(space.url)[1])  # a refused connection would raise
    Listener(space).vote()


def test_a_revoked_token_ends_the_start_with_its_cause(space, hub):
    hub.tokens.clear()
    with pytest.raises(AssertionError, match="HF_TOKEN is invalid or revoked"):
        space.start()
    assert space.process.wait() == 2


def test_offline_mode_keeps_votes_local_and_uses_the_copy_of_the_study(space, hub):
    space.start().kill()
    hub.requests.clear()
    space.variables["HF_HUB_OFFLINE"] = 1
    (listener := Listener(space.start())).vote()
    assert (space.terminate(), listener.state["storage"]["place"], hub.requests) == (0, "local", [])
    assert "HF_HUB_OFFLINE is set: votes are only local" in space.log


def test_another_projects_votes_stay_behind_when_the_repo_changes(launch, hub, tmp_path):
    server = launch(**hub.variables)
    (first := Listener(server)).vote(3)
    server.terminate()
    study = write_study_of("dictation", tmp_path / "next")
    server.variables |= {"EVAL_DATASET_REPO": "tester/next", "EVAL_STUDY": study}
    # The same browser takes both studies.
    (second := Listener(server.start())).key = first.key
    second.vote(2)
    second.call("finish", stop=True)
    wait_until(lambda: second.call("finish", stop=True)["summary"]["safe"])
    server.terminate()
    assert heard(hub.records(name="tester/next")) == second.acknowledged
    assert not any(b'"tones"' in content for content in hub.dataset("tester/next").files.values())
    assert server.log.count("record(s) of other studies (tones) stay in") == 1
    assert len(server.records()) == 5


@pytest.mark.parametrize("votes_afterwards", [0, 3])
def test_votes_and_the_secret_outlive_a_data_folder_that_is_deleted_under_the_server(launch, votes_afterwards):
    server = launch()
    (listener := Listener(server)).vote(3)
    shutil.rmtree(server.data.rename(server.folder / "bin"))
    if votes_afterwards:
        listener.vote(votes_afterwards)
    wait_until((server.data / "secret").exists)
    wait_until((server.data / "secret").read_bytes)
    server.kill()
    assert "were written again" in server.log
    server.start()
    listener.vote()  # with a trial that was sealed before
    assert heard(server.records()) == listener.acknowledged


def test_votes_are_refused_while_a_deleted_data_folder_cannot_be_made_again(launch, tmp_path):
    (tmp_path / "disk").symlink_to(tmp_path)
    server = launch(EVAL_DATA_DIR=tmp_path / "disk/data")
    server.data = tmp_path / "disk/data"
    (listener := Listener(server)).vote()
    # In one step, the disk becomes a link to nowhere.
    (tmp_path / "link").symlink_to(tmp_path / "unplugged")
    (tmp_path / "link").replace(tmp_path / "disk")
    answer = listener.answer()
    assert [listener.post("vote", **answer)[0] for _ in range(2)] == [507, 507]
    (tmp_path / "unplugged").mkdir()
    listener.call("vote", **answer)
    assert len(server.records()) == 2


def test_two_instances_on_one_folder_give_one_receipt_for_a_trial(launch):
    one = launch()
    two = launch(EVAL_DATA_DIR=one.data)
    with ThreadPoolExecutor(2) as pool:
        for _ in range(20):
            here, there = Listener(one), Listener(two)
            there.key, answer = here.key, here.answer()
            tries = [pool.submit(tab.post, "vote", **answer | {"heard": tab.server.url}) for tab in (here, there)]
            statuses = [each.result()[0] for each in tries]
            assert sorted(statuses) == [200, 409]
            assert one.records()[-1]["heard"] == (one, two)[statuses.index(200)].url


def test_a_decision_outlives_a_wiped_disk(launch, hub):
    server = launch(**hub.variables)
    with Database(server.data) as database:
        database.add([Decision(study="tones", time=make_vote().time, action="close", reason="settled")])
    server.terminate()
    shutil.rmtree(server.data)
    assert Listener(server.start()).call("deal")["stage"] == "closed"


def test_a_short_run_of_every_fault_over_every_test(kolisten, hub, tmp_path, monkeypatch):
    hub.serve_this_process(monkeypatch)
    run = Run(tmp_path, hub, seed=2)
    assert run.endure(10) == []
    assert {record.study for record in run.ledger.values()} >= {"dictation", "mos", "smos", "cmos", "ab", "mushra"}
    assert run.stored["votes"] + run.stored["judgements"] > 10


def test_the_how_to_page(kolisten, hub, launch, tmp_path, monkeypatch):
    hub.serve_this_process(monkeypatch)
    write_study(tmp_path / "study")

    def serve(study, *options):
        # The tunnel is not tried, since it needs Gradio's servers.
        if "--share" not in options:
            server = launch(EVAL_STUDY=tmp_path / study, **hub.variables)
            Listener(server).vote(2)
            server.terminate()

    *_, exported = follow("host", kolisten, serve=serve)
    assert "kolisten/__init__.py" in hub.repos["space", "you/listening-test"].files
    assert exported.out == "Wrote 2 votes to votes.csv.\n"
