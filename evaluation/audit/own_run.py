"""A run as kolisten writes it: the leaderboard's columns by its rule, then ours."""

import hashlib
import json
from typing import NamedTuple

import numpy as np
import pandas as pd

from kolisten.evaluation.audit.ledger import BY_COUNTS, csv_text
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.scoring.leaderboard import reference_cell, reference_hash
from kolisten.evaluation.scoring.marks import Readings
from kolisten.evaluation.votes.columns import scale_columns

OTHER_VOTES = "other_votes.csv"

# What a ledger calls each column of the scored rows.
OWN_COUNTS = {
    "spoken_err": "errors",
    "spoken_len": "length",
    "raw_err": "raw_errors",
    "word_err": "word_errors",
    "word_len": "word_length",
}
# A withheld sentence's rows also state what could otherwise be worked out from their texts.
WITHOUT_TEXTS = {"sound_err": "sound_errors", "sound_len": "sound_length"}
TIMES = {"proc_s": "seconds", "audio_s": "clip_seconds"}
KEPT = ("listener", "system", "sentence", "first_hearing", "held_out", "simulated", "category", "clip_sha256")
# These are written, and hashed, only where some row has a value.
OPTIONAL = (
    *("system_a", "system_b", "clip_a_sha256", "clip_b_sha256", "lineup", "time", "speaker", "numbers"),
    *("fault", "group", "group_size", "round", "round_size", "doubts", "visit", BY_COUNTS),
)
_RATIOS = (("variant_errors", "raw_length"), ("word_errors", "word_length"), ("seconds", "clip_seconds"))


class RunFigures(NamedTuple):
    """What summary.json says about a run's dictations."""

    n: int
    cer: float | None
    wer: float | None
    rtf: float | None  # the time taken, over the length of the audio


def with_plain_counts(rows: pd.DataFrame) -> pd.DataFrame:
    """A ledger has edit distances, as anyone would count them. The analysis caps them at the sentence's length."""
    scores = rows["scored"].dropna()
    plain = {
        name: pd.Series([getattr(score, name) for score in scores], scores.index, float)
        for name in ("word_errors", "sound_errors")
    }
    return rows.assign(errors=rows["uncapped_errors"], **plain)


def as_written(rows: pd.DataFrame) -> pd.DataFrame:
    """Scored rows as their run states them. The answers to a withheld sentence would give it away."""
    by_counts = rows["errors"].notna() & (rows["withheld"] | (rows["reference"] == ""))
    return with_plain_counts(rows).assign(heard=rows["heard"].mask(rows["withheld"], ""), **{BY_COUNTS: by_counts})


def run_tables(rows: pd.DataFrame) -> tuple[str, str | None]:
    """The ledger of some rows, and a table of those that it cannot hold, if any.

    The leaderboard's tools sum every row of a ledger, so it holds only the dictations that count for CER.
    """
    cells = _cells(rows)
    ties = ["hyp", *cells.filter(regex="^(score|system_|time$|spoken_err$)"), "proc_s"]
    cells = cells.sort_values(["system", "sentence", "listener", *ties])
    typed = cells["cer_err"].notna()
    others = cells[~typed].drop(columns=["hyp", "cer_err", "cer", "word_err", "word_len"])
    return _table(cells[typed].drop(columns="first_hearing")), _table(others) if len(others) else None


def run_figures(rows: pd.DataFrame) -> RunFigures:
    typed = rows[rows["variant_errors"].notna()]
    return RunFigures(len(typed), *(_ratio(typed[list(pair)].dropna()) for pair in _RATIOS))


def rows_hash(rows: pd.DataFrame) -> str:
    """A hash of the cells that cannot be recomputed from the texts, in any order of rows."""
    columns = [*KEPT, "tags", "score", *sorted(scale_columns(rows)), *TIMES.values(), *_filled(rows)]
    counts = _of_withheld(rows, {"cer_err": "variant_errors", "cer_len": "raw_length", **OWN_COUNTS, **WITHOUT_TEXTS})
    lines = csv_text(rows[columns].assign(tags=rows["tags"].map(_as_json), **counts)).encode().split(b"\n")
    return hashlib.sha256(b"\n".join(sorted(lines))).hexdigest()


def scorers_of(rows: pd.DataFrame) -> dict[str, Readings]:
    return {name: Readings.model_validate_json(text or "{}") for text, name in _signatures(rows).items()}


def _signatures(rows: pd.DataFrame) -> dict[str, str]:
    return {text: scorer_for(text, rows["language"].iloc[0]).signature for text in sorted(rows["readings"].unique())}


def _filled(rows: pd.DataFrame) -> list[str]:
    def has_a_value(name: str) -> bool:
        cells = rows[name].dropna()
        return len(cells) > 0 if name in ("fault", "time") else bool(cells.astype(object).astype(bool).any())

    return [name for name in OPTIONAL if name in rows and has_a_value(name)]


def _of_withheld(rows: pd.DataFrame, columns: dict[str, str]) -> dict[str, "pd.Series[float]"]:
    if not rows[BY_COUNTS].any():
        return {}
    return {name: rows[column].astype(float).where(rows[BY_COUNTS]) for name, column in columns.items()}


def _cells(rows: pd.DataFrame) -> pd.DataFrame:
    written = pd.Series(map(reference_cell, rows["reference"], rows["variants"]), rows.index, "str")
    known, counted = rows["reference"] != "", rows["errors"].notna()
    hashes = written[rows["withheld"] & known].map(reference_hash).reindex(rows.index, fill_value="")
    return pd.DataFrame(
        {
            "ref": written.where(known & ~rows["withheld"], ""),
            "ref_sha256": hashes.where(known, rows["ref_sha256"]),
            "hyp": rows["heard"],
            "cer_err": rows["variant_errors"],
            "cer_len": rows["raw_length"],
            "cer": rows["variant_errors"] / np.maximum(rows["raw_length"], 1),
            "proc_s": rows["seconds"],
            **{name: rows[column].where(counted) for name, column in OWN_COUNTS.items()},
            **{name: rows[name] for name in ("score", *sorted(scale_columns(rows)), *KEPT, *_filled(rows))},
            **_of_withheld(rows, WITHOUT_TEXTS),
            "tags": rows["tags"].map(_as_json),
            "audio_s": rows["clip_seconds"],
            "scorer": rows["readings"].map(_signatures(rows)),
        }
    )


def _table(cells: pd.DataFrame) -> str:
    if cells["ref_sha256"].eq("").all():
        cells = cells.drop(columns="ref_sha256")
    elif cells["ref"].eq("").all():
        cells = cells.drop(columns="ref")
    return csv_text(cells.reset_index(drop=True).reset_index(names="idx"))


def _as_json(tags: tuple[str, ...]) -> str:
    return json.dumps(tags, ensure_ascii=False) if tags else ""


def _ratio(pairs: pd.DataFrame) -> float | None:
    top, bottom = pairs.sum()
    return float(top / bottom) if bottom else None
