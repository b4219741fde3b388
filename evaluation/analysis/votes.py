"""Brings any table of votes into one shape: every column below is present and has one type."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evaluation.analysis.doubts import doubts
from evaluation.analysis.withheld import mark_withheld
from evaluation.files import cells
from evaluation.files.spreadsheet import restore
from evaluation.files.tables import read_table
from evaluation.problems import InputError, refuse
from evaluation.study.entries import entities_in, readings_in

IDS = ("listener", "system", "sentence")
STORED_COUNTS = ("errors", "length", "raw_errors", "raw_length")
LOWEST_SCORE, HIGHEST_SCORE = 0, 10
_MOST_PROBLEMS = 10

_PARSERS: dict[str, tuple[Callable[[str], Any], Any]] = {
    **dict.fromkeys(
        [*IDS, "vote_id", "study", "reference", "heard", "category", "clip_sha256", "ref_sha256", "manifest_sha256"],
        (cells.name, "str"),
    ),
    **dict.fromkeys(["kind", "reveal"], (lambda cell: cells.name(cell).casefold(), "str")),
    **dict.fromkeys(["variants", "tags"], (cells.items, object)),
    "entities": (entities_in, object),
    "readings": (readings_in, "str"),
    "score": (cells.number, float),
    **dict.fromkeys([*STORED_COUNTS, "allowed_failures", "seconds", "clip_seconds"], (cells.number_if_any, float)),
    **dict.fromkeys(["first_hearing", "attention_passed"], (partial(cells.flag, default=True), bool)),
    **dict.fromkeys(["simulated", "held_out", "restricted", "unblinded", "anchor"], (cells.flag, bool)),
    **dict.fromkeys(["withheld", "hasty_dropped"], (cells.flag, bool)),
    **dict.fromkeys(
        ["test", "question", "language", "scorer", "trial", "hasty", "listener_answers"], (cells.name, "str")
    ),
    **dict.fromkeys(["system_a", "system_b", "clip_a_sha256", "clip_b_sha256", "time"], (cells.name, "str")),
    **dict.fromkeys(["scale_low", "scale_high", "sitting", "position"], (cells.number_if_any, float)),
    "offered": (cells.items, object),
}

_ALIASES = {
    "listener": ("listener_id", "rater", "rater_id", "participant", "participant_id", "청취자", "평가자"),
    "system": ("system_id", "model", "시스템", "모델"),
    "sentence": ("sentence_id", "utterance", "utterance_id", "문장 번호", "문장"),
    "score": ("rating", "mos", "점수"),
    "reference": ("ref", "정답", "원문"),
    "heard": ("hyp", "받아쓰기"),
}


def read_votes(path: Path | str, warn: Callable[[str], None] = lambda _: None) -> pd.DataFrame:
    """The votes in a file, as `tidy_votes` gives them, indexed by the row that the user sees."""
    table = read_table(path, {name: _ALIASES.get(name, ()) for name in _PARSERS}, IDS)
    if Path(path).suffix.lower() not in (".json", ".jsonl", ".ndjson", ".parquet"):
        for name in table.columns:
            quoted = table[name].str.startswith("'")
            table.loc[quoted, name] = table.loc[quoted, name].map(restore)
    table.attrs["source"] = str(path)
    votes = tidy_votes(table)
    for doubt in doubts(table, votes, IDS):
        warn(f"{path}: {doubt}")
    return votes


def tidy_votes(votes: pd.DataFrame) -> pd.DataFrame:
    """A new table with known columns and types. Text that is absent is "", and a number that is absent is NaN."""
    if not isinstance(votes, pd.DataFrame):
        raise InputError(f"The votes must be a pandas DataFrame, not {type(votes).__name__}.")
    source = source_of(votes)
    votes = votes.rename(columns=lambda name: cells.name(str(name)).lower())
    _check_columns(votes, source)
    if not {"reference", "heard"} <= set(votes.columns):
        votes = votes.drop(columns=["reference", "heard"], errors="ignore")

    parsers = _PARSERS | dict.fromkeys(_further_scales(votes), _PARSERS["score"])
    columns, problems = {}, []
    for name, (parse, dtype) in parsers.items():
        columns[name], faults = _parse_column(votes, name, parse, dtype)
        problems += [f"{source}, row {row}: {name} {fault}." for row, fault in faults]
    refuse(problems)
    table = pd.DataFrame(columns, index=votes.index)
    table = table[(table[[*IDS, "reference", "heard"]] != "").any(axis="columns") | table["score"].notna()]
    table["time"] = pd.to_datetime(table["time"], utc=True, errors="coerce", format="ISO8601")
    table["test"] = table["test"].mask(is_own(table) & (table["test"] == ""), "dictation")
    table["scale_source"] = np.where(is_own(table), "recorded", "assumed")
    table["hidden_reference"] = ""
    table = table.fillna({"scale_low": LOWEST_SCORE, "scale_high": HIGHEST_SCORE})
    refuse([f"{source}, row {row}: {fault}." for row, fault in _row_faults(table)])
    if table["score"].isna().all() and scale_columns(table):
        table["score"] = table[scale_columns(table)[0]]
    table = mark_withheld(table)
    table.attrs["source"] = source
    return table


def source_of(votes: pd.DataFrame) -> str:
    """What to call the table in a message."""
    return str(votes.attrs.get("source", "The votes"))


def scale_columns(table: pd.DataFrame) -> list[str]:
    """The `score_<name>` columns of a tidy table that hold a score."""
    return [name for name in table.columns if name.startswith("score_") and table[name].notna().any()]


def _further_scales(votes: pd.DataFrame) -> list[str]:
    # A column such as score_comment is not a scale.
    return [
        name
        for name in votes.columns
        if name.startswith("score_") and pd.to_numeric(votes[name].dropna().iloc[:1000], errors="coerce").notna().any()
    ]


def _check_columns(votes: pd.DataFrame, source: str) -> None:
    names = list(votes.columns)
    if not names and votes.empty:
        return
    found = f"Its columns are: {', '.join(names)}."
    if twice := sorted({n for n in names if names.count(n) > 1 and (n in _PARSERS or n.startswith("score_"))}):
        raise InputError(f"{source}: more than one column is called {', '.join(twice)}. Rename or remove one.")
    if missing := [name for name in IDS if name not in names]:
        raise InputError(f"{source}: the table has no column called {' or '.join(missing)}. {found}")
    if "score" not in names and not {"reference", "heard"} <= set(names) and not _further_scales(votes):
        raise InputError(f"{source}: the table needs a score column, or both reference and heard. {found}")


def _parse_column(
    votes: pd.DataFrame, name: str, parse: Callable[[str], Any], dtype: Any
) -> tuple[Any, list[tuple[Any, str]]]:
    """The parsed column, and (row, fault) for each different bad cell. Equal cells are parsed once."""
    codes, distinct = np.full(len(votes), -1), []
    if name in votes.columns:
        column = votes[name]
        if column.dtype == object or isinstance(column.dtype, pd.ArrowDtype):
            column = column.astype(object).map(cells.as_text, na_action="ignore")  # a list cannot be hashed
        codes, found = pd.factorize(column)
        distinct = [cells.as_text(cell) for cell in found.tolist()]
    values = []
    faults: list[tuple[Any, str]] = []
    for code, cell in enumerate([*distinct, ""]):  # the last stands for the missing cells, whose code is -1
        try:
            values.append(parse(cell))
        except ValueError as error:
            values.append(parse(""))
            if len(faults) <= _MOST_PROBLEMS:
                faults.append((votes.index[codes == code][0], f"{cell[:40]!r} {error}"))
    return pd.Series(values, dtype=dtype).take(codes).set_axis(votes.index), faults


def _row_faults(table: pd.DataFrame) -> list[tuple[Any, str]]:
    score = table["score"]
    faults = {f"{name} is empty. Fill it in or remove the row": table[name] == "" for name in IDS}
    faults["system is empty. Fill it in or remove the row"] &= table["system_a"] == ""
    faults["something was heard, but reference is empty. Fill it in or remove the row"] = (
        (table["heard"] != "") & (table["reference"] == "") & (table["ref_sha256"] == "")
    )
    faults["the score is outside the app's scale"] = is_own(table) & (
        (score < table["scale_low"]) | (score > table["scale_high"])
    )
    return [(row, fault) for fault, bad in faults.items() for row in table.index[bad][: _MOST_PROBLEMS + 1]]


def is_own(table: pd.DataFrame) -> "pd.Series[bool]":
    """Which votes were cast in this app, so that their question and scale are known."""
    return (table["vote_id"] != "") & (table["reveal"] != "")
