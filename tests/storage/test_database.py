import asyncio
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from evaluation.listening.records import Vote, Withdrawal
from evaluation.problems import InputError
from storage.database import FILE_NAME
from storage.writer import Writer
from tests.helpers import make_vote


def test_a_resend_stores_one_and_the_first_stands(open_database):
    database, vote = open_database(), make_vote()
    database.add([vote, vote])
    database.add([vote.model_copy(update={"score": 0})])
    assert list(open_database().all(Vote)) == [vote]


def test_a_withdrawal_removes_votes_and_keeps_them_out(open_database):
    database, gone, kept = open_database(), make_vote(listener="L-gone"), make_vote(listener="L-kept")
    database.add([gone, kept, Withdrawal(listener="L-gone", time=datetime.now(UTC))])
    database.add([gone])
    assert list(database.all(Vote)) == [kept]


def test_a_simulated_vote_never_enters(open_database):
    with pytest.raises(ValueError, match="simulated"):
        open_database().add([make_vote(), make_vote(simulated=True)])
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
