import pandas as pd
import pytest

from kolisten.evaluation.analysis.analyse import analyse
from kolisten.evaluation.votes.design import Declared
from tests.analysis.tables import crossed
from tests.helpers import outside_data

MUSHRA = Declared(test="mushra")


def test_the_codec_study_loses_the_listeners_that_its_authors_removed():
    results = analyse(pd.read_csv(outside_data("codec_mushra.csv")), Declared("mushra", hidden_reference="Reference"))
    assert {screened.listener for screened in results.selection.screened} == {"L6", "L17"}
    assert set(results.systems["votes"]) == {152}
    means = [99.07, 66.71, 60.44, 54.28, 48.64, 47.30, 45.55, 29.64, 19.42]
    assert sorted(results.systems["score"], reverse=True) == pytest.approx(means, abs=5e-3)
    assert results.systems["score_high"].max() <= 100
    assert len(results.contenders) == 7


@pytest.fixture
def votes():
    table = crossed({"voice": 6, "reference": 0, "anchor70": 0}, listeners=8, sentences=20)
    return table.assign(score=table["system"].map({"reference": 90, "anchor70": 90}).fillna(10 * table["score"]))


@pytest.mark.parametrize(
    ("system", "score", "listeners", "trials", "screened"),
    [
        ("reference", 89, 1, 3, []),  # 15% exactly
        ("reference", 89, 1, 4, [("L0", "hidden_reference", 4, 20, 60)]),
        ("anchor70", 91, 1, 4, [("L0", "mid_anchor", 4, 20, 60)]),
        ("anchor70", 91, 3, 20, []),  # over a quarter of the listeners hear nothing wrong with it
    ],
)
def test_the_standards_limits(votes, system, score, listeners, trials, screened):
    number = {name: votes[name].str[1:].astype(int) for name in ("listener", "sentence")}
    votes.loc[
        (votes["system"] == system) & (number["listener"] < listeners) & (number["sentence"] < trials), "score"
    ] = score
    results = analyse(votes, MUSHRA)
    assert [(s.listener, s.cause, s.failed, s.trials, s.votes) for s in results.selection.screened] == screened
    assert set(results.systems["listeners"]) == {8 - len(screened)}


def test_a_table_without_its_hidden_reference_is_known_to_be_unscreened(votes):
    assert analyse(votes[votes["system"] != "reference"], MUSHRA).selection.screening == "no_reference"
    assert analyse(votes).selection.screening == "none"
