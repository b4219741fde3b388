"""The hash that names a set of votes, whatever the format or the order of their file."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd

from kolisten.evaluation.files.coded_csv import Coded, csv_bytes
from kolisten.evaluation.files.spreadsheet import quote
from kolisten.evaluation.stats.distinct import ranked
from kolisten.evaluation.votes.importers.reading import scale_columns

# Part of the format: another column would change the hash of every published report.
_HASHED = [
    *("listener", "system", "sentence", "vote_id", "kind", "first_hearing", "simulated"),
    *("attention_passed", "allowed_failures", "reference", "ref_sha256", "variants", "readings", "heard", "score"),
]


def votes_sha256(table: pd.DataFrame) -> str:
    """The SHA-256 of the sorted votes as CSV. Each different cell is written only once, which is much faster."""
    pair = ["system_a", "system_b"] if (table["system_a"] != "").any() else []
    names = [*_HASHED, *sorted(scale_columns(table)), *pair]
    as_given = {"variants": table["variants"].map(" | ".join), "score": table["score"].fillna(table["stray"])}
    columns = [_ranked_cells(as_given.get(name, table[name])) for name in names]
    order = np.lexsort([ranks for ranks, cells in reversed(columns) if len(cells) > 1] or [columns[0].codes])
    digest = hashlib.sha256()
    for part in csv_bytes(map(quote, names), columns, order):
        digest.update(part)
    return digest.hexdigest()


def _ranked_cells(column: "pd.Series[Any]") -> Coded:
    """Each row's rank among the column's different values, and those values as CSV cells. An absent one comes last."""
    ranks, values = ranked(column)
    return Coded.of(ranks, list(map(quote, pd.Series(values, dtype=column.dtype).astype("str").fillna("").tolist())))
