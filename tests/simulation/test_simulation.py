from random import Random

import numpy as np
import pandas as pd
import pytest

from evaluation.simulation.panel import Panel, deal
from evaluation.simulation.power import power
from evaluation.simulation.scenario import Scenario, placeholder_clips, truths_for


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
