"""Brings any table of votes into one shape: every column below is present and has one type."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kolisten.evaluation.files import cells
from kolisten.evaluation.files.memory import release_memory
from kolisten.evaluation.files.spreadsheet import restore
from kolisten.evaluation.files.tables import read_table
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.problems import MOST_PROBLEMS, InputError, refuse
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_for
from kolisten.evaluation.stats.columns import Mask, is_filled
from kolisten.evaluation.study.entries import entities_in, readings_in
from kolisten.evaluation.votes.design import Declared
from kolisten.evaluation.votes.importers.doubts import doubts
from kolisten.evaluation.votes.importers.extras import extra_columns
from kolisten.evaluation.votes.importers.layouts import standard_layout
from kolisten.evaluation.votes.importers.pairs import by_winner, winners_as_scores
from kolisten.evaluation.votes.importers.parsing import REPEATED_TEXT, TEXT, parse_column
from kolisten.evaluation.votes.importers.scaling import is_own, with_scale
from kolisten.evaluation.votes.importers.scores import holds_scores, score_in
from kolisten.evaluation.votes.importers.sheet import ALIASES, IDS, PAIR, Sheet
from kolisten.evaluation.votes.importers.where import keep_where
from kolisten.evaluation.votes.rows import COLUMNS
from kolisten.evaluation.votes.withheld import mark_withheld

__all__ = ["is_own", "keep_where", "read_votes", "scale_columns", "source_of", "tidy_votes"]

STORED_COUNTS = ("errors", "length", "raw_errors", "raw_length")
_UNDECLARED = Declared()
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


def _keyword(cell: str) -> str:
    return cells.name(cell).casefold()


def _typed(cell: str) -> str:
    """Answers that were stored with a pasted control character read the same from the store and from an export."""
    return cells.name(_CONTROL.sub("", cell))


_TEXTS = ("vote_id", "study", "category", "trial", "hasty", "time")
_HASHES = ("clip_sha256", "clip_a_sha256", "clip_b_sha256", "ref_sha256", "manifest_sha256")
_NUMBERS = ("allowed_failures", "seconds", "clip_seconds", "scale_low", "scale_high", "sitting", "position")
_FLAGS = ("simulated", "held_out", "restricted", "withheld", "unblinded", "anchor", "hasty_dropped", "dodged_checks")
_PARSERS: dict[str, tuple[Callable[..., Any], Any]] = {
    **dict.fromkeys([*IDS, *PAIR, *_TEXTS], (cells.name, TEXT)),
    **dict.fromkeys(["reference", "question", "listener_answers", *_HASHES], (cells.name, REPEATED_TEXT)),
    **dict.fromkeys(["kind", "reveal", "test", "language"], (_keyword, TEXT)),
    **dict.fromkeys(["variants", "tags", "offered"], (cells.items, object)),
    "heard": (_typed, REPEATED_TEXT),
    "entities": (entities_in, object),
    "readings": (readings_in, REPEATED_TEXT),
    "score": (score_in, float),
    **dict.fromkeys([*STORED_COUNTS, *_NUMBERS], (cells.number_if_any, float)),
    **dict.fromkeys(["first_hearing", "attention_passed"], (partial(cells.flag, default=True), bool)),
    **dict.fromkeys(_FLAGS, (cells.flag, bool)),
}
# An export's other columns are worked out again, or say nothing that a report uses.
_NOT_READ = {*COLUMNS, "winner", "timestamp", "scale_source", "language_source", "hidden_reference", "stray"}


def _silent(_: str) -> None:
    pass


def read_votes(
    path: Path | str, warn: Callable[[str], None] = _silent, declared: Declared = _UNDECLARED
) -> pd.DataFrame:
    """The votes in a file, as `tidy_votes` gives them, indexed by the row that the user sees."""
    named = dict.fromkeys(declared.columns.values(), ())  # so that the header is found by them too
    table = read_table(path, {**named, **dict.fromkeys(_PARSERS, ()), **ALIASES}, allow_nul=True)
    if Path(path).suffix.lower() not in (".json", ".jsonl", ".ndjson", ".parquet"):
        for name in table.columns:
            if (quoted := table[name].str.startswith("'")).any():
                table.loc[quoted, name] = table.loc[quoted, name].map(restore)
    table.attrs["source"] = str(path)
    table = tidy_votes(table, declared, warn)
    release_memory()
    return table


def tidy_votes(
    votes: pd.DataFrame, declared: Declared = _UNDECLARED, warn: Callable[[str], None] = _silent
) -> pd.DataFrame:
    """A new table with known columns and types. Text that is absent is "", and a number that is absent is NaN.

    `warn` is told what was assumed about the table, and what in it may not be what its author meant.
    """
    if not isinstance(votes, pd.DataFrame):
        raise InputError(f"The votes must be a pandas DataFrame, not {type(votes).__name__}.")
    given = Sheet(_with_plain_names(votes), source_of(votes), declared, warn)
    sheet = standard_layout(given)
    table = _parsed(sheet)
    release_memory()
    refuse([f"{sheet.source}, row {row}: {fault}." for row, fault in _row_faults(table)])
    if table["score"].isna().all() and scale_columns(table):
        table["score"] = table[scale_columns(table)[0]]
    if (alike := (table["system_a"] != "") & (table["system_a"] == table["system_b"]) & ~is_own(table)).any():
        sheet.tell(f"comparisons of a system with itself are left out: {alike.sum():,}.")
        table = table[~alike]
    table = _with_hidden_reference(_with_language(mark_withheld(with_scale(table, sheet)), sheet), sheet)
    table.attrs["source"] = sheet.source
    for doubt in doubts(sheet, table):
        sheet.tell(doubt)
    return table


def source_of(votes: pd.DataFrame) -> str:
    """What to call the table in a message."""
    return str(votes.attrs.get("source", "The votes"))


def scale_columns(table: pd.DataFrame) -> list[str]:
    """The `score_<name>` columns of a tidy table that hold a score."""
    return [name for name in table.columns.tolist() if name.startswith("score_") and table[name].notna().any()]


def _with_plain_names(votes: pd.DataFrame) -> pd.DataFrame:
    def plain(label: object) -> str:
        name = cells.name(str(label))
        return name.lower() if name.lower() in _NOT_READ or name.lower().startswith("score_") else name

    names = list(map(plain, votes.columns))
    if twice := sorted({n for n in names if (n in _PARSERS or n.startswith("score_")) and names.count(n) > 1}):
        raise InputError(
            f"{source_of(votes)}: more than one column is called {', '.join(twice)}. Rename or remove one."
        )
    renamed = votes.set_axis(names, axis="columns")
    return renamed.loc[:, ~renamed.columns.duplicated()]


def _parsed(sheet: Sheet) -> pd.DataFrame:
    # A column such as score_comment is not a scale.
    further = [name for name in sheet.table if str(name).startswith("score_") and holds_scores(sheet.text(str(name)))]
    has_texts, winners = sheet.has("reference", "heard"), sheet.has(*PAIR) and by_winner(sheet)
    if not (sheet.has("score") or has_texts or further or winners or sheet.table.columns.empty):
        needs = "a winner or a score column" if sheet.has(*PAIR) else "a score column, or both reference and heard"
        raise sheet.error(f"the table needs {needs}. {sheet.header} Name yours, as in --column score=NAME.")
    unread = ["reference", "heard"] * (not has_texts) + ["score"] * winners
    read = sheet.holding(sheet.table.drop(columns=unread, errors="ignore"))
    parsers = _PARSERS | dict.fromkeys(map(str, further), _PARSERS["score"])
    table = pd.DataFrame(
        {name: parse_column(read, name, *how).array for name, how in parsers.items()}, read.table.index, copy=False
    )
    if winners:
        table["score"] = winners_as_scores(sheet).array
    table["time"] = pd.to_datetime(table["time"], utc=True, errors="coerce", format="ISO8601").dt.as_unit("us")
    extras = {name: column.array for name, column in extra_columns(sheet, table, {*_NOT_READ, *parsers})}
    table = pd.concat([table, pd.DataFrame(extras, table.index)], axis="columns") if extras else table
    filled = _any_filled(table, [*IDS, *PAIR, "reference", "heard"]) | table["score"].notna().to_numpy()
    return table if filled.all() else table[filled]


def _any_filled(table: pd.DataFrame, names: Sequence[str]) -> Mask:
    return np.asarray(np.any([is_filled(table[name]) for name in names], axis=0))


def _row_faults(table: pd.DataFrame) -> list[tuple[Any, str]]:
    compares = _any_filled(table, PAIR)
    always = compares | True
    needed = {"listener": always, "system": ~compares, "sentence": always, **dict.fromkeys(PAIR, compares)}
    faults = {
        f"{name} is empty. Fill it in or remove the row": ~is_filled(table[name]) & needed[name] for name in needed
    }
    unmatched = is_filled(table["heard"]) & ~_any_filled(table, ["reference", "ref_sha256"])
    faults["something was heard, but reference is empty. Fill it in or remove the row"] = unmatched
    return [(row, fault) for fault, bad in faults.items() for row in table.index[bad][: MOST_PROBLEMS + 1]]


def _with_language(table: pd.DataFrame, sheet: Sheet) -> pd.DataFrame:
    """A declaration comes first, since the first release recorded every study as Korean."""
    if sheet.declared.language:
        return table.assign(language=language_for(sheet.declared.language).code, language_source="declared")
    # Another tool's column of that name may well hold the listeners' own languages.
    own = is_own(table)
    recorded = own & is_filled(table["language"])
    source = pd.array(["assumed", "recorded"], TEXT).take(own.astype(int))
    return table.assign(language=table["language"].where(recorded, DEFAULT_LANGUAGE), language_source=source)


def _with_hidden_reference(table: pd.DataFrame, sheet: Sheet) -> pd.DataFrame:
    name = cells.name(sheet.declared.hidden_reference or "")
    if name and not table.empty and not (table["system"] == name).any():
        systems = some_of(sorted(table["system"].unique()), 20)
        raise sheet.error(f"--hidden-reference {name}: no system has that name. The systems are: {systems}.")
    return table.assign(hidden_reference=name)
