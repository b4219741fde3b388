import numpy as np
import pandas as pd
import pytest

from kolisten.evaluation.analysis.analyse import analyse
from tests.analysis.tables import crossed, timed

HONEST = timed(crossed({"alpha": 6.5, "bravo": 5.5}, listeners=30)).assign(clip_seconds=3.0, seconds=9.0)


def with_stuffing(listeners, seconds_apart, **columns):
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
    return analyse(pd.concat([HONEST, fake]))


def changes(results):
    found = [each for each in results.sensitivities if each.cause != "flagged"]
    return {each.cause: (each.votes, list(each.changed["better"])) for each in found}


def test_honest_votes_raise_no_doubt():
    results = analyse(HONEST)
    assert (results.comparisons["better"].item(), changes(results)) == ("alpha", {})


def test_hasty_votes_do_not_count_where_the_study_said_so():
    results = with_stuffing(300, 0.005, hasty="not_fetched", hasty_dropped=True)
    pd.testing.assert_frame_equal(results.pairs, analyse(HONEST).pairs)
    assert (results.selection.hasty_dropped, changes(results)) == (300, {})


def test_an_older_study_keeps_them_and_has_its_verdict_both_ways():
    results = with_stuffing(15, 20, hasty="too_soon")
    assert (results.comparisons["better"].item(), results.selection.hasty_counted) == ("bravo", 300)
    assert changes(results) == {"hasty": (300, ["alpha"])}
    pd.testing.assert_frame_equal(next(results.sensitivities).without.systems, analyse(HONEST).systems)
    assert all("too_fast" in flags for name, flags in results.listeners["flags"].items() if "bot" in name)


@pytest.mark.parametrize(
    ("listeners", "seconds_apart", "causes"),
    [(300, 0.005, ["few_votes", "burst"]), (300, 60, ["few_votes"]), (15, 0.005, ["hasty", "burst"])],
)
def test_unmarked_stuffing_is_named_where_the_verdict_rests_on_it(listeners, seconds_apart, causes):
    assert changes(with_stuffing(listeners, seconds_apart)) == dict.fromkeys(causes, (300, ["alpha"]))


def test_when_every_vote_is_hasty_no_verdict_is_left():
    (hasty, *_) = analyse(HONEST.assign(hasty="not_fetched")).sensitivities
    assert (list(hasty.changed["better_before"]), hasty.changed["better"].isna().all()) == (["alpha"], True)
