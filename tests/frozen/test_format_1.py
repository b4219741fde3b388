"""The two promises: the release's commands are still there, and what it stored opens whole."""

import csv
import json
import shutil
from pathlib import Path

import pytest
import typer

from kolisten.cli import app
from tests.frozen.samples import FORMAT_1, RECEIPTS, hub_files, thaw
from tests.loopback_hub import VOTE_REPO, Repo
from tests.running import Listener

IDS = {"dictation": 63, "cmos": 48, "ab": 6, "mos": 12, "smos": 6, "mushra": 24, "bare": 8}  # and the votes that count
FROM_VOTES_ALONE = ("/counts", "/systems", "/pairs")  # an export has no skips


@pytest.fixture(autouse=True)
def _samples(tmp_path):
    thaw(tmp_path)


def document(path):
    return json.loads(Path(path).read_bytes())


def rows_in(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def assert_same_cells(then, now):
    """Columns may be added, and a record is exported in the present format."""
    old, new = rows_in(then), rows_in(now)
    names = [name for name in old[0] if name != "format"]
    assert [{name: row[name] for name in names} for row in new] == [{name: row[name] for name in names} for row in old]


def lost_keys(old, new, path=""):
    """The keys of a JSON document that are gone from another, or hold another type. Lists go by their first item."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{path}/{key}" for key in old if key not in new]
        return gone + [lost for key in old if key in new for lost in lost_keys(old[key], new[key], f"{path}/{key}")]
    if isinstance(old, list) and isinstance(new, list):
        return lost_keys(old[0], new[0], f"{path}/0") if old and new else []
    kinds = {float if type(value) is int else type(value) for value in (old, new) if value is not None}
    return [path] * (len(kinds) > 1)


def numbers_in(value, path=""):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {place: number for key, item in items for place, number in numbers_in(item, f"{path}/{key}").items()}
    return {path: value} if type(value) in (int, float) else {}


def test_every_command_and_flag_is_still_there_and_none_is_newly_required():
    commands = typer.main.get_command(app).commands
    for name, then in document(FORMAT_1 / "flags.json").items():
        now = commands[name].params
        flags = {flag for parameter in now for flag in (*parameter.opts, *parameter.secondary_opts)}
        assert {flag for names in then for flag in names if flag.startswith("-")} <= flags, name
        arguments = [names for names in then if not names[0].startswith("-")]
        assert len(arguments) <= sum(not parameter.opts[0].startswith("-") for parameter in now), name
        assert sum(parameter.required for parameter in now) <= sum("required" in names for names in then), name


@pytest.mark.parametrize("records", ["votes", "skips", "enrolments", "consents", "completions", "decisions"])
def test_the_database_gives_the_same_export(kolisten, records):
    assert kolisten("export", "now.csv", "--records", records).code == 0
    assert_same_cells(f"exports/{records}.csv", "now.csv")


def test_the_shards_give_the_same_export(kolisten, hub, monkeypatch):
    shutil.rmtree("data")
    hub.serve_this_process(monkeypatch)
    hub.repos["dataset", VOTE_REPO] = Repo(history={"1" * 40: hub_files()})
    for records in ("votes", "skips", "enrolments", "consents", "completions", "decisions"):
        assert kolisten("export", "now.csv", "--records", records).code == 0
        assert_same_cells(f"exports/{records}.csv", "now.csv")


@pytest.mark.parametrize("study", [name for name in IDS if name not in ("dictation", "cmos")])
def test_each_study_opens_and_finds_its_votes(kolisten, study):
    assert kolisten("check", f"studies/{study}").code == 0
    done = kolisten("report", "--study", f"studies/{study}", "--out", "now")
    assert done.code == 0, done.err
    assert document("now/report.json")["counts"]["votes"] == IDS[study]


@pytest.mark.parametrize(
    ("study", "votes"),
    [
        ("cmos", []),
        ("dictation", []),
        *(("dictation", [f"exports/votes.{end}"]) for end in ("csv", "jsonl", "parquet")),
    ],
    ids=str,
)
def test_a_report_keeps_its_keys_its_hash_and_its_figures(kolisten, study, votes):
    done = kolisten("report", *votes, "--study", f"studies/{study}", "--one-look", "--out", "now")
    assert done.code == 0, done.err
    then, now = document(f"reports/{study}/report.json"), document("now/report.json")
    assert lost_keys(then, now) == []
    assert now["input"]["votes_sha256"] == then["input"]["votes_sha256"]
    # A difference of ratings is now taken with each listener's own level out, so only its verdict must be the same.
    adjusted = {f"/pairs/0/{name}" for name in ("difference", "low", "high", "p")} if study == "dictation" else set()
    old, new = numbers_in(then), numbers_in(now)
    same = [path for path in old if path not in adjusted and (not votes or path.startswith(FROM_VOTES_ALONE))]
    assert {path: new.get(path) for path in same} == pytest.approx({path: old[path] for path in same})
    assert [row["system"] for row in now["systems"]] == [row["system"] for row in then["systems"]]
    assert [(pair["measure"], pair["better"]) for pair in now["pairs"]] == [
        (pair["measure"], pair["better"]) for pair in then["pairs"]
    ]


@pytest.mark.parametrize(("study", "options"), [("cmos", []), ("dictation", ["--references", "tables/dictation.csv"])])
def test_the_ledgers_verify(kolisten, study, options):
    done = kolisten("verify", f"reports/{study}", *options)
    assert done.code == 0, done.out + done.err


def test_receipts_restore_their_records_on_an_empty_disk(launch, kolisten):
    server = launch(EVAL_STUDY=Path("studies/dictation").resolve(), EVAL_SECRET=RECEIPTS["secret"])
    names = ("enrolment", "vote", "hasty_vote", "judgement")
    Listener(server).call("resend", receipts=[RECEIPTS["receipts"][name]["receipt"]["sealed"] for name in names])
    server.terminate()
    shutil.rmtree("data")
    shutil.copytree(server.data, "data")

    assert kolisten("export", "now.csv").code == 0
    exported = {row["vote_id"]: row for row in rows_in("exports/votes.csv")}
    restored = rows_in("now.csv")
    assert sorted((row["study"], row["hasty"]) for row in restored) == [
        ("cmos", ""), ("dictation", ""), ("dictation", "not_fetched"),
    ]  # fmt: skip
    for name in ("time", "listener", "system", "system_a", "heard", "score"):
        assert [row[name] for row in restored] == [exported[row["vote_id"]][name] for row in restored]
    assert kolisten("export", "enrolments.csv", "--records", "enrolments").code == 0
    assert len(rows_in("enrolments.csv")) == 1


@pytest.mark.parametrize(("study", "table"), [("dictation", "dictation"), ("mushra", "three")])
def test_a_study_is_rebuilt_unchanged(kolisten, study, table):
    shutil.copytree(f"studies/{study}/clips", "recordings")
    systems = ["--system", "new=recordings/new", "--system", "old=recordings/old"]
    done = kolisten("build", f"tables/{table}.csv", *systems, "--out", f"studies/{study}")
    assert done.code == 0, done.err
    frozen = FORMAT_1 / "studies" / study
    for file in frozen.rglob("*.*"):
        assert Path("studies", study, file.relative_to(frozen)).read_bytes() == file.read_bytes()
