"""Studies that change while they run."""

import numpy as np
import pandas as pd
import pytest

from kolisten.evaluation.analysis.analyse import analyse, analyse_tidy
from kolisten.evaluation.analysis.options import Options
from kolisten.evaluation.study.manifest import load_study
from kolisten.evaluation.votes.importers.reading import tidy_votes
from kolisten.storage.frames import to_frame
from tests.analysis.tables import crossed
from tests.helpers import SENTENCES, make_vote, write_study


def before_and_after(first, second, mark):
    """Two periods. The later listeners are others, and the mark tells the periods apart."""
    parts = [crossed(first), crossed(second, seed=1).assign(listener=lambda votes: "late" + votes["listener"])]
    return [part.assign(**{mark: " | ".join(part["system"].unique())}) for part in parts]


@pytest.mark.parametrize("mark", ["offered", "manifest_sha256"])
def test_a_late_system_is_compared_on_the_sittings_that_had_it(mark):
    # The later listeners are harsher. Over all the votes, `new` would look worse than its equal `a`.
    early, late = before_and_after({"a": 8, "b": 7}, {"a": 4, "b": 3, "new": 4}, mark)
    pairs = analyse(pd.concat([early, late])).comparisons.set_index(["system_a", "system_b"])
    alone = analyse(late).pairs.set_index(["system_a", "system_b"])
    figures = ["difference", "low", "high"]
    assert list(pairs.loc[("a", "new"), figures]) == pytest.approx(list(alone.loc[("a", "new"), figures]))
    assert list(pairs["better"]) == ["a", None, "new"]
    assert pairs[["votes", "votes_apart"]].to_numpy().tolist() == [[480, 0], [240, 120], [240, 120]]


def test_systems_that_never_shared_a_sitting_get_no_verdict():
    votes = pd.concat(before_and_after({"a": 5, "old": 9}, {"a": 5, "new": 1}, "offered"))
    pair = analyse(votes).comparisons.iloc[2]
    assert (pair["system_a"], pair["system_b"], pair["state"], pair["better"]) == ("new", "old", "apart", None)
    assert np.isnan(pair["p"])


def test_a_version_with_a_handful_of_votes_does_not_count_as_a_change():
    votes = crossed().assign(manifest_sha256="second")
    votes.loc[:2, "manifest_sha256"] = "first"
    assert analyse(votes).comparisons["votes_apart"].item() == 0


def test_identical_answers_show_no_gap_however_unevenly_the_sentences_were_heard():
    rows = [
        (f"L{listener}", "ab"[listener < (7 if number < 2 else 1)], f"s{number}", text, "" if number < 2 else text)
        for number, text in enumerate([*SENTENCES, "여섯째 문장"])
        for listener in range(8)
    ]
    only_a = ("L0", "a", "s9", "한쪽만 들은 문장", "")
    results = analyse(pd.DataFrame([*rows, only_a], columns=["listener", "system", "sentence", "reference", "heard"]))
    assert results.systems["cer"].diff().iloc[1] > 0.5
    pair = results.comparisons.iloc[0]
    assert (pair["difference"], pair["better"], pair["like_sentences"]) == (pytest.approx(0), None, True)


def test_systems_with_sentences_of_their_own_are_still_compared():
    votes = crossed().assign(reference=SENTENCES[0], sentence=lambda votes: votes["system"] + votes["sentence"])
    votes["heard"] = [SENTENCES[0][: score + 2] for score in votes["score"]]
    results = analyse(votes)
    pair = results.comparisons.iloc[1]
    assert (pair["better"], pair["like_sentences"]) == ("alpha", False)
    assert pair["difference"] == pytest.approx(-results.systems["cer"].diff().iloc[1])


def test_first_hearings_come_from_the_times_and_a_stored_repeat_stays_one():
    votes = [
        make_vote(system="bravo", heard="", time="2026-01-02T00:00:00Z"),  # the server had lost the earlier vote
        make_vote(time="2026-01-01T00:00:00Z"),
        make_vote(listener="other", heard="", first_hearing=False),  # they played it earlier, and skipped it
    ]
    results = analyse(to_frame(votes))
    assert list(results.rows["first_hearing"]) == [False, True, False]
    assert (results.selection.late_repeats, results.systems["cer"].max()) == (1, 0)


@pytest.fixture
def study(tmp_path):
    return load_study(write_study(tmp_path))


def test_a_corrected_text_rescores_the_votes_on_an_unchanged_recording(study):
    typo = {"reference": "삼십 분 기다리셰요", "heard": SENTENCES[0]}
    votes = [make_vote(clip_sha256=study.clips[0].sha256, **typo), make_vote(listener="other", **typo)]
    table = tidy_votes(to_frame(votes))
    results = analyse_tidy(table, options=Options(study))
    assert (list(results.rows["errors"]), results.selection.corrected) == ([0], 1)
    assert list(analyse_tidy(table).rows["errors"]) == [1]
