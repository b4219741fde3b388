import unicodedata

import pandas as pd
import pytest

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.marks import Entity, Readings
from kolisten.evaluation.votes.importers.reading import read_votes, tidy_votes
from kolisten.storage.export import write_votes
from kolisten.storage.votes import votes_frame
from tests.analysis.tables import dictations
from tests.helpers import make_vote

CLEAN = "listener,system,sentence,score,reference,heard\n가,mms,001,7.5,삼십 분,30분\n나,mms,002,,세 번,\n"


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_an_export_gives_the_same_table_as_the_store(tmp_path, suffix):
    votes = [
        make_vote(system="-5dB", heard="=1+1", variants=("30분", "30 분"), tags=("숫자+단위", "a, b"), score_clarity=3),
        make_vote(heard="", entities=(Entity(text="삼십", label="time", aliases=("서른",)),), first_hearing=False),
        make_vote(heard="NA", sentence="007", readings=Readings(counters={"정": "sino"}).model_dump_json()),
        make_vote(kind="attention", attention_passed=False, allowed_failures=0, held_out=True),
    ]
    write_votes(tmp_path / f"votes{suffix}", votes)
    read, stored = read_votes(tmp_path / f"votes{suffix}"), tidy_votes(votes_frame(votes))
    pd.testing.assert_frame_equal(read.reset_index(drop=True), stored)
    assert list(read["heard"][:3]) == ["=1+1", "", "NA"]
    assert read["entities"].iloc[1] == votes[1].entities


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("cp949"),
        CLEAN.encode("utf-16"),
        unicodedata.normalize("NFD", CLEAN).encode("utf-8-sig"),
        CLEAN.replace(",", ";").replace("7.5", "7,5").encode(),
        ("Pilot of May\n\n" + CLEAN.replace("listener,system", "Rater, MODEL") + ",,,,,\n").encode(),
        CLEAN.replace("002,,", "002,NA,").encode(),  # as R writes a missing number
    ],
)
def test_a_table_as_people_save_it(tmp_path, saved):
    (tmp_path / "votes.csv").write_bytes(saved)
    table = read_votes(tmp_path / "votes.csv")
    assert table[["listener", "system", "sentence", "reference", "heard"]].to_numpy().tolist() == [
        ["가", "mms", "001", "삼십 분", "30분"],
        ["나", "mms", "002", "세 번", ""],
    ]
    assert table["score"].dropna().tolist() == [7.5]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("002,,", "002,good,", "row 3: score 'good' is not a number"),
        ("7.5", "inf", "row 2: score 'inf' is too large"),
        ("7.5", '"1,000"', "row 2: score '1,000' has a comma that may mark decimals or thousands"),
        ("나,", ",", "row 3: listener is empty"),
        ("삼십 분", "", "row 2: something was heard, but reference is empty"),
        ("score,reference", "first_hearing,reference", "row 2: first_hearing '7.5' is not a clear yes or no"),
        ("score,reference", "a,b", "needs a score column, or both reference and heard"),
        ("listener", "who", 'no column is called "listener"'),
    ],
)
def test_a_fault_names_its_file_row_and_cause(tmp_path, old, new, message):
    (tmp_path / "votes.csv").write_text(CLEAN.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=f"votes.csv.*{message}"):
        read_votes(tmp_path / "votes.csv")


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("나,mms", "나,mms-", None),  # as snr5 and snr-5 differ
        ("score", "opinion", "scores need a column called score. Not used: opinion."),
        ("heard", "typed", "CER needs columns called reference and heard. Not used: reference, typed."),
        ("30분", "", "heard is empty in every row"),
        ("나,mms", "나,MMS", "systems look alike but count as different: 'mms' and 'MMS'."),
        ("나,mms", "나,ｍｍｓ.", "systems look alike"),
        ("heard\n", "heard,seconds\n다,mms,003,1,네,네,0:12\n", "are not checked for speed: '0:12'."),
        ("heard\n", "heard,time\n다,mms,003,1,네,네,01/02/2030\n", "they are not used: '01/02/2030'."),
    ],
)
def test_what_may_not_be_meant_is_pointed_out(tmp_path, old, new, warning):
    (tmp_path / "votes.csv").write_text(CLEAN.replace(old, new), encoding="utf-8")
    said = []
    read_votes(tmp_path / "votes.csv", said.append)
    said = [text for text in said if "the scale is assumed" not in text]
    assert [warning in text for text in said] == ([True] if warning else [])


def test_only_the_apps_own_votes_are_held_to_its_scale():
    assert tidy_votes(dictations("네", score=85))["score"].item() == 85
    with pytest.raises(InputError, match="outside the app's scale"):
        tidy_votes(votes_frame([make_vote()]).assign(score=85))


def test_a_further_scale_fills_a_missing_score_and_a_comment_is_no_scale():
    table = tidy_votes(dictations("네", score_clarity=4, score_comment="fine"))
    assert table.filter(regex="^score(_|$)").dropna(axis="columns").to_dict("records") == [
        {"score": 4, "score_clarity": 4}
    ]


def test_an_export_keeps_its_test_under_a_header_in_capitals():
    votes = votes_frame([make_vote(score=4)]).assign(test="mos", scale_low=1, scale_high=5)
    assert tidy_votes(votes.rename(columns=str.upper))[["test", "scale_high"]].to_numpy().tolist() == [["mos", 5]]
