"""`kolisten deploy` with the real client, and Xet, against the loopback Hub."""

import shutil
import subprocess
import sys
from itertools import count

import pytest

from kolisten import deployment
from kolisten.environment import Environment
from kolisten.evaluation.building.loading import load_study
from kolisten.storage import study_repo
from kolisten.storage.hub import connect
from kolisten.storage.study_repo import fetch_studies
from tests.helpers import ROOT, SENTENCES, clean_environment, write_study, write_tone
from tests.loopback_hub import TOKEN, VOTE_REPO, Reply, Repo
from tests.running import Listener
from tests.storage.records import write_study_of

SPACE, STUDY_REPO = "tester/ears", "tester/ears-study"


@pytest.fixture
def deploy_whole_app(online, tmp_path, monkeypatch):
    write_study(tmp_path / "study")

    def run(*arguments, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return online("deploy", SPACE, "study", *arguments)

    return run


@pytest.fixture
def deploy(deploy_whole_app, monkeypatch):
    """With two files for an app, which is quicker."""
    monkeypatch.setattr(deployment, "app_files", lambda: {"app.py": b"pass", "kolisten/__init__.py": b"pass"})
    return deploy_whole_app


def cut_at(hub, number, *, part=""):
    """From that request on, among those with `part` in their address, the Hub fails."""
    requests = count(1)

    def fail(method, address):
        if method == "POST" and part in address and next(requests) >= number:
            raise Reply(500)

    hub.before_request = fail


def mend(hub):
    hub.before_request = lambda *_: None


def audio_of(folder):
    study = load_study(folder)
    return study.manifest_sha256, [clip.sha256 for clip in study.clips]


def what_a_new_space_gets(tmp_path):
    shutil.rmtree(tmp_path / "space-disk", ignore_errors=True)
    return [audio_of(each) for each in fetch_studies(f"hf://datasets/{STUDY_REPO}", TOKEN, tmp_path / "space-disk")]


def test_a_dry_run_shows_the_plan_and_touches_nothing(deploy, hub, tmp_path):
    done = deploy("--dry-run")
    assert (done.code, hub.requests) == (0, [])
    assert f"Create the private dataset {STUDY_REPO}" in done.out
    assert not (tmp_path / "data").exists()


def test_the_uploaded_app_runs_and_deploying_again_leaves_the_votes(deploy_whole_app, hub, launch, tmp_path):
    (tmp_path / "study" / "notes.txt").write_text("not for the Hub")
    done = deploy_whole_app(EVAL_ORGANISER_PASSWORD="sesame")
    assert done.code == 0, done.err
    space, study = hub.repos["space", SPACE], hub.dataset(STUDY_REPO)
    assert not any(secret in done.out + done.err + str(space.descriptions) for secret in (TOKEN, "sesame"))
    assert study.private
    assert any("xet-write-token" in request for request in hub.requests)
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
    assert deploy_whole_app(HF_TOKEN="hf_Another").code == 0
    assert (hub.dataset().head, space.secrets["EVAL_SECRET"], space.secrets["HF_TOKEN"]) == (
        votes,
        secret,
        "hf_Another",
    )
    assert "kolisten/outdated.py" not in space.files
    assert {name.split("-")[0] for name in study.files} == {"manifest.json", "vote", "clips/alpha", "clips/charlie"}


def test_a_wheel_deploys_the_same_app_as_a_checkout(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    shutil.unpack_archive(wheel, tmp_path / "site", "zip")
    code = "import kolisten.deployment as d; print(d.__file__, *sorted(d.app_files()), sep='\\n')"
    environment = clean_environment(PYTHONPATH=tmp_path / "site")
    module, *files = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True
    ).splitlines()
    assert (module.startswith(str(tmp_path)), files) == (True, sorted(deployment.app_files()))


def test_a_corpus_beyond_the_hubs_limit_on_a_folder_takes_one_commit_and_few_requests(
    online, hub, tmp_path, monkeypatch
):
    monkeypatch.setattr(study_repo, "PACK_BYTES", 2**15)
    (clip := tmp_path / "clip").write_bytes(b"\0" * 20)
    files = {"manifest.json": b"{}"} | {f"clips/alpha/{number:05}.flac": clip for number in range(13_100)}
    api, hub.repos["dataset", STUDY_REPO] = connect(TOKEN), Repo()
    study_repo.upload_study(api, STUDY_REPO, files)
    first = set(hub.dataset(STUDY_REPO).files)
    hub.requests.clear()
    [folder] = fetch_studies(f"hf://datasets/{STUDY_REPO}", TOKEN, tmp_path)
    assert (len(list(folder.glob("clips/alpha/*"))), hub.dataset(STUDY_REPO).events) == (13_100, ["commit"])
    assert 4 < len(first) < len(hub.requests) < 50

    study_repo.upload_study(api, STUDY_REPO, files | {f"clips/bravo/{number}.flac": clip for number in range(200)})
    assert len(first - set(hub.dataset(STUDY_REPO).files)) <= 1
    hub.requests.clear()
    fetch_studies(f"hf://datasets/{STUDY_REPO}", TOKEN, tmp_path)
    assert (len(list(folder.glob("clips/bravo/*"))), len(hub.requests) < 10) == (200, True)


@pytest.mark.parametrize("fault", ["drop", "commit, then drop", 504, 429])
def test_a_commit_that_fails_once_is_tried_again(deploy, hub, tmp_path, fault):
    class Once(dict):
        def items(self):
            return [self.popitem()] if self and "/commit/" in hub.requests[-1] else []

    hub.faults = Once({"/commit/": fault})
    assert (deploy().code, hub.faults, hub.dataset(STUDY_REPO).events) == (0, {}, ["commit"])
    assert what_a_new_space_gets(tmp_path) == [audio_of(tmp_path / "study")]


def test_a_deploy_that_is_refused_for_lack_of_a_plan_leaves_nothing(deploy, hub, tmp_path):
    hub.may_create_spaces = False
    done = deploy()
    assert (done.code, "paid plan" in done.err, hub.repos, (tmp_path / "data").exists()) == (2, True, {}, False)


def test_a_programme_is_deployed_in_order_and_can_become_one_study_again(deploy, online, hub, tmp_path):
    parts = [write_study_of(test, tmp_path / test) for test in ("smos", "mos")]
    assert online("deploy", SPACE, *parts).code == 0
    assert what_a_new_space_gets(tmp_path) == [audio_of(part) for part in parts]
    address = f"hf://datasets/{STUDY_REPO}"
    assert f"{address}/part-1" in online("check", address).err
    assert Environment.read().open_study(f"{address}/part-2").id == "mos"
    assert deploy().code == 0
    assert [study.id for study in Environment.read().open_studies([address])] == ["tones"]


def test_a_cut_deploy_of_format_1_is_finished(deploy, hub, tmp_path):
    hub.repos["dataset", STUDY_REPO] = Repo()
    hub.dataset(STUDY_REPO).commit({"clips/alpha-1.flac": (tmp_path / "study/clips/alpha-1.flac").read_bytes()})
    assert deploy().code == 0


@pytest.mark.parametrize("most_loose", [100, 0])
def test_an_update_that_is_cut_leaves_the_old_study_and_still_restarts(deploy, hub, tmp_path, monkeypatch, most_loose):
    monkeypatch.setattr(study_repo, "MOST_LOOSE_FILES", most_loose)
    folder = write_study(tmp_path / "study", SENTENCES[:2])
    assert deploy().code == 0
    old, space = audio_of(folder), hub.repos["space", SPACE]
    space.events.clear()
    write_study(folder, SENTENCES[:2], systems=("alpha", "charlie"))
    write_tone(folder / "clips/alpha-1.flac", pitch=900)
    for commit, expected in ((1, old), (2, audio_of(folder))):
        cut_at(hub, commit, part="/commit/")
        assert (deploy().code, what_a_new_space_gets(tmp_path)) == (2, [expected])
    mend(hub)
    assert (deploy().code, space.events) == (0, ["commit"])


def test_a_first_deploy_cut_at_any_request_ends_as_an_uncut_one(deploy, hub, tmp_path):
    write_study(tmp_path / "study", SENTENCES[:1])
    for number in count(1):
        hub.repos.clear()
        cut_at(hub, number)
        if deploy().code == 0:
            break
        mend(hub)
        assert deploy().code == 0
        # The app comes last, so it never starts without its token.
        assert hub.repos["space", SPACE].events == [
            "EVAL_SECRET",
            "HF_TOKEN",
            "EVAL_STUDY",
            "EVAL_DATASET_REPO",
            "commit",
        ]
        assert len(hub.dataset(STUDY_REPO).files) == 4
    assert number > 8


def test_a_space_is_restarted_only_by_what_changed_and_after_the_uploads(deploy, hub, tmp_path):
    def restarts_by(**variables):
        hub.repos.get(("space", SPACE), Repo()).events.clear()
        assert deploy(**variables).code == 0
        return hub.repos["space", SPACE].events

    restarts_by(EVAL_ORGANISER_PASSWORD="one")
    assert restarts_by() == []
    assert "not restarted" in deploy().out
    write_study(tmp_path / "study", sitting=3)
    assert restarts_by() == ["commit"]
    write_study(tmp_path / "study", sitting=4)
    assert restarts_by(EVAL_ORGANISER_PASSWORD="two") == ["commit", "EVAL_ORGANISER_PASSWORD"]
    assert restarts_by(EVAL_DATASET_REPO="tester/other") == ["EVAL_DATASET_REPO"]
    assert restarts_by(EVAL_DATASET_REPO="") == []


def test_references_and_anchors_are_uploaded(deploy, hub, online, tmp_path):
    (tmp_path / "sentences.txt").write_text("\n".join(SENTENCES[:2]), encoding="utf-8")
    for place, name in enumerate(["alpha", "bravo", "real"]):
        for number in (1, 2):
            write_tone(tmp_path / name / f"{number}.wav", 200 + 50 * place + number, seconds=1, rate=24000)
    shutil.rmtree(tmp_path / "study")
    systems = ["--system", "alpha=alpha", "--system", "bravo=bravo"]
    assert online("build", "sentences.txt", "--out", "study", *systems, "--reference", "real").code == 0
    assert online("configure", "study", "--test", "mushra").code == 0
    assert deploy().code == 0
    fetched = load_study(*fetch_studies(f"hf://datasets/{STUDY_REPO}", TOKEN, tmp_path / "space-disk"))
    assert [set(roles) for roles in fetched.companions.values()] == [{"reference", "anchor35", "anchor70"}] * 2


def test_a_private_space_is_named_and_the_link_is_the_hubs(deploy, hub):
    hub.repos["space", SPACE] = Repo(private=True, host="https://tester-ears-1a2b3c.hf.space")
    done = deploy()
    assert (done.code, "listeners will get a 404" in done.err) == (0, True)
    assert "https://tester-ears-1a2b3c.hf.space/" in done.out
    hub.repos["space", SPACE].private = False
    assert "404" not in deploy().err


@pytest.mark.parametrize("step", ["xet-write-token", "/commit/"])
def test_full_storage_is_named_as_the_cause(deploy, hub, step):
    hub.faults[step] = Reply(403, {"error": "Private repository storage limit reached, please upgrade your plan"})
    done = deploy()
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert "Upload what is new of the study" in done.err
    assert "storage may be full" in done.err


@pytest.mark.parametrize(
    ("key", "private", "files", "words"),
    [
        (("dataset", STUDY_REPO), False, {}, "is public"),
        (("dataset", STUDY_REPO), True, {"votes/2026-01-01/a.jsonl": b"{}"}, "something other than a study"),
        (("dataset", STUDY_REPO), True, {"data/train.csv": b"a,b"}, "something other than a study"),
        (("space", SPACE), False, {"app.py": b"pass"}, "holds another app"),
    ],
)
def test_nothing_is_uploaded_where_it_would_expose_or_replace_something(deploy, hub, key, private, files, words):
    hub.repos[key] = Repo(private=private)
    hub.repos[key].commit(files)
    done = deploy()
    assert (done.code, words in done.err) == (2, True)
    assert not [request for request in hub.requests if "/commit/" in request]


def test_a_read_only_token_is_named_as_the_cause(deploy, hub):
    hub.tokens[TOKEN] = "read"
    done = deploy()
    assert (done.code, "Make a fine-grained token" in done.err) == (2, True)
