import asyncio
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.trials.response import Response
from kolisten.evaluation.votes.records import Withdrawal
from kolisten.storage.database import FILE_NAME, Row
from kolisten.web.store import Writer
from tests.helpers import make_vote
from tests.storage.records import make_judgement


def test_a_resend_stores_one_and_the_first_stands(open_database):
    database, vote = open_database(), make_vote()
    database.add([vote, vote])
    database.add([vote.model_copy(update={"score": 0})])
    assert list(open_database().all(Response)) == [vote]


def test_a_withdrawal_removes_votes_and_keeps_them_out(open_database):
    database, gone, kept = open_database(), make_vote(listener="L-gone"), make_vote(listener="L-kept")
    database.add([gone, kept, Withdrawal(listener="L-gone", time=datetime.now(UTC))])
    database.add([gone])
    assert list(database.all(Response)) == [kept]


@pytest.mark.parametrize("make", [make_vote, make_judgement])
def test_a_simulated_vote_never_enters(open_database, make):
    with pytest.raises(ValueError, match="simulated"):
        open_database().add([make_vote(), make(simulated=True)])
    assert not list(open_database().rows())


def test_a_newer_or_damaged_database_is_named_and_left_alone(open_database, tmp_path):
    sqlite3.connect(open_database().path).execute("PRAGMA user_version = 2").close()
    with pytest.raises(InputError, match="format 2 is newer"):
        open_database()
    (tmp_path / FILE_NAME).write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match=FILE_NAME):
        open_database(".")
    assert (tmp_path / FILE_NAME).read_bytes() == b"not a database" * 100


def test_each_of_many_writers_returns_only_after_its_commit(open_database):
    writer, reader = Writer(open_database()), open_database()

    async def write(number):
        await asyncio.sleep(number / 5000)
        await writer.add([vote := make_vote()])
        return vote.key in reader.on_hub([vote.key])

    async def crowd():
        return await asyncio.gather(*map(write, range(200)))

    # In a thread of its own: once a browser test has run, this one has Playwright's event loop.
    with ThreadPoolExecutor() as pool:
        assert pool.submit(asyncio.run, crowd()).result() == [True] * 200


def test_a_folder_from_a_newer_kolisten_is_passed_over_and_kept(open_database):
    database, vote = open_database(), make_vote()
    database.add_rows([Row("key", "gazes", "L-1", '{"format": 2}'), Row.of(vote)])
    assert [record for _, record in database.after(0)] == [vote]
    assert [each.folder for each in database.unsent()] == ["votes"]
    assert len(list(database.rows())) == 2


def test_records_are_sorted_by_their_moment_and_not_by_its_spelling(open_database):
    times = ["2026-01-01T18:00:00+09:00", "2026-01-01T10:00:00Z", "2026-01-01T10:00:00.000001Z"]
    votes = [make_vote(time=time) for time in times]
    (database := open_database()).add(reversed(votes))
    assert list(database.oldest_first(Response)) == votes


def test_a_snapshot_does_not_see_what_is_stored_meanwhile(open_database):
    (database := open_database()).add([first := make_vote()])
    with database.snapshot():
        assert list(database.all(Response)) == [first]
        database.add([second := make_vote()])
        assert list(database.all(Response)) == [first]
    assert list(database.all(Response)) == [first, second]


@pytest.mark.parametrize("deleted", ["the folder", "*", FILE_NAME, "*-wal"])
def test_files_that_are_deleted_while_open_are_written_again(open_database, tmp_path, deleted):
    (database := open_database()).add([before := make_vote()])
    places = list(database.after(0))
    for path in (tmp_path / "data").glob(deleted):
        path.unlink()
    if deleted == "the folder":
        shutil.rmtree(tmp_path / "data")
    database.add([after := make_vote()])
    database.add([later := make_vote()])
    # A copy has only what a kill would leave.
    shutil.copytree(tmp_path / "data", tmp_path / "after-a-kill")
    assert list(open_database("after-a-kill").all(Response)) == list(database.all(Response)) == [before, after, later]
    assert list(database.after(0))[:1] == places


def test_two_instances_whose_folder_is_deleted_come_to_share_one_again(open_database, tmp_path):
    one, two, votes = open_database(), open_database(), [make_vote() for _ in range(4)]
    one.add(votes[:1])
    shutil.rmtree(tmp_path / "data")
    for database, vote in zip((one, two, one), votes[1:], strict=True):
        database.add([vote])
    assert list(one.all(Response)) == list(two.all(Response)) == list(open_database().all(Response)) == votes
