"""How figures and their names are written, the same in every format."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kolisten.report.translation import _
from kolisten.report.translation import counted as counted

ABSENT = "–"

_NUMBERS: dict[str, Callable[[float], str]] = {
    "count": lambda value: f"{value:,.1f}".removesuffix(".0"),
    "score": lambda value: f"{value:z.2f}",
    "percent": lambda value: f"{value:z.1%}",
    "score_difference": lambda value: f"{value:+z.2f}",
    "points": lambda value: f"{100 * value:+z.1f}",
    "p": lambda value: "< 0.001" if value < 0.001 else f"{value:.3f}",
}
_WORDS: dict[str, Callable[[Any], str]] = {
    "name": str,
    "text": str,  # a sentence, which may take several lines
    "changes": lambda changes: ", ".join(change(c["expected"], c["heard"], c["missed"]) for c in changes),
    "list": lambda names: ", ".join(names).replace("_", " "),
}


@dataclass(frozen=True, slots=True)
class Figure:
    value: str
    interval: str = ""


@dataclass(frozen=True, slots=True)
class Column:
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


def figure(row: Mapping[str, Any], key: str, kind: str) -> Figure:
    """The row's `key`, with its interval where the row has `<key>_low` and `<key>_high`."""
    if kind == "rank":
        best, worst = row.get(f"{key}_best"), row.get(f"{key}_worst")
        return Figure(written(best, "count") if best == worst else f"{best}–{worst}")
    low, high = (row.get(end if key == "difference" else f"{key}_{end}") for end in ("low", "high"))
    interval = "" if low is None else _("{low} to {high}", low=written(low, kind), high=written(high, kind))
    return Figure(written(row.get(key), kind), interval)


def filled(rows: Sequence[Mapping[str, Any]], columns: Sequence[Sequence[str]]) -> list[Column]:
    """The columns, each given as (title, key, kind), in which some row has something."""
    every = [Column(*column) for column in columns]
    return [column for column in every if any(figure(row, column.key, column.kind).value != ABSENT for row in rows)]


def kind_of(measure: str, *, difference: bool = False) -> str:
    if measure.startswith("score"):
        return "score_difference" if difference else "score"
    return "points" if difference else "percent"


def measure_name(measure: str) -> str:
    return {"score": "mean score", "cer": "human CER"}.get(measure) or f"{measure.removeprefix('score_')} score"


def measure_title(measure: str) -> str:
    name = measure_name(measure)
    return name[0].upper() + name[1:]


def shown_measures(document: Mapping[str, Any]) -> list[str]:
    """The measures on which systems are compared."""
    scales = [scale["measure"] for scale in document["scales"] if not scale["repeated"]]
    return [*scales, "cer"] if document["counts"]["dictations"] else scales


def change(expected: str, heard: str, count: int) -> str:
    return f"{expected or '∅'}→{heard or '∅'}\N{NO-BREAK SPACE}({count:,})"
