"""Parses a column, each different cell once."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd

from kolisten.evaluation.files import cells
from kolisten.evaluation.problems import MOST_PROBLEMS, refuse
from kolisten.evaluation.votes.importers.scores import score_in
from kolisten.evaluation.votes.importers.sheet import Sheet

TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
# A long text that many votes repeat is held once. Arrow would hold a copy for each vote.
REPEATED_TEXT = pd.StringDtype("python", na_value=np.nan)


def parse_column(sheet: Sheet, name: str, parse: Callable[..., Any], dtype: Any) -> "pd.Series[Any]":
    """A column that the table lacks is parsed from empty cells. Raises InputError with the rows of bad cells."""
    index = sheet.table.index
    if not sheet.has(name) and isinstance(dtype, pd.StringDtype):
        return _empty_texts(len(index)).copy().set_axis(index)
    codes, distinct = np.full(len(index), -1), []
    if sheet.has(name):
        column = sheet.table[name]
        if parse is cells.name and dtype is TEXT and column.dtype == "str" and _is_bare_ascii(column):
            return column  # such as ids
        if column.dtype == object or isinstance(column.dtype, pd.ArrowDtype):
            column = column.astype(object).map(cells.as_text, na_action="ignore")  # a list cannot be hashed
        codes, found = pd.factorize(column)
        distinct = [cells.as_text(cell) for cell in found.tolist()]
    is_numeric = parse in (score_in, cells.number)
    if parse is score_in:
        parse = partial(parse, labels=not any(character.isdigit() for cell in distinct for character in cell))
    if is_numeric:
        parse = partial(parse, decimal_comma=any(map(cells.has_decimal_comma, distinct)))
    values = []
    problems: list[str] = []
    for code, cell in enumerate([*distinct, ""]):  # the last stands for the missing cells, whose code is -1
        try:
            values.append(parse(cell))
        except ValueError as error:
            problems.append(f"{sheet.source}, row {index[codes == code][0]}: {name} {cell[:40]!r} {error}.")
            if len(problems) > MOST_PROBLEMS:
                break
    refuse(problems)
    if dtype is TEXT and column.dtype == "str" and values[:-1] == distinct and -1 not in codes:
        return column
    return pd.Series(values, dtype=dtype).take(codes).set_axis(index)


@lru_cache(maxsize=1)
def _empty_texts(count: int) -> "pd.Series[str]":
    """Its copies share their memory."""
    return pd.Series([""] * count, dtype=TEXT)


def _is_bare_ascii(column: "pd.Series[str]") -> bool:
    return bool(not column.hasnans and column.str.isascii().all() and column.str.strip().equals(column))
