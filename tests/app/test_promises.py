"""The two promises, against the real release: its calls still work, and what it stored opens whole."""

import csv
import json
import shutil
import sys
from types import SimpleNamespace

import pandas as pd
import pytest

import kolisten as package
from tests.helpers import ROOT, SENTENCES, outside_data
from tests.release import release_tree, run_release
from tests.running import API, Listener, Server, fetch

pytestmark = pytest.mark.slow

PASSWORD = "secret"
LIST_FLAGS = """
import json, typer
from kolisten.cli import app
flags = {
    name: [[*p.opts, *p.secondary_opts] + ["required"] * p.required for p in command.params]
    for name, command in typer.main.get_command(app).commands.items()
}
"""
PAIRS = [("삼십 분 기다리세요", "30분 기다리세요"), ("삼십 분 기다리세요", "40분 기다리세"), ("약 두 알", "")]
CALL_PYTHON = f"""
import json, sys, kolisten, pandas
names = ("cer", "cer_raw", "cer_variants", "errors", "length", "raw_errors", "raw_length", "wer", "sound_error_rate")
scores = [[getattr(kolisten.score(*pair, ["삼십 분 기다려요"]), name) for name in names] for pair in {PAIRS}]
"""


def released(*arguments, cwd, **variables):
    done = run_release(*arguments, cwd=cwd, **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout


def defined_by(program, name):
    """What a program defines in the release, and what it defines now."""
    now = {}
    exec(program, now)
    return json.loads(released("-c", f"{program}\nprint(json.dumps({name}))", cwd=ROOT)), now[name]


def lost_keys(old, new, path=""):
    """The keys of a JSON document that are gone from another, or hold another type. Lists go by their first item."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{path}/{key}" for key in old if key not in new]
        return gone + [lost for key in old if key in new for lost in lost_keys(old[key], new[key], f"{path}/{key}")]
    if isinstance(old, list) and isinstance(new, list):
        return lost_keys(old[0], new[0], f"{path}/0") if old and new else []
    kinds = {float if type(value) is int else type(value) for value in (old, new) if value is not None}
    return [path] * (len(kinds) > 1)


def sit(server):
    """One whole sitting through the release's routes. Gives each route's reply."""
    listener = Listener(server)
    replies = {name: listener.call(name) for name in ("hello", "enrol", "deal")}
    assert fetch(f"{server.url}{API}/clip/{listener.state['trials'][0]['token']}")[1].startswith(b"fLaC")
    replies["skip"] = listener.call("skip", trial=listener.answer()["trial"])
    replies["vote"] = listener.vote(4, heard=SENTENCES[0], scores=[int(listener.key, 16) % 11])
    replies["finish"] = listener.call("finish")
    receipt = replies["vote"]["receipt"]
    replies["kept"] = listener.call("kept", keys=[receipt["key"]])
    replies["resend"] = listener.call("resend", receipts=[receipt["sealed"]])
    replies["sign-in"] = listener.call("organiser/sign-in", password=PASSWORD)
    for name in ("status", "clips"):
        session = {"x-organiser-session": replies["sign-in"]["session"]}
        replies[name] = json.loads(fetch(f"{server.url}{API}/organiser/{name}", headers=session)[1])
    return replies


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """A study that the release built, served, exported and reported on."""
    folder = tmp_path_factory.mktemp("release")
    (folder / "sentences.csv").write_text("\n".join(["text", *SENTENCES]), encoding="utf-8")
    for system, voice in (("alpha", "espeak-ng"), ("bravo", "mbrola-hn1")):
        (folder / system).mkdir()
        for number in range(1, len(SENTENCES) + 1):
            shutil.copy(ROOT / f"audio/clips/{voice}/{number:03}.flac", folder / system / f"{number}.flac")

    def run(*commands):
        program = "import sys, kolisten.cli as c\nfor line in sys.argv[1:]: c.app(line.split(), standalone_mode=False)"
        released("-c", program, *commands, cwd=folder)

    run(
        "build sentences.csv --system a=alpha --system b=bravo --out study",
        "configure study --sitting 4 --reveal answer",
    )
    variables = {"EVAL_STUDY": folder / "study", "EVAL_ORGANISER_PASSWORD": PASSWORD, "PYTHONPATH": release_tree()}
    server = Server(folder, command=[sys.executable, release_tree() / "app.py"], **variables).start()
    try:
        replies, *_ = (sit(server) for _ in range(6))
        unanswered = Listener(server)
        answer = unanswered.answer()
    finally:
        server.terminate()
    run("export votes.csv", "export votes.jsonl", "export votes.parquet", "report --study study --out report")
    return SimpleNamespace(folder=folder, replies=replies, unanswered=unanswered, answer=answer)


@pytest.fixture
def copy_of_old(old, tmp_path):
    shutil.copytree(old.folder, tmp_path, dirs_exist_ok=True)


def document(path):
    return json.loads(path.read_text(encoding="utf-8"))


def test_every_command_and_flag_is_still_there_and_none_is_newly_required():
    then, now = defined_by(LIST_FLAGS, "flags")
    for command, parameters in then.items():
        assert {flag for names in parameters for flag in names} <= {
            flag for names in now[command] for flag in names
        } | {"required"}
        assert [names for names in now[command] if "required" in names and names not in parameters] == []


def test_score_gives_the_same_figures():
    then, now = defined_by(CALL_PYTHON, "scores")
    assert now == then


def test_analyse_gives_the_same_tables(tmp_path):
    votes = pd.read_csv(outside_data("vcc2020_quality.csv"))
    votes = votes[votes["system"].isin(["team10_intra", "team13_intra", "team22_intra"])]
    votes.to_csv(tmp_path / "votes.csv")
    program = (
        "import kolisten, pandas; found = kolisten.analyse(pandas.read_csv('votes.csv'));"
        "found.systems.to_pickle('systems'); found.pairs.to_pickle('pairs')"
    )
    released("-c", program, cwd=tmp_path)
    for name in ("systems", "pairs"):
        then = pd.read_pickle(tmp_path / name)
        pd.testing.assert_frame_equal(getattr(package.analyse(votes), name)[then.columns], then, check_dtype=False)


def test_the_routes_answer_as_they_did_on_the_releases_study_and_database(old, tmp_path):
    shutil.copytree(old.folder / "data", tmp_path / "data")
    server = Server(tmp_path, EVAL_STUDY=old.folder / "study", EVAL_ORGANISER_PASSWORD=PASSWORD).start()
    try:
        assert lost_keys(old.replies, sit(server)) == []
        old.unanswered.server = server
        old.unanswered.call("vote", **old.answer)  # a trial that the release dealt
        assert len(server.records()) == 7 * 4 + 1
    finally:
        server.kill()


def test_a_receipt_that_the_release_gave_restores_its_vote(old, tmp_path):
    shutil.copytree(old.folder / "data", tmp_path / "data", ignore=shutil.ignore_patterns("votes.sqlite3*"))
    server = Server(tmp_path, EVAL_STUDY=old.folder / "study").start()
    try:
        Listener(server).call("resend", receipts=[old.replies["vote"]["receipt"]["sealed"]])
        [vote] = server.records()
    finally:
        server.kill()
    assert vote in map(json.loads, (old.folder / "votes.jsonl").read_bytes().splitlines())


@pytest.mark.usefixtures("copy_of_old")
@pytest.mark.parametrize("votes", [[], ["votes.csv"], ["votes.jsonl"], ["votes.parquet"]], ids=str)
def test_a_report_keeps_its_keys_its_hash_and_its_means(kolisten, tmp_path, votes):
    assert kolisten("report", *votes, "--study", "study", "--out", "now").code == 0
    then, now = (document(tmp_path / name / "report.json") for name in ("report", "now"))
    assert lost_keys(then, now) == []
    assert now["input"]["votes_sha256"] == then["input"]["votes_sha256"]
    for name in ("system", "votes", "score", "cer", "cer_raw"):
        assert [system[name] for system in now["systems"]] == [system[name] for system in then["systems"]]


@pytest.mark.usefixtures("copy_of_old")
def test_an_export_keeps_its_columns_and_cells(kolisten, tmp_path):
    assert kolisten("export", "now.csv").code == 0
    then, now = (list(csv.reader((tmp_path / name).open(encoding="utf-8-sig"))) for name in ("votes.csv", "now.csv"))
    assert [row[: len(then[0])] for row in now] == then


@pytest.mark.usefixtures("copy_of_old")
def test_the_releases_report_verifies_and_its_study_is_rebuilt_unchanged(kolisten, tmp_path):
    assert kolisten("verify", "report").code == 0
    before = document(tmp_path / "study/manifest.json")
    assert kolisten("build", "sentences.csv", "--system", "a=alpha", "--system", "b=bravo", "--out", "study").code == 0
    after = document(tmp_path / "study/manifest.json")
    assert (after["clips"], after["settings"]) == (before["clips"], before["settings"])
