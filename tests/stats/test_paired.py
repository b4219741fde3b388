import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import kolisten
from benchmarks.calibration_tests import comparison_coverage, rating_coverage
from kolisten.evaluation.stats.fits import Setup
from kolisten.evaluation.stats.paired import paired_scores
from tests.analysis.tables import compared
from tests.stats.test_intervals import textbook

TRIANGLE = {("a", "b"): 0.5, ("b", "c"): 0.5, ("a", "c"): 1.4}


def analyse(votes):
    return kolisten.analyse(votes, positive="b" if "score" in votes else None)


def test_a_pair_has_the_mean_of_its_votes_in_both_orders():
    votes = compared({("new", "old"): 0.5}, order_effect=0.4)
    lead = votes["score"].where(votes["system_b"] == "new", -votes["score"])
    error, freedom = textbook(votes, (lead - lead.mean()) / len(lead))
    results = analyse(votes)
    pair = results.pairs.iloc[0]
    assert (pair["system_a"], pair["difference"]) == ("new", pytest.approx(lead.mean()))
    assert (pair["low"], pair["high"]) == pytest.approx(stats.t.interval(0.95, freedom, lead.mean(), error))
    assert list(results.systems["score"]) == pytest.approx([lead.mean() / 2, -lead.mean() / 2])
    assert 2 * results.systems["score_low"].iloc[0] == pytest.approx(pair["low"])
    assert results.order_effect.value == pytest.approx(votes["score"].mean())
    assert (results.error_measure, results.verdict_measures, results.breakdowns) == (None, ("score",), {})


def test_uneven_orders_do_not_turn_a_lead_into_an_order_effect():
    votes = compared({("new", "old"): 2}, listeners=30)
    mostly_second = votes[(votes["system_b"] == "new") | (votes["listener"] < "L2")]
    assert mostly_second["score"].mean() > 0.5
    effect = analyse(mostly_second).order_effect
    assert -0.35 < effect.low < 0 < effect.high < 0.35
    assert analyse(votes[votes["system_b"] == "new"]).order_effect is None


def design_matrix(votes):
    return (pd.get_dummies(votes["system_b"], dtype=float) - pd.get_dummies(votes["system_a"], dtype=float)).to_numpy()


def test_graded_comparisons_are_ranked_by_least_squares():
    votes = compared(TRIANGLE).sample(250, random_state=0)
    matrix = design_matrix(votes)
    values = np.linalg.pinv(matrix) @ votes["score"].to_numpy()
    results = analyse(votes)
    assert (results.ranking.method, list(results.systems["score"])) == ("least_squares", pytest.approx(values))
    error, freedom = textbook(votes, np.linalg.pinv(matrix)[0] * (votes["score"] - matrix @ values))
    assert results.systems["score_high"]["a"] == pytest.approx(
        values[0] + stats.t.ppf(0.975, freedom) * error, abs=2e-3
    )


def test_choices_are_ranked_by_bradley_terry_and_a_tie_is_half_a_win():
    votes = compared(TRIANGLE, choices=True).sample(250, random_state=0)
    matrix, won = design_matrix(votes), votes["winner"].map({"first": 0, "tie": 0.5, "second": 1}).to_numpy()

    def misfit(values):
        odds = matrix @ values
        return values.sum() ** 2 - won @ special.log_expit(odds) - (1 - won) @ special.log_expit(-odds)

    results = analyse(votes)
    assert list(results.systems["score"]) == pytest.approx(optimize.minimize(misfit, np.zeros(3)).x, abs=1e-4)
    pair = results.comparisons.iloc[0]
    assert pair["preference"] == pytest.approx((pair["a_wins"] + pair["ties"] / 2) / pair["votes"])
    assert 0 < pair["preference_low"] < pair["preference"] < pair["preference_high"] < 1
    assert not results.ranking.smoothed


def test_a_system_that_wins_every_vote_still_gets_a_finite_rank_and_an_interval():
    results = analyse(compared({("a", "b"): 9, ("b", "c"): 0}, choices=True))
    best, pair = results.systems.loc["a"], results.comparisons.iloc[0]
    assert results.ranking.smoothed
    assert 0 < best["score_low"] < best["score"] - 1 < 10
    assert (pair["better"], pair["preference"], pair["preference_high"]) == ("a", 1, 1)
    assert pair["preference_low"] < 0.9


def test_systems_that_meet_only_a_baseline_are_compared_through_it():
    pairs = analyse(compared({("a", "base"): 1.5, ("b", "base"): 0.2})).comparisons.set_index(["system_a", "system_b"])
    through = pairs.loc[("a", "b")]
    assert (through["direct"], through["better"]) == (False, "a")
    assert through["difference"] == pytest.approx(pairs["difference"]["a", "base"] - pairs["difference"]["b", "base"])


def test_a_share_implied_through_a_baseline_has_the_interval_of_its_log_odds():
    votes = compared({("a", "base"): 1.5, ("b", "base"): 0.2})
    pairs = paired_scores(votes.assign(score=np.sign(votes["score"])), "score", Setup(choices=True)).pairs
    for sequential in (False, True):
        low, high, _ = pairs.test(sequential)
        assert np.arctanh(low[0]) + np.arctanh(high[0]) == pytest.approx(2 * np.arctanh(pairs.difference[0]))
        assert low[0] < pairs.difference[0] < high[0] < 1


@pytest.mark.parametrize("choices", [False, True])
def test_systems_that_no_pairs_connect_are_not_compared(choices):
    results = analyse(compared({("a", "b"): 1, ("c", "d"): 1}, choices=choices))
    assert results.ranking.groups == (("a", "b"), ("c", "d"))
    assert list(results.comparisons["state"]) == ["better", *["apart"] * 4, "better"]
    assert results.pairs["difference"].isna().sum() == 4


def test_systems_given_as_numbers_stay_numbers():
    assert analyse(compared({(10, 2): 1})).systems["score"].idxmax() == 10


@pytest.mark.parametrize("watched", [False, True])
@pytest.mark.parametrize(("listeners", "sentences"), [(3, 10), (5, 6), (10, 3), (6, 5), (12, 10)])
def test_intervals_are_apart_only_where_there_is_a_winner(listeners, sentences, watched):
    votes = compared({("new", "old"): 9}, listeners, sentences, choices=True).iloc[1:]  # 29 wins to none, and others
    results = kolisten.analyse(votes, watched=watched)
    apart = results.systems.loc["new", "score_low"] > results.systems.loc["old", "score_high"]
    assert apart == (results.comparisons["better"].item() == "new")


def test_with_a_baseline_each_score_is_against_it():
    results = analyse(compared({("a", "base"): 1.5, ("b", "base"): -0.4}))
    against = results.pairs.query("system_b == 'base'")[["difference", "low", "high"]].to_numpy()
    scores = results.systems[["score", "score_low", "score_high"]].to_numpy()
    assert (results.ranking.baseline, list(scores[2])) == ("base", [0, 0, 0])
    assert scores[:2] == pytest.approx(against)


@pytest.mark.parametrize(("coverage", "test"), [(comparison_coverage, "ab"), (rating_coverage, "mos")])
@pytest.mark.slow
def test_intervals_hold_the_truth(coverage, test):
    shares = coverage(test, 30, 20, runs=80)  # the benchmark has enough runs for closer limits
    assert shares.between(0.87, 1).all(), shares
