import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from itertools import count

import pandas as pd
import pytest

from kolisten import withdrawal
from tests.helpers import clean_environment, make_vote
from tests.running import Listener, wait_until
from tests.storage.forking import Forked
from tests.storage.records import one_of_each_kind
from tests.storage.sending import files_with, send_from

TYPED = "지워야 할 답"


def votes():
    """Enough to fill and split SQLite's pages."""
    return [make_vote(**{"listener": "L-ab", "heard": TYPED} if n % 3 else {"listener": "L-cd"}) for n in range(90)]


def test_it_works_from_a_computer_that_has_no_votes(online, tmp_path, hub):
    send_from(tmp_path / "space", [*one_of_each_kind("L-ab"), make_vote(listener="L-cd")])
    assert online("withdraw", "L-typo").code == 2
    done = online("withdraw", "l-AB")
    assert (done.code, "2 votes removed" in done.out, (tmp_path / "data").exists()) == (0, True, False)
    [files] = hub.dataset().history.values()
    assert [path.split("/")[0] for path, content in files.items() if b"L-ab" in content] == ["withdrawals"]
    online("export", "v.csv")
    assert pd.read_csv(tmp_path / "v.csv")["listener"].tolist() == ["L-cd"]


def test_running_servers_lose_every_trace_and_go_on(online, launch, hub, monkeypatch):
    here, there = (launch(sync_every=0.2, **hub.variables) for _ in range(2))
    leaving, staying = Listener(here), Listener(there)
    leaving.vote(3, heard=TYPED)
    staying.vote(2)
    wait_until(lambda: len(here.records()) == len(there.records()) == 5)
    assert files_with(TYPED, there.data)
    monkeypatch.setenv("EVAL_DATA_DIR", str(here.data))
    assert online("withdraw", leaving.call("hello")["listener"]).code == 0
    assert (files_with(TYPED, here.data), hub.dataset().ever_held(TYPED)) == ([], False)
    wait_until(lambda: not files_with(TYPED, there.data))
    staying.vote(2)
    there.terminate()
    assert sorted(vote["heard"] for vote in hub.records()) == sorted(staying.acknowledged)


def test_killed_in_any_step_it_finishes_when_run_again(online, hub, tmp_path, open_database, monkeypatch):
    def start(number):
        hub.repos.clear()
        send_from(data := tmp_path / f"data-{number}", votes())
        monkeypatch.setenv("EVAL_DATA_DIR", str(data))
        (scratch := tmp_path / "tmp").mkdir(exist_ok=True)
        return data, clean_environment(EVAL_DATA_DIR=data, TMPDIR=scratch, **hub.variables)

    def finish(data):
        assert online("withdraw", "L-ab").code == 0
        assert (files_with(TYPED, data), files_with(TYPED, tmp_path / "tmp")) == ([], [])
        assert (hub.dataset().ever_held(TYPED), len(hub.records())) == (False, 30)

    for number in count(1):
        data, environment = start(number)
        requests, started = count(1), []
        hub.before_request = lambda *_: next(requests) == number and wait_until(lambda: started)[0].kill()  # noqa: B023
        started.append(Forked(["withdraw", "L-ab"], tmp_path, environment, tmp_path / "log"))
        code = started[0].wait()
        hub.before_request = lambda *_: None
        finish(data)
        if code == 0:
            break
    assert number > 10

    # A reader holds the command in its last step, after it has deleted the records.
    data, environment = start("last")
    with closing(sqlite3.connect(data / "votes.sqlite3")) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM records")
        command = Forked(["withdraw", "L-ab"], tmp_path, environment, tmp_path / "log")
        wait_until(lambda: open_database(data).count("withdrawals"))
        command.kill()
        assert (command.wait(), bool(files_with(TYPED, data))) == (-9, True)
    finish(data)


def test_a_reader_that_never_lets_go_is_no_success(kolisten, open_database, monkeypatch):
    monkeypatch.setattr(withdrawal, "PATIENCE_SECONDS", 0)
    (database := open_database()).add(votes())
    with database.snapshot():
        next(database.rows())
        done = kolisten("withdraw", "L-ab")
    assert (done.code, "-wal" in done.out, "for good" in done.out) == (1, True, False)


@pytest.mark.parametrize(
    ("files", "refs", "named"),
    [
        ({f"gazes/{datetime.now(UTC).date()}/a.jsonl": b"{}"}, {}, "the folder gazes"),
        ({"votes/2026-01-01/cut.jsonl": b'{"listener":"L-ab","hea'}, {}, "cut.jsonl"),
        ({}, {"tags": ["v1"]}, "the tag v1"),
        ({}, {"pull_requests": ["refs/pr/2"]}, "refs/pr/2"),
    ],
)
def test_what_it_cannot_erase_is_named(online, hub, tmp_path, open_database, files, refs, named):
    send_from(tmp_path / "space", [make_vote(listener="L-ab")])
    hub.dataset().commit(files)
    vars(hub.dataset()).update(refs)
    open_database().add([make_vote(study="another project")])
    done = online("withdraw", "L-ab")
    assert (done.code, named in done.out, "for good" in done.out) == (1, True, False)
    assert not hub.dataset().ever_held("another project")


def test_a_vote_that_was_copied_into_a_second_file_goes_from_both(online, hub, tmp_path):
    send_from(tmp_path / "space", votes())
    [shard] = (content for path, content in hub.dataset().files.items() if path.startswith("votes/"))
    hub.dataset().commit({"votes/2026-01-01/copy.jsonl": shard})
    assert (online("withdraw", "L-ab").code, hub.dataset().ever_held(TYPED)) == (0, False)
    assert len({vote["vote_id"] for vote in hub.records()}) == 30


def test_another_projects_repo_keeps_its_history(online, hub, tmp_path):
    send_from(tmp_path / "data", [make_vote(listener="L-ab")])
    send_from(tmp_path / "data", [make_vote(study="other")], "tester/other")
    history = list(hub.dataset("tester/other").history)
    assert online("withdraw", "L-ab").code == 0
    assert (list(hub.dataset("tester/other").history), hub.records()) == (history, [])


def test_a_refused_squash_is_no_success(online, hub, tmp_path):
    send_from(tmp_path / "data", votes())
    hub.faults["super-squash"] = 403
    done = online("withdraw", "L-ab")
    assert (done.code, "for good" in done.out) == (2, False)
