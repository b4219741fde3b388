import json

import pandas as pd
import pytest

from tests.analysis.tables import compared, crossed, exported, proofread, timed
from tests.helpers import SENTENCES, outside_data, write_study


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


@pytest.mark.parametrize(("marks", "word"), [({"hasty": "not_fetched"}, "Fail"), ({"doubtful_group": 1}, "Undecided")])
def test_one_client_cannot_turn_a_fail_into_a_pass(gate, marks, word):
    fake = crossed({"new": 10, "old": 0}, 24, 30).assign(listener=lambda t: "bot" + t["listener"], **marks)
    assert gate(exported(timed(pd.concat([ratings(4), fake]))), "--margin", "score=0.5").out.startswith(word)


def test_one_client_cannot_turn_a_loss_near_the_margin_into_a_pass(gate):
    fake = crossed({"new": 10, "old": 0}, 24, 30).assign(listener=lambda t: "bot" + t["listener"], doubtful_group=1)
    assert gate(exported(timed(pd.concat([ratings(5.5), fake]))), "--margin", "score=0.5").code == 3


@pytest.mark.parametrize(("new", "old", "code"), [("first", "fourth", 0), ("second", "first", 1)])
def test_drifting_panels(kolisten, new, old, code):
    votes = outside_data("tables/drifting_panels.csv")
    assert kolisten("gate", votes, "--new", new, "--old", old, "--margin", "score=0.1").code == code
    assert kolisten("gate", votes, "--new", "fourth", "--old", "first", "--margin", "score=0.1").code != 0


@pytest.mark.parametrize(("table", "most"), [("base", 0.0165), ("english_layout", 0.0165), ("held_key", 0.0265)])
def test_one_bad_answer_does_not_ruin_a_voice(kolisten, tmp_path, table, most):
    votes = outside_data(f"tables/typing_{table}.csv")
    assert kolisten("report", votes, "--out", "report").code == 0
    report = json.loads((tmp_path / "report/report.json").read_bytes())
    assert 0.0155 < {row["system"]: row["cer"] for row in report["systems"]}["good"] < most
    assert kolisten("gate", votes, "--new", "good", "--old", "poor", "--margin", "cer=2%").code == 0
    assert table == "held_key" or [pair["better"] for pair in report["pairs"]] == ["good"]


def test_the_easy_half_of_the_sentences_does_not_pass_a_worse_voice(gate):
    votes = ratings(5)
    easy = votes["sentence"].str[1:].astype(int) < 15
    votes = votes.assign(score=(votes["score"] - 3 * ~easy).clip(0))
    assert gate(votes[easy | (votes["system"] == "old")], "--margin", "score=0.5").code == 1


def test_a_more_lenient_panel_does_not_pass_a_fault_rate(gate):
    """Three proofreaders stay on for a few clips, and the new ones mark nothing."""
    old, new = proofread("old", range(40), clips=400), proofread("new", clips=400)
    new["listener"] = new["listener"].where(new.index < 3, "later " + new["listener"])
    assert gate(pd.concat([timed(old), timed(new, "2026-02-01")]), "--margin", "fault_rate=1%").code == 3


def test_releases_that_no_listener_links_are_undecided(gate):
    old, new = crossed({"old": 6}), crossed({"new": 8}).assign(listener=lambda votes: "later " + votes["listener"])
    assert gate(pd.concat([old, new]), "--margin", "score=0.5").code == 0
    assert gate(pd.concat([timed(old), timed(new, "2026-02-01")]), "--margin", "score=0.5").code == 3


@pytest.mark.parametrize(("faulty", "code"), [(0, 0), (6, 3), (80, 1)])
def test_a_margin_on_the_fault_rate(gate, faulty, code):
    votes = pd.concat([proofread("old", clips=800), proofread("new", range(faulty), clips=800)])
    done = gate(votes, "--margin", "fault_rate=1%")
    assert (done.code, "fault" in done.out) == (code, True)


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
