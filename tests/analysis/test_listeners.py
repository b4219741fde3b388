import numpy as np
import pandas as pd
import pytest

from kolisten.evaluation.analysis.analyse import analyse
from tests.analysis.tables import crossed
from tests.helpers import SENTENCES


def test_alpha_of_krippendorffs_own_example():
    # "Computing Krippendorff's Alpha-Reliability" (2011): four observers, twelve units, interval alpha 0.849.
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    rows = [
        (listener, "a", unit, int(value))
        for listener, values in enumerate(observers)
        for unit, value in enumerate(values)
        if value != "."
    ]
    votes = pd.DataFrame(rows, columns=["listener", "system", "sentence", "score"])
    assert analyse(votes).agreement["score"] == pytest.approx(0.849, abs=5e-4)


@pytest.fixture
def votes():
    table = crossed({"alpha": 8, "bravo": 3}, sentences=15)
    return table.assign(reference=SENTENCES[0], heard=SENTENCES[0], seconds=9.0, clip_seconds=3.0)


@pytest.mark.parametrize(
    ("column", "value", "flags"),
    [
        ("score", 5, ("constant_scores",)),
        ("score", np.random.default_rng(1).integers(0, 11, 30), ("disagrees",)),
        ("heard", "", ("empty_answers",)),
        ("heard", "ㅁㄴㅇㄹ", ("disagrees",)),
        ("seconds", 2.0, ("too_fast",)),
    ],
)
def test_an_odd_listener_is_flagged_and_still_counted(votes, column, value, flags):
    votes.loc[votes["listener"] == "L3", column] = value
    results = analyse(votes)
    assert {name: found for name, found in results.listeners["flags"].items() if found} == {"L3": flags}
    assert set(results.systems["listeners"]) == {12}
    (without,), others = results.sensitivities, analyse(votes.query("listener != 'L3'")).systems
    pd.testing.assert_frame_equal(without.systems[others.columns], others)


def test_nobody_is_flagged_for_what_the_clips_cause():
    # Like systems leave nothing to correlate with, and a voice that nobody understands leaves every answer empty.
    votes = crossed({"alpha": 5, "bravo": 5}, listeners=30).assign(reference=SENTENCES[0], heard="")
    votes["score"] = np.random.default_rng(0).integers(3, 8, len(votes))
    assert not any(analyse(votes).listeners["flags"])
