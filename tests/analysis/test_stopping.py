from datetime import UTC, datetime

import pandas as pd
import pytest

from benchmarks.stopping import scenario_of, with_even_dealing, with_retiring
from kolisten.evaluation.analysis.analyse import analyse
from kolisten.evaluation.analysis.stopping import decide
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.votes.design import Declared
from kolisten.evaluation.votes.importers.reading import tidy_votes
from kolisten.evaluation.votes.records import Decision
from tests.analysis.tables import compared, crossed, deciding
from tests.helpers import SENTENCES, write_study

NOW = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.fixture
def decided(tmp_path):
    def run(votes, made=(), systems="abc", declared=None, **settings):
        study = load_study(write_study(tmp_path, systems=systems, **settings))
        decisions = decide(tidy_votes(deciding(votes.assign(study=study.id), made), declared or Declared()), study, NOW)
        return [" ".join(filter(None, (d.action, d.system, d.reason, d.against))) for d in decisions]

    return run


def ratings(a, b, c, listeners=30):
    return crossed({"a": a, "b": b, "c": c}, listeners, sentences=20)


@pytest.mark.parametrize(
    ("means", "settings", "expected"),
    [
        ((7, 7, 3), {"stop_when": "best"}, ["retire c worse"]),
        ((8, 3, 3), {"stop_when": "best"}, ["retire b worse a", "retire c worse a", "close best_found a"]),
        ((7, 7, 3), {"stop_when": "best", "margins": {"score": 1}}, ["retire", "retire c worse", "close best_found"]),
        ((5, 5, 5), {"stop_when": "best"}, []),
        ((8, 3, 3), {"stop_when": "settled"}, ["retire a settled"]),
        ((8, 5, 2), {"stop_when": "settled"}, ["close settled"]),
        ((8, 3, 3), {"stop_when": "settled", "margins": {"score": 1}}, ["close settled"]),
        ((8, 3, 3), {"listeners": 31}, []),
        ((5, 5, 5), {"listeners": 30, "stop_when": "best"}, ["close size_reached"]),
    ],
)
def test_a_plan_retires_and_closes(decided, means, settings, expected):
    found = decided(ratings(*means), **settings)
    assert len(found) == len(expected), found
    assert all(map(str.startswith, found, expected)), found


def test_a_lead_that_only_the_ordinary_test_shows_decides_nothing(decided):
    assert decided(ratings(8, 3, 3, listeners=4), stop_when="best") == []


def test_abandoned_pairs_do_not_raise_the_bar_for_those_in_play():
    def p_of_a_and_b(votes):
        return analyse(votes, watched=True).pairs.set_index(["system_a", "system_b"]).loc[("a", "b"), "p"]

    early = crossed({"a": 7, "b": 6.6, "c": 3, "d": 3, "e": 3}, 6, sentences=20)
    late = crossed({"a": 7, "b": 6.6}, 30, sentences=20)
    votes = pd.concat([early, late.assign(listener="later " + late["listener"])], ignore_index=True)
    retirements = [Decision(time=NOW, study="", action="retire", reason="worse", system=name) for name in "cde"]
    assert 2 * p_of_a_and_b(deciding(votes, retirements)) <= p_of_a_and_b(votes)


def test_a_system_with_no_votes_yet_keeps_the_study_open(decided):
    assert decided(ratings(8, 3, 3), systems="abcd", stop_when="best") == ["retire b worse a", "retire c worse a"]


def test_the_best_on_each_measure_stays(decided):
    votes = ratings(8, 3, 3).assign(reference=SENTENCES[0])
    votes["heard"] = votes["system"].map({"a": "삼십 분", "b": SENTENCES[0], "c": "삼십"})
    found = decided(votes, stop_when="best", margins={"score": 0.1, "cer": 0.01})
    assert found == ["retire c worse a", "close best_found a"]


def test_a_baseline_is_never_retired(decided):
    votes = compared({("b", "a"): 2, ("c", "a"): 2}, listeners=30)
    plan = {"test": "cmos", "baseline": "a", "declared": Declared(positive="b")}
    assert decided(votes, stop_when="best", **plan) == []
    assert decided(votes, stop_when="settled", **plan) == ["close settled"]


def test_listeners_of_one_vote_cannot_force_a_decision(decided):
    stuffed = ratings(10, 0, 0).assign(listener=lambda votes: "bot" + votes.index.astype(str))
    assert decided(pd.concat([ratings(5, 5, 5), stuffed]), stop_when="best", listeners=100) == []


def test_decisions_are_made_once_and_not_again_after_a_reopening(decided):
    def made(action, reason, **fields):
        return Decision(time=NOW, study="tones", action=action, reason=reason, **fields)

    votes, plan = ratings(8, 3, 3), {"stop_when": "best", "listeners": 100}
    assert decided(votes, [made("retire", "worse", system="c")], **plan) == ["retire b worse a", "close best_found a"]
    closed = made("close", "best_found")
    assert decided(votes, [closed], **plan) == []
    reopened = [closed, made("reopen", "organiser", reopenings=1, listeners=20)]
    assert decided(votes, reopened, **plan) == []
    assert decided(votes, reopened, listeners=30) == ["close size_reached"]


@pytest.mark.slow
def test_retiring_finds_the_best_with_fewer_listeners():
    scenarios = [scenario_of(0, systems=8, step=1)]
    retiring, even = ([run(scenario) for scenario in scenarios] for run in (with_retiring, with_even_dealing))
    assert {winner for _, winner in retiring + even} == {"system 1"}
    assert sum(listeners for listeners, _ in retiring) < sum(listeners for listeners, _ in even)
