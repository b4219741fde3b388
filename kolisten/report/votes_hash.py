"""The hash that names a set of votes, whatever the format or the order of their file."""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from evaluation.analysis.distinct import distinct_values
from evaluation.analysis.votes import scale_columns
from evaluation.files.spreadsheet import quote

# Part of the format: another column would change the hash of every published report.
_HASHED = [
    *("listener", "system", "sentence", "vote_id", "kind", "first_hearing", "simulated"),
    *("attention_passed", "allowed_failures", "reference", "ref_sha256", "variants", "readings", "heard", "score"),
]
_ROWS_AT_ONCE = 10_000


def votes_sha256(table: pd.DataFrame) -> str:
    """The SHA-256 of the sorted votes as CSV. Each different cell is written only once, which is much faster."""
    pair = ["system_a", "system_b"] if (table["system_a"] != "").any() else []
    names = [*_HASHED, *sorted(scale_columns(table)), *pair]
    as_given = {"variants": table["variants"].map(" | ".join), "score": table["score"].fillna(table["stray"])}
    columns: list[tuple[np.ndarray, np.ndarray]] = []
    for name in names:
        ranks, cells = _ranked_cells(as_given.get(name, table[name]))
        if columns and len(cells) == 1 and len(columns[-1][1]) < _ROWS_AT_ONCE:
            columns[-1][1][:] += f",{cells[0]}"  # a column with one value costs nothing more for each row
        else:
            columns.append((ranks, cells))
    order = np.lexsort([ranks for ranks, _ in reversed(columns)])
    digest = hashlib.sha256(_lines([map(quote, names)]))
    for start in range(0, len(table), _ROWS_AT_ONCE):
        rows = order[start : start + _ROWS_AT_ONCE]
        digest.update(_lines(zip(*(cells[ranks[rows]].tolist() for ranks, cells in columns), strict=True)))
    return digest.hexdigest()


def _ranked_cells(column: "pd.Series[Any]") -> tuple[np.ndarray, np.ndarray]:
    """Each row's rank among the column's different values, and those values as CSV cells. An absent one comes last."""
    codes, distinct = distinct_values(column)
    ranks, values = pd.factorize(pd.Series(distinct, dtype=column.dtype), sort=True, use_na_sentinel=False)
    return ranks.astype(np.int32)[codes], np.array([*map(quote, values.astype("str").fillna("").tolist())], object)


def _lines(rows: Iterable[Iterable[str]]) -> bytes:
    return ("\n".join(map(",".join, rows)) + "\n").encode()
