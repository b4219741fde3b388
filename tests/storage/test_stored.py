"""The door between records and their stored lines."""

import json
import sqlite3

import pytest

from kolisten.evaluation.study.listening_tests import TESTS
from kolisten.storage.stored import FOLDERS, from_line, to_line
from kolisten.storage.votes import rows_of
from tests.frozen.samples import FORMAT_1, thaw
from tests.helpers import make_vote
from tests.storage.records import make_judgement, one_of_each_kind


@pytest.fixture
def stored(tmp_path):
    connection = sqlite3.connect(thaw(tmp_path) / "data/votes.sqlite3")
    yield connection.execute("SELECT key, folder, body FROM records").fetchall()
    connection.close()


def test_a_record_of_format_1_keeps_its_key_and_every_field(stored):
    assert len({folder for _, folder, _ in stored}) == 10
    for key, folder, body in stored:
        record = from_line(folder, body)
        again, line = to_line(record)
        assert (record.key, again) == (key, folder)
        assert {name: cell for name, cell in json.loads(body).items() if cell is not None}.items() <= json.loads(
            line
        ).items()


def test_records_of_format_1_give_the_rows_that_the_release_exported(stored):
    exported = list(map(json.loads, (FORMAT_1 / "exports/votes.jsonl").read_text(encoding="utf-8").splitlines()))
    rows = list(rows_of(from_line(folder, body) for _, folder, body in stored))
    assert [dict(list(row.items())[: len(exported[0])]) for row in rows] == exported


def test_every_record_comes_back_as_it_was():
    made = [*one_of_each_kind(), make_vote(comment="잡음", speaker="p1"), *map(make_judgement, TESTS)]
    lines = list(map(to_line, made))
    assert {folder for folder, _ in lines} == set(FOLDERS)
    assert [from_line(*line) for line in lines] == made


@pytest.mark.parametrize("change", [{"score": 11}, {"score": [1]}, {"heard": None}, {"system": None}, {"format": 3}])
def test_a_damaged_or_newer_dictation_is_refused(change):
    folder, line = to_line(make_vote())
    with pytest.raises(ValueError, match=r"dictation needs|validation error"):
        from_line(folder, json.dumps(json.loads(line) | change))
