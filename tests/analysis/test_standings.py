from datetime import date

import pandas as pd
import pytest

import kolisten
from kolisten.evaluation.analysis.standings import MOST_DATES, standings
from tests.analysis.tables import compared, crossed, proofread, timed, with_texts


def months(first, second):
    second = second.assign(listener="later " + second["listener"])
    return pd.concat([timed(first), timed(second, "2026-02-01")])


def typed(errors):
    votes = crossed(dict.fromkeys(errors, 5), sentences=20).drop(columns="score").sample(frac=1, random_state=0)
    return with_texts(votes, votes["system"].map(errors))


def marked(faults, prefix):
    votes = pd.concat(proofread(system, range(count)) for system, count in faults.items())
    return votes.assign(vote_id=prefix + votes["vote_id"])


@pytest.mark.parametrize(
    "votes",
    [
        months(crossed({"a": 6, "b": 4}), crossed({"a": 3, "new": 5})),
        months(compared({("a", "b"): 1}, choices=True), compared({("new", "a"): 1}, choices=True)),
        months(typed({"a": 1, "b": 5}), typed({"a": 1, "new": 0})),
        months(marked({"a": 30, "b": 70}, "1"), marked({"a": 30, "new": 0}, "2")),
    ],
    ids=["scores", "choices", "dictations", "proofreading"],
)
def test_a_newcomer_enters_the_standings_on_its_day(votes):
    results = kolisten.analyse(votes)
    order = standings(results).groupby("date")["system"].agg(list).to_dict()
    assert order == {date(2026, 1, 1): ["a", "b"], date(2026, 2, 1): ["new", "a", "b"]}
    assert list(results.measures.index) == ["new", "a", "b"]
    assert results.measures.loc["new", "first_vote"].date() == date(2026, 2, 1)


def test_a_system_with_too_few_votes_is_provisional_and_widens_nobodys_range():
    votes = crossed({"a": 7, "b": 4, "new": 9}).query("system != 'new' or listener == 'L0'")
    systems = kolisten.analyse(votes).measures
    assert systems["provisional"].to_dict() == {"new": True, "a": False, "b": False}
    assert systems[["rank_best", "rank_worst"]].dropna().to_numpy().tolist() == [[1, 1], [2, 2]]


def test_the_dates_are_bounded_and_need_times():
    assert standings(kolisten.analyse(crossed())).empty
    dates = standings(kolisten.analyse(timed(crossed(listeners=40), seconds_apart=4320)))["date"]
    assert (dates.nunique() <= MOST_DATES, dates.max()) == (True, date(2026, 2, 9))
