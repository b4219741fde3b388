import pandas as pd
import pytest

from tests.analysis.tables import compared, crossed, timed
from tests.helpers import SENTENCES, write_study


@pytest.fixture
def gate(kolisten, tmp_path):
    def run(votes, *options):
        votes.to_csv(tmp_path / "votes.csv", index=False)
        return kolisten("gate", "votes.csv", "--new", "new", "--old", "old", *options)

    return run


def ratings(new, listeners=30):
    return crossed({"new": new, "old": 6}, listeners, sentences=30)


@pytest.mark.parametrize(
    ("votes", "code", "word"),
    [
        (ratings(6), 0, "Pass"),
        (ratings(8), 0, "Pass"),
        (ratings(4.1), 1, "Fail"),
        (ratings(5.5), 3, "Undecided"),
        (ratings(6, listeners=2), 3, "Undecided"),
    ],
)
def test_the_exit_code_follows_the_interval(gate, votes, code, word):
    done = gate(votes, "--margin", "score=0.5")
    assert (done.code, done.out.split(":")[0], done.out.count("\n")) == (code, word, 1)


@pytest.mark.parametrize(("positive", "code"), [("b", 1), ("a", 0)])
def test_a_comparison_is_read_with_its_sign(gate, positive, code):
    assert gate(compared({("old", "new"): 1}), "--margin", "score=0.3", "--positive", positive).code == code


def test_every_margin_must_hold_and_more_errors_are_worse(gate):
    votes = ratings(6).assign(reference=SENTENCES[0])
    votes["heard"] = votes["reference"].where(votes["system"] == "old", "삼십 분 기다려요")
    done = gate(votes, "--margin", "score=0.5", "--margin", "cer=2%")
    assert (done.code, "Change in CER: +25.0 points" in done.out) == (1, True)
    assert gate(votes, "--margin", "cer=0.6").code == 0
    assert gate(votes, "--margin", "wer=0.02").code == 1


def test_a_gate_that_is_run_again_and_again_needs_more_votes(gate, tmp_path):
    votes, margin = ratings(6, listeners=5), ("--margin", "score=0.6")
    assert [gate(votes, *margin).code, gate(votes, *margin, "--watched").code] == [0, 3]
    for listeners, code in ((5, 0), (50, 3)):
        study = write_study(tmp_path / "study", systems=("new", "old"), listeners=listeners, margins={"score": 0.6})
        assert gate(votes, "--study", study).code == code


def test_a_study_with_no_votes_yet_is_undecided(kolisten, tmp_path):
    study = write_study(tmp_path / "study", systems=("new", "old"))
    assert kolisten("gate", "--study", study, "--new", "new", "--old", "old", "--margin", "score=1").code == 3


def test_it_says_when_doubtful_votes_decide(gate):
    fake = crossed({"new": 10, "old": 0}, 30, 30).assign(listener=lambda t: "bot" + t["listener"], hasty="too_soon")
    done = gate(timed(pd.concat([ratings(4), fake])), "--margin", "score=0.5")
    assert (done.code, "Without the 1,800 hasty votes: Fail" in done.err) == (0, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--margin score=0.3"),
        (["--margin", "score=-1"], "a number above 0"),
        (["--margin", "score=nan"], "a number above 0"),
        (["--margin", "score=30"], "would let any system pass"),
        (["--margin", "cer=0.02"], "no such measure"),
        (["--margin", "score=1", "--new", "neww"], "No system is called neww"),
        (["--margin", "score=1", "--new", "old"], "two different systems"),
    ],
)
def test_bad_input_exits_2(gate, options, message):
    done = gate(ratings(6, listeners=4), *options)
    assert (done.code, done.out, message in done.err) == (2, "", True)
