import csv
import hashlib
import json
import tracemalloc

import pandas as pd
import pytest

from kolisten.collected import collect_from
from kolisten.evaluation.files.spreadsheet import restore
from kolisten.evaluation.scoring.marks import Entity
from kolisten.evaluation.study.listening_tests import TESTS
from kolisten.evaluation.votes.importers.reading import read_votes
from kolisten.storage.export import EXPORTS, write_export
from tests.helpers import make_vote, write_study, write_tone
from tests.loopback_hub import TOKEN
from tests.storage.records import make_judgement, one_of_each_kind

TYPED = ["=1+1", "+82 10", "-삼 도", "@여기", " =x", "'=x", "'그대로", "＝전각", 'a,"b";c', "줄\n바꿈", "NA", "", "007"]
FILES = ["votes.csv", "votes.jsonl", "votes.parquet"]


def read(path):
    return {".csv": pd.read_csv, ".parquet": pd.read_parquet}.get(path.suffix, lambda p: pd.read_json(p, lines=True))(
        path
    )


def test_every_format_gives_typed_text_back_and_csv_holds_no_formula(kolisten, tmp_path, open_database):
    open_database().add([make_vote(heard=text, tags=("가", "나"), entities=(Entity(text="분"),)) for text in TYPED])
    for name in FILES:
        assert kolisten("export", name).code == 0
        assert read_votes(tmp_path / name)["tags"].tolist() == [("가", "나")] * len(TYPED)
    assert (tmp_path / "votes.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "votes.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [row["heard"] for row in csv.DictReader(file)]
    assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for cell in cells)
    assert [restore(cell) for cell in cells] == TYPED
    assert pd.read_json(tmp_path / "votes.jsonl", lines=True, dtype=False)["heard"].tolist() == TYPED
    assert pd.read_parquet(tmp_path / "votes.parquet")["heard"].tolist() == TYPED


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_test_is_in_the_one_table(kolisten, tmp_path, open_database, name):
    open_database().add(
        [make_vote(), *(make_judgement(test) for test in TESTS if test not in ("dictation", "proofread"))]
    )
    assert kolisten("export", name).out == f"Wrote 7 votes to {name}.\n"
    table = read(tmp_path / name).astype(object).fillna("")
    assert table[["test", "system", "system_a", "system_b", "score"]].to_numpy().tolist() == [
        ["dictation", "alpha", "", "", 7],
        ["mos", "alpha", "", "", 4],
        ["smos", "alpha", "", "", 4],
        ["cmos", "", "alpha", "bravo", -1],
        ["ab", "", "alpha", "bravo", -1],
        ["mushra", "alpha", "", "", 4],
        ["mushra", "bravo", "", "", 4],
    ]


@pytest.mark.parametrize("records", list(EXPORTS)[1:])
@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_other_records_are_exported_with_their_own_fields(kolisten, tmp_path, open_database, records, suffix):
    open_database().add(one_of_each_kind())
    assert kolisten("export", f"out{suffix}", "--records", records).code == 0
    table = read(tmp_path / f"out{suffix}")
    assert (len(table), list(table)) == (1, list(EXPORTS[records].model_fields))


def test_what_a_report_is_given(open_database):
    (database := open_database()).add(one_of_each_kind())
    collected = collect_from(database)
    assert sorted(collected.votes[["test", "hasty"]].to_numpy().tolist()) == [["cmos", ""], ["dictation", "too_soon"]]
    assert (collected.skips[0].sentence, collected.manifests[0].manifest_sha256) == ("s2", "m")


def test_every_vote_of_an_excluded_listener_is_marked(kolisten, tmp_path, open_database):
    def check(listener, passed, allowed):
        return make_vote(listener=listener, kind="attention", attention_passed=passed, allowed_failures=allowed)

    # The allowance was raised after L-out had broken it.
    failed = [make_vote(listener="L-out"), check("L-out", False, 0), check("L-out", True, 1)]
    open_database().add([*failed, make_vote(listener="L-in"), check("L-in", False, 1)])
    kolisten("export", "votes.csv")
    assert pd.read_csv(tmp_path / "votes.csv")["excluded"].tolist() == [True, True, True, False, False]


@pytest.mark.parametrize("name", FILES)
def test_control_characters_in_stored_answers_do_not_spoil_an_export(kolisten, tmp_path, open_database, name):
    open_database().add([make_vote(heard="삼십\0 분\x1b 기다리세요\x7f"), make_vote()])
    kolisten("export", name)
    assert read(tmp_path / name)["heard"].tolist() == ["삼십 분 기다리세요"] * 2
    assert read_votes(tmp_path / name)["heard"].tolist() == ["삼십 분 기다리세요"] * 2


@pytest.mark.parametrize("name", FILES[:2])
def test_an_export_holds_no_more_than_a_few_votes_in_memory(tmp_path, open_database, name):
    (database := open_database()).add(make_vote(heard="가" * 5000) for _ in range(300))  # 3 MB in memory
    write_export(tmp_path / name, database)
    tracemalloc.start()
    try:
        assert write_export(tmp_path / name, database) == 300
        assert tracemalloc.get_traced_memory()[1] < 600_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("source", "expected"), [("local", ["both", "local"]), ("hub", ["hub", "both"]), ("both", ["hub", "both", "local"])]
)
def test_sources_are_merged_without_doubles(online, tmp_path, repo, open_database, source, expected):
    on_hub, shared, local = (make_vote(heard=name) for name in ("hub", "both", "local"))
    open_database("space").add([on_hub, shared])
    repo.exchange(open_database("space"))
    open_database().add([shared, local])
    assert online("export", "v.csv", "--source", source).code == 0
    assert pd.read_csv(tmp_path / "v.csv")["heard"].tolist() == expected
    assert len(list(open_database().rows())) == 2


def test_an_export_has_the_hubs_copy_of_a_trial_that_was_answered_twice(online, tmp_path, repo, open_database):
    open_database("space").add([make_vote(vote_id="t", heard="hub")])
    repo.exchange(open_database("space"))
    open_database().add([make_vote(vote_id="t", heard="local")])
    online("export", "v.jsonl")
    assert json.loads((tmp_path / "v.jsonl").read_bytes())["heard"] == "hub"


def test_a_failing_hub_is_an_error_and_never_a_partial_export(online, tmp_path, hub, open_database):
    open_database().add([make_vote()])
    hub.faults[""] = 500
    done = online("export", "votes.csv")
    assert (done.code, (tmp_path / "votes.csv").exists()) == (2, False)
    assert "not answering" in done.err
    assert TOKEN not in done.err


@pytest.mark.parametrize("arguments", [["export", "votes.csv"], ["withdraw", "L-1"], ["deploy", "tester/ears"]])
def test_offline_mode_makes_no_request(online, hub, monkeypatch, arguments):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    done = online(*arguments)
    assert (done.code, "HF_HUB_OFFLINE is set" in done.err, hub.requests) == (2, True, [])


@pytest.mark.parametrize("arguments", [["votes.xlsx"], ["votes.csv", "--dataset"], ["v.csv", "--source", "hub"]])
def test_bad_arguments(kolisten, arguments):
    assert kolisten("export", *arguments).code == 2


@pytest.mark.parametrize("records", ["votes", "skips"])
def test_an_export_can_be_limited_to_a_study(kolisten, tmp_path, open_database, records):
    open_database().add([*one_of_each_kind(), *one_of_each_kind(study="other")])
    write_study(tmp_path / "study")
    for arguments, study in ((["--study", "study"], "tones"), (["--study-id", "other"], "other")):
        assert kolisten("export", "out.csv", "--records", records, *arguments).code == 0
        assert set(pd.read_csv(tmp_path / "out.csv")["study"]) == {study}
    assert kolisten("export", "out.csv", "--study-id", "typo").code == 2


def test_the_votes_of_two_studies_that_stated_no_id_are_told_apart_by_their_audio(kolisten, tmp_path, open_database):
    for pitch, name in ((300, "a"), (400, "b")):
        clip = write_tone(tmp_path / name / "1.wav", pitch)
        (tmp_path / name / "manifest.json").write_text('[{"system": "alpha", "text": "ga", "file": "1.wav"}]')
        digest = hashlib.sha256(clip.read_bytes()).hexdigest()
        open_database().add([make_vote(study="untitled", listener=name, clip_sha256=digest)])
    assert kolisten("export", "out.csv", "--study", "b").code == 0
    assert pd.read_csv("out.csv")["listener"].tolist() == ["b"]
