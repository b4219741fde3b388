"""Keeps users' text as text in a CSV file: in one cell, and not a formula when a spreadsheet opens it."""

import re
from collections.abc import Iterable, Iterator

# Leading apostrophes are part of the pattern, so that text which already has one survives the round trip.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def protect(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def quote(cell: str) -> str:
    """As Python 3.11's csv module writes a cell. Published hashes rest on it, and later versions also quote a CR."""
    return '"' + cell.replace('"', '""') + '"' if "," in cell or '"' in cell or "\n" in cell else cell


def csv_lines(rows: Iterable[Iterable[str]]) -> Iterator[str]:
    """The same bytes on every Python, for files whose hashes are published."""
    return (",".join(map(quote, row)) + "\n" for row in rows)


def restore(cell: str) -> str:
    """The inverse of `protect`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
