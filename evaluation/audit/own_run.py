"""A run as kolisten writes it: the leaderboard's columns by its rule, then ours."""

import hashlib
import json
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from kolisten.evaluation.audit.ledger import csv_parts
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.scoring.leaderboard import reference_cell, reference_hash
from kolisten.evaluation.scoring.marks import Readings
from kolisten.evaluation.stats.distinct import distinct_rows
from kolisten.evaluation.votes.importers.reading import scale_columns

OTHER_VOTES = "other_votes.csv"
HYP_WARNING = "Restricted and held-out references are hashed, but the hyp column can give them away."

# What a ledger calls each column of the scored rows.
OWN_COUNTS = {
    "spoken_err": "errors",
    "spoken_len": "length",
    "raw_err": "raw_errors",
    "word_err": "word_errors",
    "word_len": "word_length",
}
TIMES = {"proc_s": "seconds", "audio_s": "clip_seconds"}
KEPT = ("listener", "system", "sentence", "first_hearing", "held_out", "simulated", "category", "clip_sha256")
# These columns are written only where some row has a value.
OPTIONAL = ("system_a", "system_b", "clip_a_sha256", "clip_b_sha256", "lineup")
_RATIOS = (("variant_errors", "raw_length"), ("word_errors", "word_length"), ("seconds", "clip_seconds"))


class RunFigures(NamedTuple):
    """What summary.json says about a run's dictations."""

    n: int
    cer: float | None
    wer: float | None
    rtf: float | None  # the time taken, over the length of the audio


def run_tables(rows: pd.DataFrame) -> tuple[Iterator[bytes], Iterator[bytes] | None]:
    """The ledger of some scored rows, and a table of those that it cannot hold, if any. Each comes in parts.

    The leaderboard's tools sum every row of a ledger, so it holds only the dictations that count for CER.
    """
    cells = _cells(rows)
    order = ["system", "sentence", "listener"]
    if cells.duplicated(order).any():  # sorting by texts is slow, and seldom needed
        order += ["hyp", *cells.filter(regex="^(score|system_)"), "proc_s"]
    cells = cells.sort_values(order)
    typed = cells.pop("typed")
    ledger = (cells if typed.all() else cells[typed]).drop(columns="first_hearing")
    others = cells[~typed].drop(columns=["hyp", "cer_err", "cer", "word_err", "word_len"])
    return _table_parts(ledger), _table_parts(others) if len(others) else None


def run_figures(rows: pd.DataFrame) -> RunFigures:
    typed = rows.loc[rows["scored"].notna(), [column for pair in _RATIOS for column in pair]]
    return RunFigures(len(typed), *(_ratio(typed[list(pair)].dropna()) for pair in _RATIOS))


def rows_hash(rows: pd.DataFrame) -> str:
    """A hash of the cells that cannot be recomputed from the texts, in any order of rows."""
    columns = [*KEPT, "tags", "score", *sorted(scale_columns(rows)), *TIMES.values(), *_filled(rows)]
    cells = rows[columns].assign(tags=rows["tags"].map(_as_json))
    lines = b"".join(csv_parts(cells)).split(b"\n")
    return hashlib.sha256(b"\n".join(sorted(lines))).hexdigest()


def scorers_of(rows: pd.DataFrame) -> dict[str, Readings]:
    return {
        _signature(rows, text): Readings.model_validate_json(text or "{}") for text in sorted(rows["readings"].unique())
    }


def _signature(rows: pd.DataFrame, readings: str) -> str:
    return scorer_for(readings, rows["language"].iloc[0]).signature


def _filled(rows: pd.DataFrame) -> list[str]:
    return [name for name in OPTIONAL if name in rows and (rows[name] != "").any()]


def _cells(rows: pd.DataFrame) -> pd.DataFrame:
    hash_of = cache(reference_hash)
    codes, sentences = distinct_rows(rows, ["reference", "variants"])
    written = pd.Series([reference_cell(*each) for each in sentences], dtype="str").take(codes).set_axis(rows.index)
    hashed = rows["withheld"] & (rows["reference"] != "")
    hashes = rows["ref_sha256"].where(rows["reference"] == "", "")
    hashes[hashed] = [hash_of(cell) for cell in written[hashed]]
    counted = rows["errors"].notna()
    return pd.DataFrame(
        {
            "typed": rows["scored"].notna(),
            "ref": written.where(~hashed & (rows["reference"] != ""), ""),
            "ref_sha256": hashes,
            "hyp": rows["heard"],
            "cer_err": rows["variant_errors"],
            "cer_len": rows["raw_length"],
            "cer": rows["variant_errors"] / np.maximum(rows["raw_length"], 1),
            "proc_s": rows["seconds"],
            **{name: rows[column].where(counted) for name, column in OWN_COUNTS.items()},
            **{name: rows[name] for name in ("score", *sorted(scale_columns(rows)), *KEPT, *_filled(rows))},
            "tags": rows["tags"].map(_as_json),
            "audio_s": rows["clip_seconds"],
            "scorer": rows["readings"].map({text: _signature(rows, text) for text in rows["readings"].unique()}),
        }
    )


def _table_parts(cells: pd.DataFrame) -> Iterator[bytes]:
    if cells["ref_sha256"].eq("").all():
        cells = cells.drop(columns="ref_sha256")
    elif cells["ref"].eq("").all():
        cells = cells.drop(columns="ref")
    return csv_parts(cells.reset_index(drop=True).reset_index(names="idx"))


@cache
def _as_json(tags: tuple[str, ...]) -> str:
    return json.dumps(tags, ensure_ascii=False) if tags else ""


def _ratio(pairs: pd.DataFrame) -> float | None:
    top, bottom = pairs.sum()
    return float(top / bottom) if bottom else None
