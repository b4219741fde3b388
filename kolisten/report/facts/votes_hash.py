"""The hash that names a set of votes, whatever the format or the order of their file."""

import hashlib

import pandas as pd

from kolisten.evaluation.files.spreadsheet import csv_lines
from kolisten.evaluation.votes.columns import scale_columns

# Part of the format: another column would change the hash of every published report.
_HASHED = [
    *("listener", "system", "sentence", "vote_id", "kind", "first_hearing", "simulated"),
    *("attention_passed", "allowed_failures", "reference", "ref_sha256", "variants", "readings", "heard", "score"),
]
_OF_PROOFREADING = ["marks", "other", "group", "group_size", "round", "round_size"]
_ROWS_AT_ONCE = 10_000


def votes_sha256(table: pd.DataFrame) -> str:
    """The SHA-256 of the sorted votes as CSV. A column that only some tests fill is hashed only for those."""
    pair = ["system_a", "system_b"] if (table["system_a"] != "").any() else []
    marked = _OF_PROOFREADING if table["fault"].notna().any() else []
    names = [*_HASHED, *sorted(scale_columns(table)), *pair, *marked]
    votes = table[names].assign(variants=table["variants"].map(" | ".join), score=table["score"].fillna(table["stray"]))
    if marked:
        votes["marks"] = votes["marks"].map(str)
    cells = votes.sort_values(names).astype("str").fillna("")
    digest = hashlib.sha256("".join(csv_lines([names])).encode())
    for start in range(0, len(cells), _ROWS_AT_ONCE):
        digest.update("".join(csv_lines(cells.iloc[start : start + _ROWS_AT_ONCE].to_numpy().tolist())).encode())
    return digest.hexdigest()
