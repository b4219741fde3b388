"""Gives each column of the table of votes its type, by parsing each different cell once."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from kolisten.evaluation.files import cells
from kolisten.evaluation.files.text import without_controls
from kolisten.evaluation.problems import MOST_PROBLEMS, refuse
from kolisten.evaluation.scoring.marks import Entity
from kolisten.evaluation.study.entries import entities_in, readings_in
from kolisten.evaluation.votes.columns import COLUMNS, Column
from kolisten.evaluation.votes.importers.scores import also_missing, score_in
from kolisten.evaluation.votes.importers.sheet import Sheet

Parser = tuple[Callable[..., Any], Any]  # for one cell, and the column's dtype


def _keyword(cell: str) -> str:
    return cells.name(cell).casefold()


def _typed(cell: str) -> str:
    return cells.name(without_controls(cell))


def _places(cell: str) -> tuple[int, ...]:
    if not all(place.isdecimal() for place in cells.items(cell)):
        raise ValueError("is not a list of whole numbers")
    return tuple(map(int, cells.items(cell)))


def _number(default: float | None, cell: str) -> float:
    return default if default is not None and cells.is_missing(cell) else cells.number_if_any(cell)


_BY_TYPE: dict[object, Parser] = {
    str: (cells.name, "str"),
    datetime: (cells.name, "str"),
    tuple[str, ...]: (cells.items, object),
    tuple[int, ...]: (_places, object),
    tuple[Entity, ...]: (entities_in, object),
}
_BY_NAME: dict[str, Parser] = {
    **dict.fromkeys(["kind", "reveal", "test", "language"], (_keyword, "str")),
    "words": (cells.sequence, object),
    "labels": (cells.sequence, object),
    "heard": (_typed, "str"),
    "readings": (readings_in, "str"),
}


def _parser_for(name: str, column: Column) -> Parser:
    if name == "score" or name.startswith("score_"):
        return score_in, float
    if column.type is bool:
        return partial(cells.flag, default=column.default), bool
    if column.type in (int, float):
        return partial(_number, column.default), float
    return _BY_NAME.get(name) or _BY_TYPE[column.type]


# A published table has the hash of a withheld sentence in place of its text.
PARSERS = {name: _parser_for(name, column) for name, column in (COLUMNS | {"ref_sha256": Column(str, "")}).items()}


def parse_column(sheet: Sheet, name: str, parse: Callable[..., Any], dtype: Any) -> "pd.Series[Any]":
    """A column that the table lacks is parsed from empty cells. Raises InputError with the rows of bad cells."""
    index = sheet.table.index
    codes, distinct = np.full(len(index), -1), []
    if sheet.has(name):
        column = sheet.table[name]
        if column.dtype == object or isinstance(column.dtype, pd.ArrowDtype):
            column = column.astype(object).map(cells.as_text, na_action="ignore")  # a list cannot be hashed
        codes, found = pd.factorize(column)
        distinct = [cells.as_text(cell) for cell in found.tolist()]
    is_score, is_numeric = parse is score_in, parse in (score_in, cells.number)
    has_digits = is_score and any(character.isdigit() for cell in distinct for character in cell)
    no_answer = [word for word in sheet.listed("missing") if is_score and np.isnan(cells.number_if_any(word))]
    if is_score:
        parse = partial(parse, labels=not has_digits)
    if is_numeric:
        parse = partial(parse, decimal_comma=any(map(cells.has_decimal_comma, distinct)))
    values = []
    problems: dict[str, str] = {}
    for code, cell in enumerate([*distinct, ""]):  # the last stands for the missing cells, whose code is -1
        try:
            values.append(parse("" if cell.strip() in no_answer else cell))
        except ValueError as error:
            problems[cell] = f"{sheet.source}, row {index[codes == code][0]}: {name} {cell[:40]!r} {error}."
            if len(problems) > MOST_PROBLEMS:
                break
    if is_score and 0 < len(problems) <= MOST_PROBLEMS and has_digits and not re.search(r"[\d,]", "".join(problems)):
        advice = "correct these scores, or declare as missing a word that means no answer."
        raise sheet.unclear(advice, list(problems.values()), columns=also_missing(problems, sheet))
    refuse(list(problems.values()))
    return pd.Series(values, dtype=dtype).take(codes).set_axis(index)
