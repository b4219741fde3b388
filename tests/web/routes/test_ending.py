"""Stopping a sitting, and the closing and reopening of a study."""

import pytest

from kolisten.evaluation.votes.records import Decision
from kolisten.storage.vote_repo import VoteRepo
from tests.helpers import write_study
from tests.web.routes.site import sentences


def decide(site, action, system="", reopenings=0):
    reason = "worse" if system else "best_found"
    fields = {"action": action, "system": system, "reason": reason, "reopenings": reopenings}
    site.database.add([Decision(study=site.study.id, time=site.now, **fields)])


@pytest.mark.parametrize("votes", [0, 1, 3], ids=["with no sound", "midway", "after going on"])
def test_a_listener_can_stop_at_any_time_and_resume(open_site, votes):
    site = open_site(sitting=2)
    visitor = site.visitor()
    for _ in range(votes):
        visitor.call("deal", more=True)
        visitor.vote()
    assert visitor.call("finish")["stage"] == "trial"
    for _ in range(2):
        reply = visitor.call("finish", stop=True)
        assert (reply["stage"], reply["trials"], reply["summary"]["votes"]) == ("finished", [], votes)
    assert (reply["summary"]["complete"], reply["summary"]["can_go_on"]) == (votes >= 2, True)
    site.restart()
    assert visitor.call("deal")["stage"] == "finished"
    assert visitor.call("deal", more=True)["position"] == votes % 2 + 1


def test_a_closed_study_lets_sittings_finish_and_begins_none(open_site):
    site = open_site(sitting=3)
    under_way, dealt, resting = site.visitor(), site.visitor(), site.visitor()
    under_way.vote()
    dealt.call("deal")
    resting.sit()
    decide(site, "close")
    site.restart()
    assert (site.visitor().call("deal")["stage"], resting.call("deal", more=True)["stage"]) == ("closed", "closed")
    assert (under_way.sit(), dealt.sit(), len(site.answers())) == ("break", "break", 9)


def test_reopening_reaches_a_running_server_and_brings_systems_back(open_site, kolisten):
    site = open_site(sitting=4)
    assert "Nothing was changed" in kolisten("reopen", "study").out
    decide(site, "retire", "bravo")
    site.visitor().sit()
    assert {vote.system for vote in site.answers()} == {"alpha"}
    for reopenings in range(2):
        decide(site, "close", reopenings=reopenings)
        assert site.visitor().sit() == "closed"
        assert kolisten("reopen", "study").code == 0
        assert site.visitor().sit() == "break"
    assert {vote.system for vote in site.answers()} == {"alpha", "bravo"}


def test_reopening_lifts_a_size_until_it_is_raised(open_site, kolisten):
    site = open_site(sitting=4, listeners=2)
    site.visitor().vote()  # less than half a sitting does not count
    assert [site.visitor().sit() for _ in range(3)] == ["break", "break", "closed"]
    assert "so far: 2" in kolisten("reopen", "study").out
    assert site.visitor().sit() == "break"
    site.restart(listeners=4)
    assert [site.visitor().sit() for _ in range(2)] == ["break", "closed"]


def test_reopening_lifts_a_target_until_it_is_raised(open_site, kolisten):
    site = open_site(texts=sentences(1), target_votes=1)
    assert [site.visitor().sit() for _ in range(2)] == ["exhausted", "closed"]
    assert "Reopened" in kolisten("reopen", "study").out
    assert (site.visitor().sit(), site.dealer.status().goal) == ("exhausted", None)
    site.restart(target_votes=3)
    assert [site.visitor().sit() for _ in range(2)] == ["exhausted", "closed"]


def test_reopening_where_there_are_no_votes_creates_nothing(kolisten, tmp_path):
    write_study(tmp_path / "study")
    before = set(tmp_path.rglob("*"))
    assert (kolisten("reopen", "study").code, set(tmp_path.rglob("*"))) == (2, before)


def test_reopening_from_another_computer_reaches_the_hub(open_site, kolisten, hub, monkeypatch, tmp_path):
    site = open_site()
    hub.serve_this_process(monkeypatch)
    repo = VoteRepo(hub.variables["HF_TOKEN"], hub.variables.get("EVAL_DATASET_REPO", ""), studies=[site.study])
    decide(site, "close")
    repo.exchange(site.database)
    monkeypatch.setenv("EVAL_DATA_DIR", str(tmp_path / "laptop"))
    assert "Reopened" in kolisten("reopen", "study").out
    assert site.visitor().sit() == "closed"
    repo.pull(site.database)
    assert site.visitor().sit() == "exhausted"
