"""`kolisten deploy` with the real client against the loopback Hub."""

import sys

import pytest

from tests.helpers import SENTENCES, run_kolisten, write_study
from tests.loopback_hub import TOKEN, VOTE_REPO, Repo
from tests.running import Listener

SPACE, STUDY_REPO = "tester/ears", "tester/ears-study"


@pytest.fixture
def deploy(tmp_path, hub):
    write_study(tmp_path / "study")
    return lambda *arguments, **variables: run_kolisten(
        "deploy", SPACE, "study", *arguments, cwd=tmp_path, **hub.variables | variables
    )


def test_a_dry_run_shows_the_plan_and_touches_nothing(deploy, hub, tmp_path):
    result = deploy("--dry-run")
    assert (result.returncode, hub.requests) == (0, [])
    assert f"Create the private dataset {STUDY_REPO}" in result.stdout
    assert not (tmp_path / "data").exists()


def test_the_uploaded_app_runs_and_deploying_again_leaves_the_votes(deploy, hub, launch, tmp_path):
    (tmp_path / "study" / "notes.txt").write_text("not for the Hub")
    result = deploy(EVAL_ORGANISER_PASSWORD="sesame")
    assert result.returncode == 0, result.stderr
    assert not any(secret in result.stdout + result.stderr for secret in (TOKEN, "sesame"))
    space, study = hub.repos["space", SPACE], hub.dataset(STUDY_REPO)
    assert study.private
    assert study.files["clips/alpha-1.flac"] == (tmp_path / "study/clips/alpha-1.flac").read_bytes()
    assert "notes.txt" not in study.files
    assert not [name for name in space.files if name.endswith((".flac", "manifest.json", ".pyc"))]
    assert b"sdk_version" in space.files["README.md"]
    assert space.variables == {"EVAL_STUDY": f"hf://datasets/{STUDY_REPO}", "EVAL_DATASET_REPO": VOTE_REPO}
    assert set(space.secrets) == {"HF_TOKEN", "EVAL_SECRET", "EVAL_ORGANISER_PASSWORD"}

    for name, content in space.files.items():
        (path := tmp_path / "space" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    # The script's folder comes first on the path, so the packages that run are the uploaded ones.
    command = [sys.executable, str(tmp_path / "space" / "app.py")]
    server = launch(command=command, PYTHONPATH="", **hub.variables | space.secrets | space.variables)
    Listener(server).vote(2)
    server.terminate()
    assert {vote["reference"] for vote in hub.records()} < set(SENTENCES)
    assert len(hub.records()) == 2

    votes, secret = hub.dataset().head, space.secrets["EVAL_SECRET"]
    space.commit({"kolisten/outdated.py": b"pass"})
    write_study(tmp_path / "study", SENTENCES[:4], systems=("alpha", "charlie"))
    hub.tokens["hf_Another"] = "write"
    assert deploy(HF_TOKEN="hf_Another").returncode == 0
    assert (hub.dataset().head, space.secrets["EVAL_SECRET"], space.restarts) == (votes, secret, 1)
    assert "kolisten/outdated.py" not in space.files
    assert {name.split("-")[0] for name in study.files} == {"manifest.json", "clips/alpha", "clips/charlie"}


@pytest.mark.parametrize(
    ("key", "private", "files", "words"),
    [
        (("dataset", STUDY_REPO), False, {}, "is public"),
        (("dataset", STUDY_REPO), True, {"votes/2026-01-01/a.jsonl": b"{}"}, "something other than a study"),
        (("space", SPACE), False, {"app.py": b"pass"}, "holds another app"),
    ],
)
def test_nothing_is_uploaded_where_it_would_expose_or_replace_something(deploy, hub, key, private, files, words):
    hub.repos[key] = Repo(private=private)
    hub.repos[key].commit(files)
    result = deploy()
    assert (result.returncode, words in result.stderr) == (2, True)
    assert not [request for request in hub.requests if "/commit/" in request]


def test_a_read_only_token_is_named_as_the_cause(deploy, hub):
    hub.tokens[TOKEN] = "read"
    result = deploy()
    assert (result.returncode, "must be a write token" in result.stderr) == (2, True)
