import hashlib
import json

import pandas as pd
import pytest

from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.votes.importers.reading import read_votes, tidy_votes
from kolisten.evaluation.votes.records import Vote
from kolisten.report.study_choice import choose_study
from kolisten.storage.database import Database
from kolisten.storage.export import write_records
from kolisten.storage.frames import to_frame
from tests.analysis.tables import crossed, typed
from tests.helpers import run_kolisten, write_study


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "study")


@pytest.fixture(autouse=True)
def _on_the_study(kolisten, study, monkeypatch):
    monkeypatch.setenv("EVAL_STUDY", str(study))


def document_in(folder):
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))


@pytest.mark.slow
def test_simulated_votes_are_marked_stay_out_of_the_store_and_give_the_same_bytes(tmp_path, study, kolisten):
    assert kolisten("simulate", "--listeners", 12, "--out", "votes.csv")[0] == 0
    assert read_votes(tmp_path / "votes.csv")["simulated"].tolist() == [True] * 120
    assert "All 120 votes are simulated" in kolisten("report", "votes.csv", "--out", "one")[1]
    run_kolisten("report", "votes.csv", "--out", "two", cwd=tmp_path, EVAL_STUDY=study, PYTHONHASHSEED=1)
    one, two = ({f.name: f.read_bytes() for f in (tmp_path / out).glob("report.*")} for out in ("one", "two"))
    assert len(one) == 3
    assert one == two
    document = document_in(tmp_path / "one")
    assert document["input"]["sha256"] == hashlib.sha256((tmp_path / "votes.csv").read_bytes()).hexdigest()
    assert (document["simulated"], document["study"]["title"]) == (True, "Tones")
    assert not (tmp_path / "data").exists()


def test_simulate_says_how_many_listeners(kolisten):
    options = ["--sentences", 100, "--difference", 3, "--cer-difference", 0, "--runs", 20]
    advice = "A score difference of 3 is found at least 80% of the time with 5 listeners."
    assert advice in kolisten("simulate", *options)[1]


def test_simulate_never_overwrites_peoples_votes(tmp_path, kolisten):
    write_records(tmp_path / "votes.csv", Vote, typed())
    before = (tmp_path / "votes.csv").read_bytes()
    assert kolisten("simulate", "--out", "votes.csv")[0] == 2
    assert (tmp_path / "votes.csv").read_bytes() == before


def test_with_no_file_the_report_reads_the_store(tmp_path, kolisten):
    with Database(tmp_path / "data") as database:
        database.add(typed())
    assert "alpha is rated higher than bravo." in kolisten("report", "--keep-replaced")[1]
    assert document_in(tmp_path / "report")["counts"]["votes"] == 60


def test_bad_input_exits_2_and_writes_nothing(tmp_path, kolisten):
    (tmp_path / "votes.csv").write_text("listener,system,sentence,score\nL1,a,1,seven\n")
    assert kolisten("report", "votes.csv") == (2, "", "votes.csv, row 2: score 'seven' is not a number.\n")
    assert not (tmp_path / "report").exists()


OWN = to_frame(typed())


@pytest.mark.parametrize(
    ("votes", "study_id", "chosen"),
    [
        (OWN, "", "tones"),
        (OWN[:0], "", "tones"),
        (OWN.assign(study="pilot"), "", None),
        (pd.concat([OWN, OWN.assign(study="pilot")]), "", "tones"),
        (pd.concat([OWN, OWN.assign(study="pilot")]), "pilot", None),
        (OWN.drop(columns="study"), "", "tones"),  # known by its clips
        (OWN.drop(columns="study").assign(reference="다른 문장"), "", None),
        (crossed(), "", None),
    ],
)
def test_the_default_study_is_the_one_that_the_votes_are_of(tmp_path, study, votes, study_id, chosen):
    found = choose_study(Environment(tmp_path, study=str(study)), tidy_votes(votes), None, study_id, print)
    assert (found and found.id) == chosen


def test_a_study_of_another_id_is_refused(tmp_path, study):
    with pytest.raises(InputError, match=r"is the study tones\. The votes are of pilot\."):
        choose_study(Environment(tmp_path), tidy_votes(OWN.assign(study="pilot")), str(study), "", print)
