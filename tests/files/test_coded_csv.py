import csv
import io

import numpy as np
import pytest

from kolisten.evaluation.files.coded_csv import Coded, csv_bytes
from kolisten.evaluation.files.spreadsheet import quote

CELLS = ["", "삼십 분", "a,b", 'say "a"', "two\nlines", "🙂"]


@pytest.mark.parametrize("size", [0, 1, 2000, 4001])
def test_the_bytes_are_those_of_the_csv_module(size):
    rng = np.random.default_rng(size)
    codes, order = rng.integers(0, len(CELLS), (3, size)), rng.permutation(size)
    expected = io.StringIO()
    rows = [[CELLS[code] for code in codes[:, row]] for row in order]
    csv.writer(expected, lineterminator="\n").writerows([["a", "b", "c"], *rows])
    columns = [Coded.of(own, list(map(quote, CELLS))) for own in codes]
    assert b"".join(csv_bytes("abc", columns, order)).decode() == expected.getvalue()
