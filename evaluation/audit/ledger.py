"""A ledger: one row for each answer, with its reference and its stored counts."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from kolisten.evaluation.audit.figures import read_figure
from kolisten.evaluation.files.spreadsheet import csv_lines, protect
from kolisten.evaluation.files.tables import read_table
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.problems import InputError, refuse

COUNTS = ("cer_err", "cer_len", "cer")
BY_COUNTS = "counts_only"  # marks a row of our own that has neither its reference nor its answer
HASH_DIGITS = 16
LONGEST_CELL = 100_000  # characters

_COLUMNS = {
    "idx": ("index", "id"),
    "ref": ("reference", "refs"),
    "ref_sha256": ("ref_hash", "ref_sha"),
    "hyp": ("hypothesis",),
    **dict.fromkeys([*COUNTS, "proc_s"], ()),
}
_FIGURE = "{:.12g}"
_HASH = rf"[0-9a-f]{{{HASH_DIGITS},64}}"


@dataclass(frozen=True)
class Ledger:
    path: Path
    cells: pd.DataFrame  # as written, by the row that the user sees; always has ref, ref_sha256 and hyp

    def where(self, row: Hashable) -> str:
        idx = str(self.cells.at[row, "idx"]) if "idx" in self.cells else ""
        return f"row {row} (idx {idx})" if idx else f"row {row}"

    @property
    def by_counts(self) -> "pd.Series[bool]":
        marks = self.cells.get(BY_COUNTS, pd.Series("", self.cells.index))
        return (marks.str.lower() == "true") & (self.cells["ref"] == "") & (self.cells["hyp"] == "")

    def figures(self, column: str) -> "pd.Series[float]":
        """All are missing for a column that the ledger lacks."""
        if column not in self.cells:
            return pd.Series(np.nan, self.cells.index)
        figures = {}
        for row, cell in self.cells[column].drop_duplicates().items():
            try:
                figures[cell] = read_figure(cell)
            except ValueError as error:
                raise InputError(f'{self.path}, {self.where(row)}: {column} "{cell[:40]}" {error}.') from None
        return self.cells[column].map(figures).astype(float)

    def references(self, by_hash: Mapping[str, str]) -> "pd.Series[str]":
        """Each row's `ref`, or the holder's copy of it. Missing where only the hash is known."""
        hashed = (self.cells["ref"] == "") & (self.cells["ref_sha256"] != "")
        return self.cells["ref"].mask(hashed, self.cells["ref_sha256"].map(by_hash.get))


def read_ledger(path: Path, has_answers: bool = True) -> Ledger:
    cells = read_table(path, _COLUMNS, required=["hyp"] if has_answers else [])
    if "ref" not in cells and "ref_sha256" not in cells:
        found = some_of(list(cells.columns), 20)
        raise InputError(f'{path}: no column is called "ref" or "ref_sha256". The header has: {found}.')
    cells = cells.assign(**{name: "" for name in ("ref", "ref_sha256", "hyp") if name not in cells})
    # A row with no text and no count is a note, such as a line of units.
    has_text = (cells.filter(["ref", "ref_sha256", "hyp", "listener"]) != "").any(axis="columns")
    cells = cells[has_text | ~cells.filter(COUNTS).isin(["", "-"]).all(axis="columns")]
    hashes = cells["ref_sha256"].str.lower()
    faults = {
        f"ref_sha256 is not {HASH_DIGITS} hex digits. Did a spreadsheet turn it into a number?": (hashes != "")
        & ~hashes.str.fullmatch(_HASH),
        f"a text is longer than {LONGEST_CELL:,} characters. Is a closing quote missing?": (
            cells["ref"].str.len().clip(lower=cells["hyp"].str.len()) > LONGEST_CELL
        ),
    }
    refuse([f"{path}, row {bad.idxmax()}: {fault}" for fault, bad in faults.items() if bad.any()])
    return Ledger(path, cells.assign(ref_sha256=hashes.str[:HASH_DIGITS]))


def csv_text(table: pd.DataFrame) -> str:
    """A plain CSV reader would take a BOM for part of a name, so there is none.

    The apostrophe that disarms a formula is punctuation to the leaderboard's rule, so it changes no count.
    """
    columns = []
    for _, column in table.items():
        codes, distinct = pd.factorize(column)  # a missing value's code is -1
        columns.append(np.array([*map(_written, distinct.tolist()), ""], object)[codes])
    return "".join(csv_lines([map(_written, table.columns), *zip(*columns, strict=True)]))


def _written(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, pd.Timestamp):
        return value.isoformat()
    if not isinstance(value, str):
        return _FIGURE.format(value)
    # Few CSV readers accept NUL or a bare CR. Every scoring rule counts these replacements as it counts them.
    return protect(value.replace("\0", "\x01").replace("\r", "\n"))
