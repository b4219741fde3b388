"""How numbers and their intervals are written, the same in every format."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kolisten.evaluation.analysis.measures import is_score
from kolisten.report.translation import _

ABSENT = "–"
_SMALLEST_P = 0.001
_MOST_CHANGES = 8

_NUMBERS: dict[str, Callable[[float], str]] = {
    "count": lambda value: f"{value:,.1f}".removesuffix(".0"),
    "whole": lambda value: f"{value:z,.0f}",
    "score": lambda value: f"{value:z.2f}",
    "fine": lambda value: f"{value:z.3f}",
    "percent": lambda value: f"{value:z.1%}",
    "score_difference": lambda value: f"{value:+z.2f}",
    "points": lambda value: f"{100 * value:+z.1f}",
    "p": lambda value: f"< {_SMALLEST_P}" if value < _SMALLEST_P else f"{value:.3f}",
}
_WORDS: dict[str, Callable[[Any], str]] = {
    "name": str,
    "text": str,  # a sentence, which may take several lines
    "changes": lambda changes: _changes(changes),
    "list": ", ".join,
}


@dataclass(frozen=True, slots=True)
class Written:
    value: str
    interval: str = ""


@dataclass(frozen=True, slots=True)
class TableColumn:
    title: str
    key: str
    kind: str = "name"  # "rank", or a key of _NUMBERS or _WORDS

    @property
    def style(self) -> str:
        return "text" if self.kind in ("text", "changes") else "name" if self.kind in _WORDS else "number"


def written(value: Any, kind: str) -> str:
    if value is None:
        return ABSENT
    return _NUMBERS[kind](value).replace("-", "−") if kind in _NUMBERS else _WORDS[kind](value)


def estimate(row: Mapping[str, Any], key: str, kind: str) -> Written:
    """The row's `key`, with its interval where the row has `<key>_low` and `<key>_high`."""
    if kind == "rank":
        best, worst = row.get(f"{key}_best"), row.get(f"{key}_worst")
        return Written(written(best, "count") if best == worst else f"{best}–{worst}")
    low, high = (row.get(end if key == "difference" else f"{key}_{end}") for end in ("low", "high"))
    exact = low == high == 0  # a baseline, against which the others are given
    interval = "" if low is None or exact else _("{low} to {high}", low=written(low, kind), high=written(high, kind))
    return Written(written(row.get(key), kind), interval)


def stated(row: Mapping[str, Any], key: str, kind: str = "percent") -> str:
    """An estimate with its interval, for the middle of a sentence."""
    shown = estimate(row, key, kind)
    value = _("{size} points", size=shown.value) if kind == "points" else shown.value
    return f"{value} ({shown.interval})" if shown.interval else value


def filled(rows: Sequence[Mapping[str, Any]], columns: Sequence[Sequence[str]]) -> list[TableColumn]:
    """The columns, each given as (title, key, kind), in which some row has something."""
    every = [TableColumn(*column) for column in columns]
    return [column for column in every if any(estimate(row, column.key, column.kind).value != ABSENT for row in rows)]


def kind_of(measure: str, *, difference: bool = False) -> str:
    if is_score(measure):
        return "score_difference" if difference else "score"
    return "points" if difference else "percent"


def file_stem(measure: str, number: int) -> str:
    """A name that LaTeX takes as it is. A further scale's own name comes from the user's table."""
    stem = measure.replace("_", "-")
    return stem if re.fullmatch("[a-z0-9-]+", stem) else f"score{number + 1}"


def change(expected: str, heard: str, count: int) -> str:
    return f"{expected or '∅'}→{heard or '∅'}\N{NO-BREAK SPACE}({count:,})"


def p_value(p: float) -> str:
    """As in a sentence: p = 0.012, or p < 0.001."""
    return f"p {'' if p < _SMALLEST_P else '= '}{written(p, 'p')}"


def number(value: float) -> str:
    """A point of a scale or a margin, without needless decimals."""
    return f"{value:zg}".replace("-", "−")


def _changes(changes: Sequence[Mapping[str, Any]]) -> str:
    commonest = sorted(changes, key=lambda each: -each["missed"])[:_MOST_CHANGES]
    shown = [change(each["expected"], each["heard"], each["missed"]) for each in changes if each in commonest]
    if rest := len(changes) - len(shown):
        shown.append(_("and {count} more", count=rest))
    return ", ".join(shown)
