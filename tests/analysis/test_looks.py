from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kolisten
from benchmarks.watching import false_winners, simulated_studies
from kolisten.evaluation.analysis.analyse import analyse_tidy
from kolisten.evaluation.analysis.options import Options
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.votes.importers.reading import tidy_votes
from kolisten.evaluation.votes.records import Decision
from kolisten.storage.votes import votes_frame
from tests.analysis.tables import crossed, deciding, exported, typed, with_texts
from tests.helpers import SENTENCES, write_study


def decision(action, reason, **fields):
    return Decision(time=datetime.now(UTC), study="tones", action=action, reason=reason, **fields)


def test_the_sequential_test_is_the_normal_mixture_and_its_interval_agrees_with_it():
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
    ("settings", "options", "decisions", "reason", "sequential"),
    [
        ({}, {}, [], "one_look", False),
        ({}, {"watched": True}, [], "watched", True),
        ({"stop_when": "best"}, {}, [], "watched", True),
        ({"listeners": 13}, {}, [], "size_not_reached", True),  # the thirteenth gave one vote
        ({"listeners": 13}, {"one_look": True}, [], "declared_one_look", False),
        ({"listeners": 12}, {"watched": True}, [], "size_reached", False),
        ({"target_votes": 12}, {"watched": True}, [], "size_reached", False),
        ({"target_votes": 13}, {}, [], "size_not_reached", True),
        ({"listeners": 50}, {"one_look": True}, [decision("close", "best_found")], "stopped_early", True),
        ({"listeners": 12}, {"one_look": True}, REOPENED, "reopened", True),
    ],
)
def test_the_sequential_test_applies_until_the_declared_size(
    tmp_path, settings, options, decisions, reason, sequential
):
    votes = crossed(listeners=13, sentences=6).query("sentence != 's0'").assign(study="tones")
    votes = deciding(votes[(votes["listener"] != "L12") | ~votes["listener"].duplicated()], decisions)
    study = load_study(write_study(tmp_path, **settings))
    results = analyse_tidy(tidy_votes(votes), options=Options(study, **options))
    assert (results.looks.reason, results.comparisons["bound"].item()) == (reason, sequential)


def test_the_apps_votes_get_the_sequential_test_unless_they_were_looked_at_once():
    votes = votes_frame(typed())
    usual, watched, once = (kolisten.analyse(votes, **how) for how in ({}, {"watched": True}, {"one_look": True}))
    pd.testing.assert_frame_equal(usual.pairs, watched.pairs)
    assert (usual.looks.reason, (usual.pairs["low"] < once.pairs["low"]).all()) == ("unfinished", True)
    with pytest.raises(InputError, match="contradict"):
        kolisten.analyse(votes, watched=True, one_look=True)


def test_error_rates_are_not_shown_apart_while_the_sequential_test_cannot_tell():
    votes = crossed({"alpha": 7, "bravo": 4}, listeners=4)
    votes = with_texts(votes, (votes["system"] == "bravo") * 3 + votes["score"] % 3)
    for watched, state in ((False, "better"), (True, "open")):
        results = kolisten.analyse(votes, watched=watched)
        apart = results.systems.loc["alpha", "cer_high"] < results.systems.loc["bravo", "cer_low"]
        assert (results.comparisons.set_index("measure").loc["cer", "state"], apart) == (state, not watched)


def test_nobody_is_retired_after_a_reopening():
    made = [decision("retire", "worse", system="bravo"), decision("reopen", "organiser", reopenings=1)]
    retired = [kolisten.analyse(deciding(crossed(), made[:count])).looks.retired for count in (1, 2)]
    assert retired == [{"bravo"}, set()]


def test_an_older_export_shows_who_was_retired_and_their_pairs_stay_sequential(tmp_path):
    early = crossed({"alpha": 7, "bravo": 7, "poor": 2}, listeners=6).assign(offered="alpha | bravo | poor")
    late = crossed({"alpha": 7, "bravo": 7}).assign(offered="alpha | bravo", listener=lambda t: "late" + t["listener"])
    table = tidy_votes(exported(pd.concat([early, late])).assign(manifest_sha256="one"))
    results = analyse_tidy(
        table,
        options=Options(load_study(write_study(tmp_path, SENTENCES * 2, ("alpha", "bravo", "poor"), listeners=18))),
    )
    assert (results.looks.reason, results.looks.retired) == ("size_reached", {"poor"})
    assert list(results.comparisons["bound"]) == [False, True, True]


@pytest.mark.slow
def test_watching_seldom_names_a_false_winner():
    outcomes = [false_winners(votes, Settings(test="cmos"), "score") for votes in simulated_studies("cmos", 20, 20)]
    ordinary, sequential, *_ = np.mean(outcomes, axis=0)
    assert sequential <= 0.03 < 0.04 < ordinary
