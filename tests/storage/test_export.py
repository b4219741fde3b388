import csv
import hashlib
import io
import json
import subprocess
import sys

import pandas as pd
import pytest
import soundfile

from evaluation.analysis.votes import read_votes
from evaluation.files.spreadsheet import restore
from evaluation.scoring.marks import Entity
from evaluation.study.manifest import load_study
from tests.helpers import SENTENCES, clean_environment, make_vote, run_kolisten, write_study
from tests.loopback_hub import TOKEN, VOTE_REPO

TYPED = ["=1+1", "+82 10", "-삼 도", "@여기", " =x", "'=x", "'그대로", "＝전각", 'a,"b";c', "줄\n바꿈", "NA", "", "007"]


def load_dataset(name, expression, tmp_path, **variables):
    """In another process, since the library reads the Hub's address when it is imported."""
    code = (
        "import datasets, json\n"
        "datasets.config.USE_PARQUET_EXPORT = False\n"  # it would ask a second host, which the loopback Hub lacks
        f"rows = datasets.load_dataset({str(name)!r}, split='train')\n"
        f"print({expression})"
    )
    environment = clean_environment(HF_HOME=tmp_path / "hf", HF_UPDATE_DOWNLOAD_COUNTS=0, **variables)
    result = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_every_format_gives_typed_text_back_and_csv_holds_no_formula(tmp_path, open_database):
    open_database().add([make_vote(heard=text, tags=("가", "나"), entities=(Entity(text="분"),)) for text in TYPED])
    for name in ("votes.csv", "votes.jsonl", "votes.parquet"):
        assert run_kolisten("export", name, cwd=tmp_path).returncode == 0
        assert read_votes(tmp_path / name)["tags"].tolist() == [("가", "나")] * len(TYPED)
    assert (tmp_path / "votes.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "votes.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [row["heard"] for row in csv.DictReader(file)]
    assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for cell in cells)
    assert [restore(cell) for cell in cells] == TYPED
    assert pd.read_json(tmp_path / "votes.jsonl", lines=True, dtype=False)["heard"].tolist() == TYPED
    assert pd.read_parquet(tmp_path / "votes.parquet")["heard"].tolist() == TYPED


@pytest.mark.parametrize(
    ("source", "expected"), [("local", ["both", "local"]), ("hub", ["hub", "both"]), ("both", ["hub", "both", "local"])]
)
def test_sources_are_merged_without_doubles(tmp_path, hub, repo, open_database, source, expected):
    on_hub, shared, local = (make_vote(heard=name) for name in ("hub", "both", "local"))
    open_database("space").add([on_hub, shared])
    repo.exchange(open_database("space"))
    open_database().add([shared, local])
    assert run_kolisten("export", "v.csv", "--source", source, cwd=tmp_path, **hub.variables).returncode == 0
    assert pd.read_csv(tmp_path / "v.csv")["heard"].tolist() == expected


def test_a_failing_hub_is_an_error_and_never_a_partial_export(tmp_path, hub, open_database):
    open_database().add([make_vote()])
    hub.faults[""] = 500
    result = run_kolisten("export", "votes.csv", cwd=tmp_path, **hub.variables)
    assert (result.returncode, (tmp_path / "votes.csv").exists()) == (2, False)
    assert "not answering" in result.stderr
    assert TOKEN not in result.stderr


@pytest.mark.parametrize("arguments", [["votes.xlsx"], ["votes.csv", "--dataset"], ["v.csv", "--source", "hub"]])
def test_bad_arguments(tmp_path, arguments):
    result = run_kolisten("export", *arguments, cwd=tmp_path)
    assert result.returncode == 2
    assert "Traceback" not in result.stderr


def test_datasets_reads_the_vote_repo_though_the_first_shard_has_empty_columns(tmp_path, hub, repo, open_database):
    database = open_database()
    votes = [make_vote(), make_vote(score_clarity=3, variants=("30분",), entities=(Entity(text="분", aliases=("a",)),))]
    for vote in votes:
        database.add([vote])
        repo.exchange(database)
    rows = load_dataset(VOTE_REPO, "json.dumps(rows.to_list())", tmp_path, **hub.variables)
    assert sorted(rows, key=lambda row: row["time"]) == [vote.model_dump(mode="json") for vote in votes]


def test_a_pushed_dataset_has_the_audio_and_no_held_out_text(tmp_path, hub, open_database):
    sentences = [SENTENCES[0], {"text": SENTENCES[1], "held_out": True}]
    public, _, held_out, _ = load_study(write_study(tmp_path / "study", sentences)).clips
    open_database().add(
        make_vote(sentence=clip.sentence, clip_sha256=clip.sha256, reference=clip.text, heard=clip.text)
        for clip in (public, held_out)
    )
    result = run_kolisten("export", "out", "--push", "tester/open", "--study", "study", cwd=tmp_path, **hub.variables)
    assert result.returncode == 0, result.stderr
    assert hub.dataset("tester/open").private
    shape = "json.dumps([len(rows), type(rows.features['audio']).__name__])"
    assert load_dataset("tester/open", shape, tmp_path, **hub.variables) == [2, "Audio"]
    rows = pd.read_parquet(io.BytesIO(hub.dataset("tester/open").files["data/train.parquet"])).set_index("sentence")
    assert soundfile.info(io.BytesIO(rows.audio["s1"]["bytes"])).duration == pytest.approx(public.seconds)
    assert rows.audio["s2"] is None
    assert rows.ref_sha256["s2"] == hashlib.sha256(held_out.text.encode()).hexdigest()[:16]
    assert held_out.text not in rows.drop(columns="audio").to_csv()


def test_a_dataset_is_not_pushed_over_the_votes(tmp_path, hub, repo, open_database):
    open_database().add([make_vote()])
    repo.exchange(open_database())
    head, study = hub.dataset().head, write_study(tmp_path / "study")
    result = run_kolisten("export", "out", "--push", VOTE_REPO, cwd=tmp_path, EVAL_STUDY=study, **hub.variables)
    assert (result.returncode, hub.dataset().head) == (2, head)


def test_withdraw_works_from_a_machine_that_has_no_votes(tmp_path, hub, repo, open_database):
    open_database("space").add([make_vote(listener="L-ab"), make_vote(listener="L-cd")])
    repo.exchange(open_database("space"))
    assert run_kolisten("withdraw", "L-typo", cwd=tmp_path, **hub.variables).returncode == 2
    assert run_kolisten("withdraw", "l-AB", cwd=tmp_path, **hub.variables).returncode == 0
    assert [vote["listener"] for vote in hub.records()] == ["L-cd"]
    run_kolisten("export", "v.csv", cwd=tmp_path, EVAL_DATA_DIR="space", **hub.variables)
    assert pd.read_csv(tmp_path / "v.csv")["listener"].tolist() == ["L-cd"]
