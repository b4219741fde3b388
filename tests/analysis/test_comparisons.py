from random import Random

import numpy as np
import pytest

from kolisten.evaluation.analysis.analyse import analyse, analyse_tidy
from kolisten.evaluation.analysis.comparisons import undisputed_verdicts
from kolisten.evaluation.analysis.options import Options
from kolisten.evaluation.analysis.rules import Rules
from kolisten.evaluation.simulation.panel import Panel, deal
from kolisten.evaluation.simulation.power import power
from kolisten.evaluation.simulation.scenario import Scenario, Truth, placeholder_clips
from kolisten.evaluation.votes.design import Declared
from kolisten.evaluation.votes.importers.reading import tidy_votes
from kolisten.storage.votes import votes_frame
from tests.analysis.tables import crossed, typed


def test_a_high_score_and_a_low_cer_are_better():
    votes = votes_frame(typed())
    votes = votes.assign(score_clarity=10 - votes["score"])
    verdicts = analyse(votes, one_look=True).comparisons.set_index("measure")["better"]
    assert verdicts.to_dict() == {"score": "alpha", "score_clarity": "bravo", "cer": "alpha"}


@pytest.mark.parametrize(("listeners", "sentences", "needs"), [(2, 10, "listeners"), (10, 2, "sentences")])
def test_no_interval_names_what_is_short(listeners, sentences, needs):
    pair = analyse(crossed(listeners=listeners, sentences=sentences)).comparisons.iloc[0]
    assert (pair["better"], pair["state"], pair["needs"]) == (None, "too_few", needs)


def test_a_lead_that_depends_on_the_sentence_needs_sentences():
    votes = crossed({"alpha": 5, "bravo": 5}, listeners=60, sentences=5)
    votes.loc[votes["system"] == "alpha", "score"] += votes["sentence"].map(
        {"s0": 3, "s1": 2, "s2": -2, "s3": -1, "s4": 1}
    )
    pair = analyse(votes).comparisons.iloc[0]
    assert pair["needs"] == "sentences"


@pytest.mark.slow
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
        pair = undisputed_verdicts(votes, Rules(), "score").pairs.iloc[0]
        if pair["needs"] == "listeners":
            asked.append(pair["more_listeners"])
    assert 0.65 < power(scenario, 20 + int(np.median(asked)), runs=100).found["score"] < 0.92


def test_open_comparisons_make_a_rank_a_range():
    results = analyse(crossed({"a": 8, "b": 4, "c": 4, "d": 1}))
    assert results.measures[["score_rank_best", "score_rank_worst"]].to_numpy().tolist() == [
        [1, 1],
        [2, 3],
        [2, 3],
        [4, 4],
    ]


def unanimous(listeners, sentences, a=5, b=6):
    votes = crossed({"a": 0, "b": 0}, listeners, sentences)
    return votes.assign(score=votes["system"].map({"a": a, "b": b}))


@pytest.mark.parametrize(
    ("votes", "state"),
    [
        (unanimous(3, 10), "open"),
        (unanimous(5, 10, 1, 5), "open"),
        (unanimous(3, 3).assign(score=lambda votes: votes["score"] + (votes.index == 17)), "open"),
        (unanimous(3, 10).assign(score=lambda votes: votes["score"] + votes["listener"].str[1].astype(int)), "open"),
        (unanimous(3, 10, 5.1, 5.3), "open"),
        (unanimous(6, 10), "better"),
    ],
)
def test_a_few_unanimous_listeners_are_not_certainty(votes, state):
    pair = analyse(votes).comparisons.iloc[0]
    assert (pair["state"], pair["high"] < 0) == (state, state == "better")
    assert pair["p"] == pytest.approx(2 ** (1 - votes["listener"].nunique()))  # the sign test


def test_alike_is_said_only_inside_a_declared_margin():
    def state(votes, **margins):
        return analyse_tidy(tidy_votes(votes), options=Options(margins=margins)).comparisons["state"].item()

    equal = {"a": 5, "b": 5}
    many, few = crossed(equal, 40, 40), crossed(equal, 4, 4)
    assert [state(many), state(many, score=0.5), state(few, score=0.5)] == ["open", "alike", "open"]
    assert state(unanimous(3, 3, 5, 5), score=0.5) == "open"


@pytest.mark.parametrize("watched", [False, True])
def test_intervals_stay_inside_the_scale(watched):
    votes = unanimous(4, 3, 5, 1)
    votes.loc[votes["listener"] == "L0", "score"] = [4, 4, 4, 3, 3, 3]
    results = analyse(votes, Declared(scale=(1, 5)), watched=watched)
    assert (results.systems["score_high"]["a"], results.systems["score_low"]["b"]) == (5, 1)
    assert -4 <= results.pairs["low"].item() < results.pairs["high"].item() == 4


def test_three_listeners_do_not_show_that_sentences_are_the_obstacle():
    votes = crossed({"a": 5, "b": 5}, listeners=3, sentences=4)
    votes["score"] = 5 + (votes["system"] == "a") * votes["sentence"].map({"s0": 4, "s1": -4, "s2": 3, "s3": -2})
    assert analyse(votes).comparisons["needs"].tolist() == ["listeners"]


def test_a_rate_that_is_the_same_in_every_answer_is_not_certain():
    votes = crossed({"a": 5}, listeners=4, sentences=10).assign(reference="가나다라", heard="가나")
    system = analyse(votes).systems.loc["a"]
    assert list(system[["cer_low", "cer", "cer_high"]]) == pytest.approx([0.5 * (1 - 3 / 10), 0.5, 0.5 + 0.5 * 3 / 10])
