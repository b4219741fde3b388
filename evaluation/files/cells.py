"""One cell of a user's table: any value as text, and text as a number, a yes or no, or a list."""

import json
import math
import re
import unicodedata
from collections.abc import Iterator
from datetime import date, time

from pydantic import BaseModel

from kolisten.evaluation.files.text import nfc

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_YES = {"true", "t", "yes", "y", "1", "1.0", "o", "예", "네", "참", "비공개", "○", "✓"}
_NO = {"false", "f", "no", "n", "0", "0.0", "아니요", "아니오", "거짓", "공개"}
_DECIMAL_COMMA = re.compile(r"-?\d+,(\d{1,2}|\d{4,})")
_COMMA_BEFORE_THREE = re.compile(r"-?\d+,\d{3}")


def as_text(value: object) -> str:
    """A typed value as a cell of a CSV file holds it.

    Null is "", 7.0 is "7", and booleans are true and false. A list of strings is joined by " | ", unless one of them
    holds a bar. Any other list or object is JSON.
    """
    if isinstance(value, str):
        return value
    if hasattr(value, "tolist"):
        return as_text(value.tolist())
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | tuple) and all(isinstance(item, str) and "|" not in item for item in value):
        return " | ".join(value)
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=_plain) if value else ""
    if isinstance(value, float):
        # pandas writes an empty cell as NaN, and then turns the column's whole numbers into floats.
        return "" if math.isnan(value) else str(int(value)) if value.is_integer() else str(value)
    return "" if value is None else value.isoformat() if isinstance(value, date | time) else str(value)


def _plain(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump()
    if isinstance(value, bytes):  # such as the audio in a Parquet file
        return None
    return value.tolist() if hasattr(value, "tolist") else str(value)


def name(cell: str) -> str:
    return nfc(cell).strip()


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in _MISSING


def has_decimal_comma(cell: str) -> bool:
    """Whether the cell's comma can only mark decimals, as in 4,5. The comma of 4,125 may mark thousands."""
    return bool(_DECIMAL_COMMA.fullmatch(_digits(cell)))


def number(cell: str, *, decimal_comma: bool = False) -> float:
    """`decimal_comma` says that other cells of the column have one, which settles a cell such as 4,125."""
    if is_missing(cell):
        return math.nan
    cell = _digits(cell)
    unclear = _COMMA_BEFORE_THREE.fullmatch(cell)
    try:
        value = float(cell.replace(",", ".") if has_decimal_comma(cell) or (unclear and decimal_comma) else cell)
    except ValueError:
        raise ValueError("has a comma that may mark decimals or thousands" if unclear else "is not a number") from None
    if not abs(value) < 1e12:
        raise ValueError("is too large")
    return value


def _digits(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().replace("−", "-")


def number_if_any(cell: str) -> float:
    try:
        return number(cell)
    except ValueError:
        return math.nan


def flag(cell: str, default: bool = False) -> bool:
    """Yes or no, in English or Korean. 비공개 (not public) is yes, since it is written under "held out"."""
    if is_missing(cell):
        return default
    if (word := name(cell).casefold()) not in _YES | _NO:
        raise ValueError("is not a clear yes or no. Write yes (예), or leave it empty")
    return word in _YES


def items(cell: str) -> tuple[str, ...]:
    """The different items of a JSON list, or of those joined by `|`."""
    return tuple(dict.fromkeys(item for item in map(name, sequence(cell, "|")) if item))


def sequence(cell: str, joint: str = " | ") -> tuple[str, ...]:
    """The list that `as_text` wrote, with its repeats and spaces."""
    try:
        listed = json.loads(cell)
    except (ValueError, RecursionError):
        listed = None
    return tuple(map(str, listed) if isinstance(listed, list) else cell.split(joint) if cell else ())


def fields(cell: str) -> dict[str, str]:
    """The answers in a JSON object, or in a list of them, as text. Inner names are joined by dots, as in rating.3."""
    try:
        return dict(_flattened(json.loads(cell)))
    except (ValueError, RecursionError):
        return {}


def _flattened(value: object, within: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(inner, f"{within}.{key}" if within else key)
    elif within:
        yield within, as_text(value)
    elif isinstance(value, list):
        for inner in value:
            yield from _flattened(inner)
