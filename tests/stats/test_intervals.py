import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.calibration import TARGETS, calibrate
from kolisten.evaluation.stats.differences import benjamini_hochberg, holm
from kolisten.evaluation.stats.intervals import mean, pair_tests, rate, rate_contrast, share
from kolisten.evaluation.stats.standard_errors import SENTENCES
from tests.analysis.tables import crossed


def textbook(rows, u):
    """The standard error and degrees of freedom, computed the slow and obvious way."""

    def variance(*columns):
        sums = u.groupby([rows[column] for column in columns]).sum()
        return len(sums) / (len(sums) - 1) * (sums**2).sum()

    listener, sentence = variance("listener"), variance("sentence")
    total = max(listener + sentence - variance("listener", "sentence"), listener, sentence)
    return total**0.5, min(rows["listener"].nunique(), rows["sentence"].nunique()) - 1


def residuals(rows):
    scores = rows.groupby("system")["score"]
    return (rows["score"] - scores.transform("mean")) / scores.transform("size")


@pytest.fixture(params=range(3))
def ragged(request):
    """Cells are missing or doubled, and one system has only some of the listeners."""
    rows = crossed({"a": 7, "b": 6, "c": 6}, seed=request.param).sample(200, replace=True, random_state=request.param)
    return rows[(rows["system"] != "c") | (rows["listener"] > "L3")].reset_index(drop=True)


def test_a_mean_has_the_two_way_clustered_interval(ragged):
    table = mean(ragged, "score")
    for system, rows in ragged.groupby("system"):
        error, freedom = textbook(rows, residuals(rows))
        expected = stats.t.interval(0.95, freedom, rows["score"].mean(), error)
        assert tuple(table.loc[system, ["low", "high"]]) == pytest.approx(expected)


def test_differences_share_their_clusters(ragged):
    pairs, uncorrected = pair_tests(ragged, "score", rates=False), []
    for pair in pairs.itertuples():
        rows = ragged[ragged["system"].isin([pair.system_a, pair.system_b])]
        error, freedom = textbook(rows, residuals(rows) * np.where(rows["system"] == pair.system_a, 1, -1))
        means = rows.groupby("system")["score"].mean()
        difference = means[pair.system_a] - means[pair.system_b]
        assert (pair.low, pair.high) == pytest.approx(stats.t.interval(0.95, freedom, difference, error))
        uncorrected.append(2 * stats.t.sf(abs(difference) / error, freedom))
    assert list(pairs["p"]) == pytest.approx(holm(np.array(uncorrected)))


def test_holm():
    corrected = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9]))
    assert list(corrected) == pytest.approx([0.03 * 3, np.nan, 0.01 * 4, 0.03 * 3, 0.9], nan_ok=True)


def test_benjamini_hochberg_counts_the_tests_that_are_left_out():
    p = np.array([0.04, 0.001, 1, 0.03])
    expected = stats.false_discovery_control([*p, 1, 1])[:4]
    assert list(benjamini_hochberg(p, 6)) == pytest.approx(expected)


def test_a_rate_is_pooled_and_its_interval_is_on_the_log_scale():
    rows = crossed({"a": 3}, listeners=5, sentences=40)
    rows["length"] = 10 + rows["sentence"].str.len() * 5
    pooled = rows["score"].sum() / rows["length"].sum()
    error, freedom = textbook(rows, (rows["score"] - pooled * rows["length"]) / rows["length"].sum())
    factor = np.exp(stats.t.ppf(0.975, freedom) * error / pooled)
    assert list(rate(rows, "score", "length").iloc[0]) == pytest.approx([pooled, pooled / factor, pooled * factor, 200])


def test_errors_in_two_sentences_widen_a_rate_beyond_its_count_of_sentences():
    rows = crossed({"a": 3}, listeners=30, sentences=40).assign(length=20)
    rows["errors"] = rows["sentence"].isin(["s1", "s2"]) * 4
    error, _ = textbook(rows, (rows["errors"] - 0.01 * 20) / (20 * len(rows)))
    multiple = np.log(rate(rows, "errors", "length")["high"].item() / 0.01) * 0.01 / error
    assert stats.t.ppf(0.975, 5) < multiple < stats.t.ppf(0.975, 4)  # not the 29 degrees of freedom of 30 listeners


def test_no_errors_are_bounded_by_the_rule_of_three():
    counts = crossed(sentences=30).assign(errors=0, length=10), "errors", "length"
    assert rate(*counts)[["value", "low", "high"]].to_numpy().tolist() == [[0, 0, 3 / 30]] * 2
    assert list(pair_tests(*counts).iloc[0][["low", "high", "p"]]) == pytest.approx([-3 / 30, 3 / 30, 1])


@pytest.mark.parametrize("seed", range(10))
def test_the_interval_of_two_rates_leaves_zero_out_when_p_says_so(seed):
    rows = crossed({"a": 1, "b": 1.3}, seed=seed).assign(length=20)
    pair = pair_tests(rows, "score", "length").iloc[0]
    assert (pair["p"] < 0.05) == (not pair["low"] <= 0 <= pair["high"])


def test_a_share_stays_between_0_and_1():
    rows = crossed({"all": 1, "most": 1, "none": 1}, listeners=4, sentences=6)
    rows["hit"] = (rows["system"] == "all") | ((rows["system"] == "most") & (rows["sentence"] != "s0"))
    table = share(rows, "hit")
    assert table.loc[["all", "none"], ["low", "high"]].to_numpy().tolist() == [[0.5, 1], [0, 0.5]]
    assert 0 < table.loc["most", "low"] < 5 / 6 < table.loc["most", "high"] < 1


def test_sentences_alone_give_the_paired_t_test():
    rows = crossed(listeners=1, sentences=15).drop(columns="listener")
    scores = rows.pivot(index="sentence", columns="system", values="score")
    expected = stats.ttest_rel(scores["alpha"], scores["bravo"])
    pair = pair_tests(rows, "score", clusters=SENTENCES, rates=False).iloc[0]
    side_by_side = scores.reset_index().assign(system="both", one=1)
    same = rate_contrast(side_by_side, ("alpha", "one"), ("bravo", "one"), clusters=SENTENCES)
    assert list(pair[["low", "high", "p"]]) == pytest.approx([*expected.confidence_interval(), expected.pvalue])
    assert [*same.low, *same.high] == pytest.approx(list(expected.confidence_interval()))


@pytest.mark.parametrize("estimate", [mean, rate, share])
def test_a_system_with_too_few_listeners_has_no_interval_and_wins_nothing(estimate):
    rows = crossed().query("system == 'alpha' or listener == 'L0'").eval("part = score / 10")
    assert estimate(rows, "part")["low"].isna().tolist() == [False, True]
    assert pair_tests(rows, "part", rates=estimate is rate)[["low", "high", "p"]].isna().all(axis=None)


@pytest.mark.parametrize(("listeners", "bad_clips"), [(10, 0.1), (60, None)])
@pytest.mark.slow
def test_intervals_hold_the_truth(listeners, bad_clips):
    runs = 50
    shares = calibrate(listeners, 20, runs, bad_clips)
    chance = 2 * (0.95 * 0.05 / runs) ** 0.5  # the benchmark has enough runs to do without this allowance
    targets = pd.DataFrame(TARGETS, index=["low", "high"]).T
    assert shares["ours"].between(targets["low"] - chance, targets["high"] + chance).all(), shares
    assert shares.loc["score", "naive"] < 0.85
