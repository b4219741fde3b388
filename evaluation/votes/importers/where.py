"""Keeps the votes that meet conditions such as native=yes."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from kolisten.evaluation.files import cells
from kolisten.evaluation.files.text import loose, some_of
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.votes.columns import ABOUT
from kolisten.evaluation.votes.importers.sheet import text_of

_OWN = (
    "listener",
    "system",
    "sentence",
    "speaker",
    "category",
    "tags",
    "sitting",
    "position",
    "held_out",
    "first_hearing",
)


def keep_where(table: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """The votes of a tidy table that meet every condition. Two values for one column mean either.

    The attention checks of the listeners who remain stay too, since they decide who is excluded.
    """
    wanted: dict[str, list[str]] = defaultdict(list)
    for condition in conditions:
        name, sign, value = condition.partition("=")
        if not sign:
            raise InputError(f'`where` needs a column, = and a value, as in native=yes, and not "{condition}".')
        wanted[_column(table, name)].append(value)
    if not wanted:
        return table
    kept = pd.concat([_matching(table, name, values) for name, values in wanted.items()], axis="columns").all(axis=1)
    if not kept.any():
        raise InputError(f"No vote meets all of these: {', '.join(conditions)}.")
    return table[kept | ((table["kind"] == "attention") & table["listener"].isin(table["listener"][kept]))]


def _column(table: pd.DataFrame, name: str) -> str:
    columns = [*(column for column in table.columns if column.startswith(ABOUT)), *_OWN]
    for column in columns:
        if loose(column.removeprefix(ABOUT)) == loose(name):
            return column
    choices = some_of([column.removeprefix(ABOUT) for column in columns], 30)
    raise InputError(f'`where`: no answer or column is called "{name}". Choose from: {choices}.')


def _matching(table: pd.DataFrame, name: str, values: list[str]) -> "pd.Series[bool]":
    column = text_of(table[name])
    present = {cell: set(map(_meaning, cells.items(cell) if name == "tags" else [cell])) for cell in column.unique()}
    for value in values:
        if not any(_meaning(value) in meanings for meanings in present.values()):
            shown, given = name.removeprefix(ABOUT), some_of(sorted(filter(None, present)))
            raise InputError(f'`where`: no vote has {shown}={value}. The values of "{shown}" are: {given}.')
    return column.isin([cell for cell, meanings in present.items() if meanings & set(map(_meaning, values))])


def _meaning(cell: str) -> str | bool:
    """Yes, 예 and true are one answer."""
    try:
        return "" if cells.is_missing(cell) else cells.flag(cell)
    except ValueError:
        return cells.name(cell).casefold()
