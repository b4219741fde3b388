from random import Random

import numpy as np
import pytest

from evaluation.analysis.analyse import analyse
from evaluation.analysis.comparisons import rank_ranges
from evaluation.simulation.panel import Panel, deal
from evaluation.simulation.power import power
from evaluation.simulation.scenario import Scenario, Truth, placeholder_clips
from storage.frames import to_frame
from tests.analysis.tables import crossed, typed


def test_a_high_score_and_a_low_cer_are_better():
    votes = to_frame(typed())
    votes = votes.assign(score_clarity=10 - votes["score"])
    assert list(analyse(votes).comparisons["verdict"]) == [
        "alpha is rated higher than bravo.",
        "bravo is rated higher for clarity than alpha.",
        "alpha is easier to understand than bravo.",
    ]


@pytest.mark.parametrize(("listeners", "sentences", "needs"), [(2, 10, "listeners"), (10, 2, "sentences")])
def test_no_interval_names_what_is_short(listeners, sentences, needs):
    pair = analyse(crossed(listeners=listeners, sentences=sentences)).comparisons.iloc[0]
    assert pair["better"] is None
    assert pair["verdict"].endswith(f"too few {needs} for an interval.")


def test_a_lead_that_depends_on_the_sentence_needs_sentences():
    votes = crossed({"alpha": 5, "bravo": 5}, listeners=60, sentences=5)
    votes.loc[votes["system"] == "alpha", "score"] += votes["sentence"].map(
        {"s0": 3, "s1": 2, "s2": -2, "s3": -1, "s4": 1}
    )
    pair = analyse(votes).comparisons.iloc[0]
    assert (pair["needs"], "more sentences are needed" in pair["verdict"]) == ("sentences", True)


def test_the_listeners_asked_for_are_about_enough():
    truths = {"system 1": Truth(6.8, 0), "system 2": Truth(6.3, 0)}
    scenario = Scenario(placeholder_clips(2, 100, 20), truths, clips_each=20, seed=0)
    panel, rng = Panel(deal(scenario, 20, Random(0)), scenario), np.random.default_rng(0)
    asked = []
    while len(asked) < 15:
        votes = panel.answer(rng)
        # The advice supposes that the difference seen is the true one, so make it so.
        votes["score"] += votes["system"].map({"system 1": 0.5, "system 2": 0}) - votes.groupby("system")[
            "score"
        ].transform("mean")
        pair = analyse(votes).comparisons.iloc[0]
        if pair["needs"] == "listeners":
            asked.append(pair["more_listeners"])
    assert 0.65 < power(scenario, 20 + int(np.median(asked)), runs=100).found["score"] < 0.92


def test_open_comparisons_make_a_rank_a_range():
    results = analyse(crossed({"a": 8, "b": 4, "c": 4, "d": 1}))
    assert rank_ranges(results.comparisons, results.systems.index).to_numpy().tolist() == [
        [1, 1],
        [2, 3],
        [2, 3],
        [4, 4],
    ]
