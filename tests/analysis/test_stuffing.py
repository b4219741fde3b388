import numpy as np
import pandas as pd
import pytest

from kolisten.evaluation.analysis.analyse import analyse
from tests.analysis.tables import crossed, exported, timed

HONEST = timed(crossed({"alpha": 6.5, "bravo": 5.5}, listeners=30)).assign(clip_seconds=3.0, seconds=9.0)


def with_stuffing(listeners, seconds_apart, honest=HONEST, **columns):
    """300 more votes, all against alpha, from so many keys."""
    vote = np.arange(300)
    fake = pd.DataFrame(
        {
            "listener": [f"bot{number:03}" for number in vote * listeners // 300],
            "system": np.where(vote % 2, "alpha", "bravo"),
            "sentence": [f"s{number}" for number in vote // 2 % 10],
            "score": np.where(vote % 2, 0, 10),
        }
    )
    fake = timed(fake, "2026-02-01", seconds_apart).assign(clip_seconds=3.0, seconds=9.0, **columns)
    return analyse(exported(pd.concat([honest, fake])))


def changes(results):
    found = [each for each in results.sensitivities if each.cause != "flagged"]
    return {each.cause: (each.votes, list(each.comparisons.query("changed")["better"])) for each in found}


def state(results):
    return results.comparisons["state"].item()


def test_honest_votes_raise_no_doubt():
    results = analyse(HONEST)
    assert (results.comparisons["better"].item(), changes(results)) == ("alpha", {})


def test_hasty_votes_do_not_count():
    results = with_stuffing(300, 0.005, hasty="not_fetched")
    pd.testing.assert_frame_equal(results.pairs, analyse(HONEST).pairs)
    assert (results.counts.hasty_dropped, changes(results)) == (300, {})


def test_a_study_that_keeps_them_has_no_verdict_that_rests_on_them():
    results = with_stuffing(15, 20, hasty="too_soon", question_id="kept")
    assert (state(results), results.counts.hasty, changes(results)) == ("disputed", 300, {"hasty": (300, ["alpha"])})
    assert all("too_fast" in flags for name, flags in results.listeners["flags"].items() if "bot" in name)


@pytest.mark.parametrize(
    ("listeners", "seconds_apart", "causes"),
    [(300, 0.005, ["few_votes", "burst"]), (300, 60, ["few_votes"]), (15, 0.005, ["hasty", "burst"])],
)
def test_unmarked_stuffing_wins_nothing(listeners, seconds_apart, causes):
    results = with_stuffing(listeners, seconds_apart)
    assert results.comparisons["better"].item() != "bravo"
    assert {cause: votes for cause, (votes, _) in changes(results).items()} == dict.fromkeys(causes, 300)


def test_one_network_cannot_reverse_the_others():
    results = with_stuffing(24, 20, doubtful_group=1)
    assert (state(results), changes(results)) == ("disputed", {"network": (300, ["alpha"])})
    assert results.measures[["rank_best", "rank_worst"]].to_numpy().tolist() == [[1, 2], [1, 2]]


def test_a_classroom_gets_its_verdict_and_hides_no_stuffing():
    classroom = HONEST.assign(doubtful_group=1)
    assert analyse(exported(classroom)).comparisons["better"].item() == "alpha"
    assert state(with_stuffing(24, 20, classroom, doubtful_group=2)) == "disputed"
