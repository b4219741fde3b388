"""Reads one cell of a table of votes, whether it came from the store, from a file as text, or through pandas."""

import json
import math
import re
import unicodedata
from typing import Any

from pydantic import ValidationError

from evaluation.scoring.marks import Entity, Readings
from evaluation.study.entries import SentenceEntry

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_FLAGS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "예", "참"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0", "아니요", "거짓"], False),
}
_DECIMAL_COMMA = re.compile(r"-?\d+,(\d{1,2}|\d{4,})")
_COMMA_BEFORE_THREE = re.compile(r"-?\d+,\d{3}")


def as_text(cell: Any) -> str:
    """The cell as it would be written in a CSV file."""
    if isinstance(cell, str):
        return cell
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=_plain) if cell else ""
    # pandas turns a column of whole numbers into floats when one is missing.
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _plain(value: Any) -> Any:
    if isinstance(value, Entity):
        return value.model_dump()
    return value.tolist() if hasattr(value, "tolist") else str(value)


def name(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).strip()


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in _MISSING


def number(cell: str) -> float:
    if is_missing(cell):
        return math.nan
    cell = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    try:
        value = float(cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell)
    except ValueError:
        unclear = _COMMA_BEFORE_THREE.fullmatch(cell)
        raise ValueError("has a comma that may mark decimals or thousands" if unclear else "is not a number") from None
    if not abs(value) < 1e12:
        raise ValueError("is too large")
    return value


def number_if_any(cell: str) -> float:
    try:
        return number(cell)
    except ValueError:
        return math.nan


def flag(cell: str, default: bool = False) -> bool:
    if is_missing(cell):
        return default
    try:
        return _FLAGS[name(cell).casefold()]
    except KeyError:
        raise ValueError("is neither true nor false") from None


def items(cell: str) -> tuple[str, ...]:
    """A JSON list, or items joined by `|`."""
    try:
        listed = json.loads(cell)
    except ValueError:
        listed = None
    parts = map(str, listed) if isinstance(listed, list) else cell.split("|")
    return tuple(dict.fromkeys(item for item in map(name, parts) if item))


def entities(cell: str) -> tuple[Entity, ...]:
    if is_missing(cell):
        return ()
    try:
        return SentenceEntry.model_validate({"text": "any", "entities": cell}).entities
    except ValidationError:
        raise ValueError("is not a list of entities") from None


def readings(cell: str) -> str:
    if is_missing(cell):
        return ""
    try:
        return Readings.model_validate_json(cell).model_dump_json()
    except ValidationError:
        raise ValueError("is not a study's readings as JSON") from None
