import numpy as np
import pandas as pd
import pytest

import kolisten
from benchmarks.calibration_panels import calibrate, drifting_panels, unequal_sentences
from kolisten.evaluation.stats.adjusted import adjusted_means
from kolisten.evaluation.stats.fits import Setup
from kolisten.evaluation.stats.intervals import mean
from tests.analysis.tables import crossed, timed, with_texts
from tests.helpers import SENTENCES, outside_data


def later(votes):
    return votes.assign(listener="later " + votes["listener"])


def pair_of(results, a, b, measure="score"):
    return results.comparisons.set_index(["system_a", "system_b", "measure"]).loc[a, b, measure]


def test_it_is_least_squares_with_a_level_for_each_listener_and_sentence():
    votes = crossed({"a": 7, "b": 6, "c": 4}).sample(150, random_state=0)
    levels = [pd.get_dummies(votes[name], dtype=float) for name in ("listener", "sentence")]
    matrix = np.column_stack([pd.get_dummies(votes["system"]), *(each - each.mean() for each in levels)])
    expected = np.linalg.lstsq(matrix, votes["score"])[0][:3]
    assert list(adjusted_means(votes, "score", Setup()).values) == pytest.approx(expected, abs=1e-3)


def test_a_balanced_design_keeps_its_plain_means_and_their_intervals():
    votes = crossed()
    fit = adjusted_means(votes, "score", Setup())
    assert pytest.approx(mean(votes, "score").to_numpy()[:, :3]) == np.array([fit.values, fit.low, fit.high]).T


def test_a_lenient_last_panel_does_not_name_the_winner():
    results = kolisten.analyse(pd.read_csv(outside_data("tables/drifting_panels.csv")))
    assert (results.systems["score"].idxmax(), results.measures.index[0]) == ("fourth", "first")
    assert pair_of(results, "first", "fourth")["better"] == "first"
    assert list(results.measures.loc["first", ["rank_best", "rank_worst"]]) == [1, 1]


@pytest.mark.parametrize("same_listeners", [True, False])
def test_the_easy_half_of_the_sentences_is_no_lead(same_listeners):
    votes = crossed({"all": 5, "other": 5, "half": 4}, listeners=20, sentences=20)
    easy = votes["sentence"].str.len() == 2
    votes = votes.assign(score=votes["score"] + 4 * easy)[easy | (votes["system"] != "half")]
    if not same_listeners:
        votes.loc[votes["system"] == "half", "listener"] += " apart"
    results = kolisten.analyse(votes, scale=(0, 20))
    pair = pair_of(results, "all", "half")
    assert (results.systems["score"].idxmax(), results.measures.index[-1]) == ("half", "half")
    assert (pair["difference"], pair["like_sentences"]) == (pytest.approx(1, abs=0.3), True)
    assert (pair["linked"], pair["votes_apart"]) == (same_listeners, 0)


def test_systems_that_no_listeners_link_are_compared_by_plain_means_unless_heard_at_different_times():
    early, late = crossed({"a": 7}), later(crossed({"b": 4}, seed=1))
    together = kolisten.analyse(pd.concat([timed(early), timed(late)]))
    pair, plain = together.comparisons.iloc[0], together.systems["score"]
    assert (pair["better"], pair["linked"], pair["difference"]) == ("a", False, pytest.approx(plain["a"] - plain["b"]))
    pair = kolisten.analyse(pd.concat([timed(early), timed(late, "2026-02-01")])).comparisons.iloc[0]
    assert (pair["better"], pair["state"], np.isnan(pair["p"])) == (None, "apart", True)


@pytest.mark.parametrize(("months", "state"), [((1, 3), "apart"), ((2, 2), "better")])
def test_a_system_that_was_heard_before_and_after_another_was_not_heard_with_it(months, state):
    first, second = (timed(crossed({"a": 7}), f"2026-0{month}-01") for month in months)
    between = timed(crossed({"b": 4}, seed=1), "2026-02-01").assign(listener=lambda votes: "b" + votes["listener"])
    assert kolisten.analyse(pd.concat([first, later(second), between])).comparisons["state"].item() == state


def test_well_heard_systems_are_compared_on_the_few_sentences_that_they_share():
    votes = crossed({"easy": 5, "hard": 5}, sentences=60)
    number = votes["sentence"].str[1:].astype(int)
    votes = votes.assign(score=votes["score"] + 3 * (number < 28))
    own = np.where(votes["system"] == "easy", number < 32, number >= 28)
    pairs = kolisten.analyse(votes[own], scale=(0, 20)).comparisons
    assert pairs[["better", "like_sentences"]].to_numpy().tolist() == [[None, True]]
    pair = pair_of(kolisten.analyse(with_texts(votes, 6 * (number >= 32))[own], scale=(0, 20)), "easy", "hard", "cer")
    assert (pair["difference"], pair["like_sentences"]) == (0, True)


def test_raters_who_come_back_more_lenient_do_not_lift_the_newcomer():
    january, february = crossed({"old": 5, "other": 4}, sentences=30), crossed({"old": 7, "new": 7}, seed=1)
    votes = pd.concat([timed(january), timed(february, "2026-02-01")])
    pair = pair_of(kolisten.analyse(votes), "new", "old")
    assert (pair["better"], pair["difference"]) == (None, pytest.approx(0, abs=0.4))


@pytest.mark.parametrize("links", [1, 3])
def test_a_few_votes_that_link_two_panels_settle_nothing(links):
    early, late = crossed({"a": 5, "b": 5}, 40), later(crossed({"c": 5, "d": 5}, 40, seed=1))
    bridge = [(f"both {n}", system, f"s{n}", score) for n in range(links) for system, score in (("b", 6), ("c", 5))]
    results = kolisten.analyse(pd.concat([early, late, pd.DataFrame(bridge, columns=early.columns)]))
    assert results.comparisons["better"].isna().all()


def test_systems_with_sentences_of_their_own_are_still_compared():
    votes = crossed().assign(
        sentence=lambda votes: votes["sentence"] + votes["system"].map({"alpha": "1", "bravo": "2"})
    )
    pairs = kolisten.analyse(with_texts(votes, 10 - votes["score"])).comparisons
    assert pairs[["better", "like_sentences"]].to_numpy().tolist() == [["alpha", False]] * 2


@pytest.mark.parametrize("with_times", [False, True])
def test_a_late_systems_errors_are_compared_on_the_listeners_who_had_it(with_times):
    early, sloppy = with_texts(crossed({"a": 5, "old": 5})), later(with_texts(crossed({"a": 5, "new": 5}), lost=5))
    if with_times:
        early, sloppy = timed(early, seconds_apart=0), timed(sloppy, "2026-02-01", seconds_apart=0)
    results = kolisten.analyse(pd.concat([early, sloppy]))
    pair = pair_of(results, "a", "new", "cer")
    assert (pair["difference"], pair["better"], pair["votes_apart"]) == (pytest.approx(0), None, 120)
    unlinked = pair_of(results, "new", "old", "cer")
    assert (unlinked["linked"], unlinked["state"]) == (False, "apart")


def test_identical_answers_show_no_difference_however_unevenly_the_sentences_were_heard():
    rows = [
        (f"L{listener}", "ab"[listener < (7 if number < 2 else 1)], f"s{number}", text, "" if number < 2 else text)
        for number, text in enumerate([*SENTENCES, "여섯째 문장"])
        for listener in range(8)
    ]
    results = kolisten.analyse(pd.DataFrame(rows, columns=["listener", "system", "sentence", "reference", "heard"]))
    assert results.systems["cer"].diff().iloc[1] > 0.4
    pair = results.comparisons.iloc[0]
    assert (pair["difference"], pair["better"], pair["like_sentences"]) == (pytest.approx(0), None, True)


@pytest.mark.parametrize(("speakers", "by_speaker"), [(3, False), (6, True)])
def test_a_lead_that_depends_on_the_speaker_is_not_settled_where_there_are_enough(speakers, by_speaker):
    votes = crossed({"a": 5, "b": 4}, listeners=20, sentences=120)
    speaker = votes["sentence"].str[1:].astype(int) % speakers
    votes["score"] += (votes["system"] == "a") * (speaker % 3 - 1) * 2
    results = kolisten.analyse(votes.assign(speaker=speaker), scale=(-9, 19))
    assert (results.by_speaker, results.comparisons["better"].item()) == (by_speaker, None if by_speaker else "a")
    assert results.breakdowns["speaker"].loc[("2", "a"), "score"] == pytest.approx(7, abs=0.5)


@pytest.mark.parametrize("design", [drifting_panels, unequal_sentences])
@pytest.mark.slow
def test_intervals_hold_the_truth(design):
    held, plain_held, false_winners, _ = calibrate(design, 30, runs=80)  # the benchmark has runs for closer limits
    assert held > 0.88 > 0.5 > plain_held
    assert false_winners < 0.12
