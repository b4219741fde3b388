from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kolisten
from benchmarks.watching import false_winners, looks_worth_testing, simulated_studies
from kolisten.evaluation.analysis.analyse import analyse_tidy
from kolisten.evaluation.analysis.options import Options
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.simulation.power import simulated_gaps
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.votes.importers.reading import tidy_votes
from kolisten.evaluation.votes.records import Decision
from tests.analysis.tables import crossed
from tests.helpers import write_study


def decision(action, reason, **fields):
    return Decision(time=datetime.now(UTC), study="tones", action=action, reason=reason, **fields)


def test_the_bound_is_the_normal_mixture_and_its_interval_agrees_with_it():
    votes = crossed({"a": 5.7, "b": 5}, listeners=20, sentences=20)
    once, watched = (kolisten.analyse(votes, watched=watched).pairs.iloc[0] for watched in (False, True))
    z = stats.norm.isf(once["p"] / 2)
    assert watched["p"] == pytest.approx(6**0.5 * np.exp(-(z**2) / (2 * 1.2)))
    assert watched["low"] < once["low"] < once["high"] < watched["high"]
    # Moved to the end of its interval, the difference is just rejected.
    moved = votes.assign(score=votes["score"] - (votes["system"] == "a") * watched["low"])
    assert kolisten.analyse(moved, watched=True, scale=(-9, 19)).pairs["p"].item() == pytest.approx(0.05)


REOPENED = [decision("close", "size_reached"), decision("reopen", "organiser", reopenings=1, listeners=12)]


@pytest.mark.parametrize(
    ("settings", "watched", "decisions", "reason", "bound"),
    [
        ({}, False, [], "one_look", False),
        ({}, True, [], "watched", True),
        ({"stop_when": "best"}, False, [], "watched", True),
        ({"listeners": 13}, False, [], "size_not_reached", True),  # the thirteenth gave one vote
        ({"listeners": 12}, True, [], "size_reached", False),
        ({"target_votes": 12}, True, [], "size_reached", False),
        ({"target_votes": 13}, False, [], "size_not_reached", True),
        ({"listeners": 50}, False, [decision("close", "best_found")], "stopped_early", True),
        ({"listeners": 12}, False, REOPENED, "reopened", True),
    ],
)
def test_the_bound_applies_until_the_declared_size(tmp_path, settings, watched, decisions, reason, bound):
    votes = crossed(listeners=13, sentences=6).query("sentence != 's0'").assign(study="tones")
    votes = votes[(votes["listener"] != "L12") | ~votes["listener"].duplicated()]
    study = load_study(write_study(tmp_path, **settings))
    results = analyse_tidy(tidy_votes(votes), options=Options(study, watched, decisions))
    assert (results.looks.reason, results.comparisons["bound"].item()) == (reason, bound)


def test_an_export_shows_who_was_retired_and_their_pairs_keep_the_bound(tmp_path):
    early = crossed({"alpha": 7, "bravo": 7, "poor": 2}, listeners=6).assign(offered="alpha | bravo | poor")
    late = crossed({"alpha": 7, "bravo": 7}).assign(offered="alpha | bravo", listener=lambda t: "late" + t["listener"])
    table = tidy_votes(pd.concat([early, late]).assign(manifest_sha256="one"))
    results = analyse_tidy(table, options=Options(load_study(write_study(tmp_path, listeners=18))))
    assert (results.looks.reason, results.looks.retired) == ("size_reached", {"poor"})
    assert list(results.comparisons["bound"]) == [False, True, True]


def test_watching_seldom_names_a_false_winner():
    outcomes = [false_winners(votes, Settings(test="mos"), "score") for votes in simulated_studies("mos", 100, 50)]
    ordinary, bound, *_ = np.mean(outcomes, axis=0)
    assert bound <= 0.04 < 0.1 < ordinary


@pytest.mark.parametrize("test", ["mos", "ab"])
def test_the_benchmark_skips_no_look_that_names_a_winner(test):
    (votes,) = simulated_studies(test, 1, listeners=25)
    votes["score"] += 0.3 * (votes.get("system_b", votes["system"]) == "system 1")
    gaps = {n: simulated_gaps(votes[votes["listener"] < n], Settings(test=test), "score")[0] for n in range(1, 26)}
    winning = {listeners for listeners, found in gaps.items() if found.test()[2] < 0.05}
    assert winning and winning <= set(looks_worth_testing(votes, "score", False))
