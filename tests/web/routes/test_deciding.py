"""A study that declared a plan retires systems and closes itself while it runs."""

import json
import threading
from contextlib import contextmanager
from pathlib import Path
from random import Random

import pytest

from kolisten import deciding
from kolisten.evaluation.votes.records import Decision
from tests.helpers import write_study
from tests.manual import blocks_in, follow
from tests.running import wait_until
from tests.web.routes.site import Site, sentences


@contextmanager
def applying_the_plan(site):
    stop = threading.Event()
    thread = deciding.start_deciding(site.store, stop)
    try:
        yield
    finally:
        stop.set()
        thread.join()


def test_a_listener_who_is_screened_out_late_in_the_last_sitting_is_replaced(open_site):
    site = open_site("mushra", sentences(4), listeners=2, practice=0)
    site.visitor().sit()
    last = site.visitor()
    last.vote(2)
    due = deciding.decisions_due([site.study], site.environment.data_dir)
    assert ([each.reason for each in due], site.visitor().sit()) == (["size_reached"], "closed")
    deciding.store_decisions(due, site.store)
    last.sit(scores=[50] * 5)  # the hidden reference too
    assert site.visitor().sit() == "exhausted"
    deciding.store_decisions(deciding.decisions_due([site.study], site.environment.data_dir), site.store)
    assert [(each.reason, each.listeners) for each in site.stored(Decision)] == [("size_reached", 2)]


@pytest.mark.parametrize("minutes", [9, 11])
def test_a_sitting_that_was_abandoned_delays_the_closing_by_ten_minutes(open_site, minutes):
    site = open_site("mos", listeners=2, sitting=4)
    site.visitor().sit()
    site.visitor().vote(2)
    site.wait(60 * minutes)
    deciding.store_decisions(deciding.decisions_due([site.study], site.environment.data_dir), site.store)
    assert len(site.stored(Decision)) == (minutes > 10)


def test_the_how_to(kolisten, tmp_path, caplog, monkeypatch):
    write_study(tmp_path / "study", sentences(10), ("new", "fair", "old"))
    rng, quality = Random(0), {"new": 8, "fair": 4, "old": 1}

    def serve(study):
        site = Site(Path(study), Path("data"))
        for _ in range(12):
            visitor = site.visitor()
            while visitor.call("deal")["trials"]:
                visitor.vote(scores=[quality[visitor.clips[0].system] + rng.randint(-1, 1)])
        monkeypatch.setattr(deciding.log, "propagate", True)
        with caplog.at_level("INFO", "kolisten"), applying_the_plan(site):
            wait_until(lambda: "best found" in caplog.text)
        assert site.visitor().sit() == "closed"
        return site

    _, site, _, reopened = follow("stop-early", kolisten, serve=serve)
    assert blocks_in("stop-early", "text")[0].splitlines()[0].replace("clinic", "tones") in caplog.messages
    report = json.loads(Path("report/report.json").read_text(encoding="utf-8"))
    decisions = {(each["action"], each["system"] or each["against"]) for each in report["decisions"]}
    assert decisions == {("retire", "old"), ("retire", "fair"), ("close", "new")}
    assert "dealt again: fair, old" in reopened.out
    assert site.visitor().call("deal")["stage"] == "trial"
    site.stop()
