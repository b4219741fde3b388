"""Made-up votes in the earliest files of format 1, which lack fields that those in tests/frozen have.

Never change these files.
"""

import json
import shutil
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from kolisten.evaluation.listening.keyring import Keyring
from kolisten.evaluation.listening.tokens import read_proof
from kolisten.evaluation.votes.importers.reading import read_votes
from kolisten.storage.database import FILE_NAME
from kolisten.storage.stored import from_line, to_line
from kolisten.web.receipts import read_records
from tests.loopback_hub import VOTE_REPO, Repo

RECORDS = {"votes": 2, "skips": 1, "enrolments": 1, "completions": 1, "withdrawals": 1, "studies": 1}


@pytest.fixture
def sample():
    return Path(__file__).with_name("samples") / "format-1"


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def assert_whole(database, sample):
    """Every field of every record reads back as it was written."""
    records = [record for _, record in database.after(0)]
    assert Counter(row.folder for row in database.rows()) == RECORDS
    assert [record.key for record in records] == [row.key for row in database.rows()]
    again = [json.loads(to_line(record)[1]) for record in records]
    for path in (sample / "hub").rglob("*.jsonl"):
        for written in lines(path):
            assert written in [{name: line.get(name) for name in written} for line in again]


def test_the_local_database(sample, tmp_path, open_database):
    (tmp_path / "data").mkdir()
    shutil.copy(sample / FILE_NAME, tmp_path / "data")
    assert_whole(open_database(), sample)


def test_the_hubs_shards(sample, hub, repo, open_database):
    hub.repos["dataset", VOTE_REPO] = Repo()
    files = [path for path in (sample / "hub").rglob("*") if path.is_file()]
    hub.dataset().commit({path.relative_to(sample / "hub").as_posix(): path.read_bytes() for path in files})
    database = open_database()
    assert not repo.exchange(database)
    assert_whole(database, sample)


@pytest.mark.parametrize("name", ["votes.csv", "votes.jsonl", "votes.parquet"])
def test_an_export(sample, name):
    table, written = read_votes(sample / name), lines(sample / "votes.jsonl")
    for column in ("vote_id", "listener", "system", "sentence", "reference", "heard", "score", "held_out"):
        assert table[column].tolist() == [vote[column] for vote in written]
    assert table["variants"].tolist() == [tuple(vote["variants"]) for vote in written]


def test_what_a_browser_or_a_participant_keeps(sample):
    kept, first = json.loads((sample / "browser.json").read_text()), lines(sample / "votes.jsonl")[0]
    keyring = Keyring([kept["secret"]])
    assert read_records(keyring, kept["receipt"]) == [from_line("votes", json.dumps(first))]
    assert read_proof(keyring, kept["proof"]) == (first["listener"], 2)
    assert keyring.participant_pseudonyms(kept["participant"]) == [first["listener"]]


@pytest.mark.parametrize("name", ["votes.csv", "votes.jsonl", "votes.parquet"])
def test_an_export_of_the_old_database_begins_with_the_old_columns_and_cells(sample, kolisten, tmp_path, name):
    (tmp_path / "data").mkdir()
    shutil.copy(sample / FILE_NAME, tmp_path / "data")
    assert kolisten("export", name, "--source", "local").code == 0
    read = {
        "votes.csv": lambda path: pd.read_csv(path, dtype=str),
        "votes.jsonl": lambda path: pd.DataFrame(lines(path)),
        "votes.parquet": pd.read_parquet,
    }[name]
    old = read(sample / name)
    pd.testing.assert_frame_equal(read(tmp_path / name).iloc[:, : old.shape[1]], old)
