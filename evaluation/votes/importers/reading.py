"""Brings any table of votes into one shape: every column of `columns.COLUMNS` is present and has one type."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kolisten.evaluation.files import cells
from kolisten.evaluation.files.spreadsheet import restore
from kolisten.evaluation.files.tables import read_table, sheet_names
from kolisten.evaluation.files.text import loose, some_of
from kolisten.evaluation.problems import MOST_PROBLEMS, InputError, refuse
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_for
from kolisten.evaluation.stats.columns import Mask, is_filled
from kolisten.evaluation.votes.columns import DICTATION_COLUMNS, is_own, scale_columns, source_of
from kolisten.evaluation.votes.design import Declared
from kolisten.evaluation.votes.importers.doubts import doubts
from kolisten.evaluation.votes.importers.extras import extra_columns
from kolisten.evaluation.votes.importers.guessing import ALIASES
from kolisten.evaluation.votes.importers.layouts import standard_layout
from kolisten.evaluation.votes.importers.pairs import by_winner, winners_as_scores
from kolisten.evaluation.votes.importers.parsing import PARSERS, parse_column
from kolisten.evaluation.votes.importers.refusals import silent, with_guess
from kolisten.evaluation.votes.importers.scaling import with_scale
from kolisten.evaluation.votes.importers.scores import further_scales
from kolisten.evaluation.votes.importers.sheet import IDS, PAIR, Sheet, UnclearTable
from kolisten.evaluation.votes.withheld import mark_withheld

# In another tool's table, a name such as group, condition or question_id does not mean what it does in an export.
_IN_ANY_TABLE = {
    *(DICTATION_COLUMNS.keys() - {"format", "plays", "scorer"}),
    *(*PAIR, "clip_a_sha256", "clip_b_sha256", "ref_sha256", "speaker", "trial", "withheld", "listener_answers"),
    *("hasty", "hasty_dropped", "dodged_checks"),
}
_NOT_EXTRAS = {"winner", "timestamp", "clip", "scale_source", "language_source", "hidden_reference", "stray"}
_UNDECLARED = Declared()


def read_votes(
    path: Path | str, warn: Callable[[str], None] = silent, declared: Declared = _UNDECLARED
) -> pd.DataFrame:
    """The votes in a file, as `tidy_votes` gives them, indexed by the row that the user sees."""
    path = Path(path)
    titles = sheet_names(path)
    if len(titles) < 2:
        table = _table_in(path, declared)
        return with_guess(lambda *given: _tidy(_sheet_of(table, *given)), declared, warn, path)
    tables, errors = {}, []
    for title in titles:
        try:
            tables[title] = _table_in(path, declared, title)
        except InputError as error:  # a sheet of notes need not be a table
            errors.append(error)
    if not tables:
        raise errors[0]
    return with_guess(lambda *given: _tidy(_chosen_sheet(tables, *given)), declared, warn, path)


def tidy_votes(
    votes: pd.DataFrame, declared: Declared = _UNDECLARED, warn: Callable[[str], None] = silent
) -> pd.DataFrame:
    """A new table with known columns and types. Text that is absent is "", and a number that is absent is NaN.

    `warn` is told what was assumed about the table, and what in it may not be what its author meant.
    """
    if not isinstance(votes, pd.DataFrame):
        raise InputError(f"The votes must be a pandas DataFrame, not {type(votes).__name__}.")
    return with_guess(lambda *given: _tidy(_sheet_of(votes, *given)), declared, warn)


def _table_in(path: Path, declared: Declared, title: str | None = None) -> pd.DataFrame:
    known = {**dict.fromkeys([*declared.columns.values(), "ResponseId", *_IN_ANY_TABLE], ()), **ALIASES}
    table = read_table(path, known, allow_nul=True, sheet=title, renames=False)
    if path.suffix.lower() not in (".json", ".jsonl", ".ndjson", ".parquet"):
        for name in table.columns:
            if (quoted := table[name].str.startswith("'")).any():
                table.loc[quoted, name] = table.loc[quoted, name].map(restore)
    table.attrs["source"] = str(path)
    return table


def _chosen_sheet(tables: dict[str, pd.DataFrame], declared: Declared, warn: Callable[[str], None]) -> Sheet:
    """The sheet that was named, or the only one that holds votes, or else the largest."""
    sheets = {title: _sheet_of(table, declared, warn) for title, table in tables.items()}
    if named := declared.columns.get("sheet"):
        found = [title for title in sheets if loose(title) == loose(named)]
    else:
        found = []
        for title, sheet in sheets.items():
            with suppress(InputError):
                standard_layout(replace(sheet, say=silent))
                found.append(title)
    largest = max(found or sheets, key=lambda title: tables[title].size)
    if len(found) > 1 or (named and not found):
        problem = "several sheets hold votes" if found else f'no sheet with a table is called "{named}". There are'
        raise sheets[largest].unclear(f"{problem}: {some_of(found or list(sheets))}.", columns={"sheet": largest})
    sheets[largest].tell(f'the votes are read from the sheet "{largest}".')
    return sheets[largest]


def _sheet_of(votes: pd.DataFrame, declared: Declared, warn: Callable[[str], None]) -> Sheet:
    standard = {loose(name): name for name in PARSERS}

    def plain(label: object) -> str:
        name = cells.name(str(label))
        return name.lower() if name.lower().startswith("score_") else standard.get(loose(name), name)

    names = list(map(plain, votes.columns))
    if twice := sorted({n for n in names if (n in _IN_ANY_TABLE or n.startswith("score_")) and names.count(n) > 1}):
        raise InputError(
            f"{source_of(votes)}: more than one column is called {', '.join(twice)}. Rename or remove one."
        )
    renamed = votes.set_axis(names, axis="columns")
    return Sheet(renamed.loc[:, ~renamed.columns.duplicated()], source_of(votes), declared, warn)


def _tidy(given: Sheet) -> pd.DataFrame:
    sheet = standard_layout(given)
    try:
        table = _parsed(sheet)
        refuse([f"{sheet.source}, row {row}: {fault}." for row, fault in _row_faults(table)])
    except InputError as error:
        if isinstance(error, UnclearTable) or sheet.is_export:
            raise
        raise UnclearTable(*error.problems, sheet.header) from None  # a column may have been taken for another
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


def _parsed(sheet: Sheet) -> pd.DataFrame:
    parsers = PARSERS | dict.fromkeys(further_scales(sheet), PARSERS["score"])
    known = {name for name in parsers if sheet.is_export or name in _IN_ANY_TABLE or name.startswith("score_")}
    winners = sheet.has(*PAIR) and by_winner(sheet)
    unread = ["reference", "heard"] * (not sheet.has("reference", "heard")) + ["score"] * winners
    read = sheet.holding(sheet.table[[name for name in sheet.table if name in known and name not in unread]])
    table = pd.DataFrame(
        {name: parse_column(read, name, *how).array for name, how in parsers.items()}, read.table.index, copy=False
    )
    if winners:
        table["score"] = winners_as_scores(sheet).array
    if not table.empty and table["sentence"].str.fullmatch(r"[0-9]+\.0").all():  # as a spreadsheet saves whole numbers
        table["sentence"] = table["sentence"].str.removesuffix(".0")
    table["time"] = pd.to_datetime(table["time"], utc=True, errors="coerce", format="ISO8601").dt.as_unit("us")
    extras = {name: column.array for name, column in extra_columns(sheet, table, known | _NOT_EXTRAS)}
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
    """A declaration comes first, since format 1 may record every study as Korean."""
    if sheet.declared.language:
        return table.assign(language=language_for(sheet.declared.language).code, language_source="declared")
    # Another tool's column of that name may well hold the listeners' own languages.
    own = is_own(table)
    recorded = own & is_filled(table["language"])
    source = pd.array(["assumed", "recorded"], "str").take(own.astype(int))
    return table.assign(language=table["language"].where(recorded, DEFAULT_LANGUAGE), language_source=source)


def _with_hidden_reference(table: pd.DataFrame, sheet: Sheet) -> pd.DataFrame:
    name = cells.name(sheet.declared.hidden_reference or "")
    if name and not table.empty and not (table["system"] == name).any():
        systems = some_of(sorted(table["system"].unique()), 20)
        problem = f"`hidden_reference={name!r}`: no system has that name. The systems are: {systems}."
        alike = [system for system in table["system"].unique() if loose(system) == loose(name)]
        raise sheet.unclear(problem, hidden_reference=next(iter(alike), None))
    return table.assign(hidden_reference=name)
