from random import Random

import numpy as np
import pandas as pd
import pytest

from kolisten.evaluation.analysis.analyse import analyse_tidy
from kolisten.evaluation.analysis.options import Options
from kolisten.evaluation.simulation.panel import Panel, deal
from kolisten.evaluation.simulation.power import listeners_needed, power, simulated_fit
from kolisten.evaluation.simulation.scenario import Scenario, placeholder_clips, truths_for
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.votes.importers.reading import read_votes
from tests.helpers import write_study

pytestmark = pytest.mark.slow


def scenario(difference, cer_difference, sentences=100):
    clips = placeholder_clips(2, sentences, 20)
    return Scenario(clips, truths_for(clips, difference, 0.02, cer_difference), clips_each=20, seed=0)


def test_the_truth_is_what_a_panel_gives_in_the_long_run():
    planned, rng = scenario(5, 0.08), np.random.default_rng(0)
    panel = Panel(deal(planned, 40, Random(0)), planned)
    means = pd.concat(panel.answer(rng) for _ in range(200)).groupby("system")[["score", "errors"]].mean()
    assert list(means["score"]) == pytest.approx([9, 4], abs=0.04)  # 9 is near the top, where scores are cut off
    assert list(means["errors"] / 20) == pytest.approx([0.02, 0.10], rel=0.05)


@pytest.mark.parametrize(("systems", "compared"), [(3, ["system 1", "system 3"]), (2, ["system 2", "system 1"])])
def test_human_recordings_are_the_best_and_are_compared_only_with_a_lone_voice(systems, compared):
    truths = truths_for(placeholder_clips(systems, 3, 20), 1, 0.03, 0.04, anchors=["system 2"])
    assert list(truths)[:2] == compared
    assert min(truths, key=lambda name: truths[name].cer) == "system 2"


def test_the_real_sampler_deals_evenly_and_repeats_last():
    trials = deal(scenario(1, 0, sentences=15), 6, Random(0))
    assert set(trials.groupby("listener")["first_hearing"].agg(tuple)) == {(True,) * 15 + (False,) * 5}
    assert trials[["system", "sentence"]].value_counts().between(3, 5).all()


def test_power_grows_with_listeners_and_is_small_with_nothing_to_find():
    few, many = (power(scenario(0.8, 0), listeners, runs=60) for listeners in (5, 50))
    assert few.found["score"] < 0.4 < 0.8 < many.found["score"]
    assert few.half_width["score"] > 2 * many.half_width["score"]
    assert many.found["cer"] < 0.1


@pytest.mark.parametrize(
    ("test", "difference", "votes"),
    [("dictation", 3, 240), ("mos", 1, 240), ("smos", 1, 240), ("cmos", 1, 240), ("ab", 0.5, 240), ("mushra", 30, 960)],
)
def test_every_test_can_be_simulated_and_the_analysis_finds_its_truth(kolisten, tmp_path, test, difference, votes):
    study = write_study(tmp_path / "study", [f"문장 {'가' * length}" for length in range(1, 21)])
    options = [study, "--test", test, "--difference", difference, "--listeners", 12]
    assert "is found at least 80% of the time" in kolisten("simulate", *options, "--runs", 10).out
    assert kolisten("simulate", *options, "--out", "votes.csv").code == 0
    results = analyse_tidy(read_votes(tmp_path / "votes.csv"), options=Options(one_look=True))
    assert (results.design.test.name, results.rows["simulated"].sum()) == (test, votes)
    assert results.error_measure == ("cer" if test == "dictation" else None)
    pair = results.comparisons.query("system_a == 'alpha' and system_b == 'bravo'").iloc[0]
    assert (pair["better"], pair["difference"]) == ("alpha", pytest.approx(difference, rel=0.35))


def test_votes_on_the_shipped_clips_in_another_test_can_be_reported(kolisten):
    assert kolisten("simulate", "--test", "proofread", "--listeners", 5, "--out", "votes.csv").code == 0
    assert "100 votes · 5 listeners" in kolisten("report", "votes.csv").out


@pytest.mark.parametrize("test", ["mos", "cmos", "ab"])
def test_the_true_difference_is_what_any_panel_gives_in_the_long_run(test):
    clips, settings, rng = placeholder_clips(2, 100, 20), Settings(test=test), np.random.default_rng(0)
    planned = Scenario(clips, truths_for(clips, 0.5, 0, 0, settings=settings), 20, 0, settings)
    panel = Panel(deal(planned, 100, Random(0)), planned)
    differences = [simulated_fit(panel.answer(rng), settings, "score").pairs.difference for _ in range(25)]
    assert np.mean(differences) == pytest.approx(0.5, abs=0.03)


def test_a_margin_is_passed_with_enough_listeners_and_seldom_by_mistake():
    margin = {"score": 0.6}
    few, many = (power(scenario(0, 0), listeners, 40, margin).passed["score"] for listeners in (5, 80))
    assert few < 0.4 < 0.8 < many
    assert power(scenario(0.6, 0), 80, 40, margin).passed["score"] < 0.1


@pytest.mark.parametrize(("test", "difference"), [("mos", 0.3), ("ab", 0.25), ("mushra", 5), ("proofread", 0.1)])
def test_the_formula_asks_for_about_enough_listeners(test, difference):
    clips, settings = placeholder_clips(2, 300, 20), Settings(test=test)
    planned = Scenario(clips, truths_for(clips, difference, 0, 0, settings=settings), settings.sitting, 0, settings)
    (found,) = power(planned, listeners_needed(settings, 2, 300, difference), runs=100).found.values()
    assert 0.68 < found < 0.93
    assert listeners_needed(settings, 2, 5, difference / 2) is None


def test_simulated_proofreaders_mark_words_and_see_no_withheld_sentence(kolisten, tmp_path):
    sentences = [f"문장 {'가' * length}" for length in range(3, 63)] + [{"text": "비밀 문장", "held_out": True}]
    study = write_study(tmp_path / "study", sentences, test="proofread")
    assert "True fault rates: 5.0%" in kolisten("simulate", study, "--listeners", 5, "--runs", 10).out
    assert kolisten("simulate", study, "--difference", 0.5, "--listeners", 18, "--out", "votes.csv").code == 0
    results = analyse_tidy(read_votes(tmp_path / "votes.csv"))
    assert (results.counts.simulated, results.comparisons["better"].item()) == (360, "alpha")
    assert results.words.query("faulty")["word"].str.startswith("가").mean() > 0.95
    assert "비밀" not in (tmp_path / "votes.csv").read_text(encoding="utf-8")


def test_english_answers_are_mistyped_in_english(kolisten, tmp_path):
    study = write_study(tmp_path / "study", ["Please wait here", "Turn left now", "Show your card"], language="en")
    assert kolisten("simulate", study, "--cer", 0.2, "--listeners", 5, "--out", "votes.csv").code == 0
    votes = read_votes(tmp_path / "votes.csv")
    assert all(map(str.isascii, votes["heard"])) and votes["errors"].sum() > 20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--test", "mos", "--difference", 5], "at most 3.6"),
        (["--test", "mos", "--margin", "cer=0.02"], "only score can be simulated"),
        (["--margin", "cer=2"], "would let any system pass"),
        (["--difference", "nan"], "--difference"),
    ],
)
def test_a_plan_that_makes_no_sense_is_refused(kolisten, tmp_path, options, message):
    done = kolisten("simulate", write_study(tmp_path / "study"), *options)
    assert (done.code, message in done.err) == (2, True)
