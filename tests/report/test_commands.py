import hashlib
from datetime import timedelta

import pandas as pd
import pytest

from kolisten.environment import Environment
from kolisten.evaluation.votes.importers.reading import read_votes
from kolisten.storage.export import write_votes
from kolisten.storage.votes import votes_frame
from tests.analysis.tables import crossed, typed
from tests.helpers import run_kolisten, write_study
from tests.report.studies import START, document_in, judgements, store, study_of, version_of


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "study")


@pytest.fixture(autouse=True)
def _on_the_study(kolisten, study, monkeypatch):
    monkeypatch.setenv("EVAL_STUDY", str(study))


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
    write_votes(tmp_path / "votes.csv", typed())
    before = (tmp_path / "votes.csv").read_bytes()
    assert kolisten("simulate", "--out", "votes.csv")[0] == 2
    assert (tmp_path / "votes.csv").read_bytes() == before


def test_votes_on_other_recordings_count_only_on_request(tmp_path, kolisten):
    store(typed(), tmp_path / "data")
    for flags in ([], ["--drop-replaced"]):
        assert "Set aside: 60 votes on recordings that were replaced or removed." in kolisten("report", *flags).out
    kept = kolisten("report", "--keep-replaced", "--source", "local").out
    assert "alpha is rated higher than bravo" in kept
    assert "Counted, as was asked: 60 votes" in kept


def test_bad_input_exits_2_and_writes_nothing(tmp_path, kolisten):
    (tmp_path / "votes.csv").write_text("listener,system,sentence,score\nL1,a,1,seven\n")
    code, out, err = kolisten("report", "votes.csv")
    assert (code, out, err.splitlines()[0]) == (2, "", "votes.csv, row 2: score 'seven' is not a number.")
    assert not (tmp_path / "report").exists()


OWN = votes_frame(typed())


@pytest.mark.parametrize(
    ("votes", "study_id", "chosen"),
    [
        (OWN, "", "Tones"),
        (OWN.assign(study="pilot"), "", None),
        (pd.concat([OWN, OWN.assign(study="pilot")]), "", "Tones"),
        (pd.concat([OWN, OWN.assign(study="pilot")]), "pilot", None),
        (OWN.drop(columns="study"), "", "Tones"),  # known by its clips
        (OWN.drop(columns="study").assign(reference="다른 문장"), "", None),
        (crossed(), "", None),
    ],
)
def test_the_default_study_is_the_one_that_the_votes_are_of(tmp_path, kolisten, votes, study_id, chosen):
    votes.to_json(tmp_path / "votes.jsonl", orient="records", lines=True, date_format="iso")
    assert kolisten("report", "votes.jsonl", "--study-id", study_id).code == 0
    assert document_in(tmp_path / "report")["study"]["title"] == chosen


def test_a_file_of_another_study_is_refused(tmp_path, kolisten, study):
    write_votes(tmp_path / "votes.csv", typed(study="pilot"))
    assert "is the study tones. The votes are of pilot." in kolisten("report", "votes.csv", "--study", study).err


def test_the_votes_of_two_studies_are_refused_until_one_is_named(tmp_path, kolisten, monkeypatch):
    monkeypatch.delenv("EVAL_STUDY")
    older, newer = (study_of(tmp_path / name) for name in ("older", "newer"))
    store([version_of(older), *judgements(older), version_of(newer, START + timedelta(days=30))], tmp_path / "data")
    refused = kolisten("report")
    assert (refused.code, "served last, newer, has none yet" in refused.err) == (2, True)
    assert "No votes count yet." in kolisten("report", "--study", newer.folder).out

    store(judgements(newer, listeners=2), tmp_path / "data")
    refused = kolisten("report")
    assert (refused.code, "older" in refused.err, "newer" in refused.err) == (2, True, True)
    assert "Set aside: 180 votes of other studies." in kolisten("report", "--study", newer.folder).out
    document = document_in(tmp_path / "report")
    assert (document["counts"]["votes"], document["input"]["other_studies"]) == (30, {"older": 180})


def test_a_study_that_is_there_but_broken_is_not_passed_over(tmp_path, kolisten, study):
    store(typed(), tmp_path / "data")
    (study / "manifest.json").write_text("{")
    assert kolisten("report").code == 2


def test_a_served_study_that_was_moved_is_not_passed_over(tmp_path, kolisten, monkeypatch):
    monkeypatch.delenv("EVAL_STUDY")
    served = study_of(tmp_path / "served")
    store(judgements(served, 3), tmp_path / "data")
    Environment(tmp_path / "data").remember_study(served)
    served.folder.rename(tmp_path / "moved")
    refused = kolisten("report")
    assert (refused.code, "served is gone" in refused.err, (tmp_path / "report").exists()) == (2, True, False)
    assert kolisten("report", "--study-id", "served").code == 0


def test_a_table_without_rows_is_not_taken_for_the_shipped_studys(tmp_path, kolisten, monkeypatch):
    monkeypatch.delenv("EVAL_STUDY")
    (tmp_path / "votes.csv").write_text("listener,system,sentence,score\n")
    assert kolisten("report", "votes.csv").out == "0 votes · 0 listeners\nThere are no votes yet.\n"
