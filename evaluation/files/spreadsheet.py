"""Keeps users' text as text in a CSV file: in one cell, and not a formula when a spreadsheet opens it."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

# Leading apostrophes are part of the pattern, so that text which already has one survives the round trip.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def protect(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def restore(cell: str) -> str:
    """The inverse of `protect`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def write_csv(file: TextIO, rows: Iterable[Iterable[object]], *, quote_text: bool = False, end: str = "\r\n") -> None:
    """Writes rows for a spreadsheet. A NUL is dropped, since many readers take it for the end of the text."""
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC if quote_text else csv.QUOTE_MINIMAL, lineterminator=end)
    writer.writerows([protect(c.replace("\0", "")) if isinstance(c, str) else c for c in row] for row in rows)


def csv_lines(rows: Iterable[Iterable[str]]) -> Iterator[str]:
    """The form that published hashes rest on. The csv module's own differs between Pythons, in quoting a CR."""
    return (",".join(map(_quoted, row)) + "\n" for row in rows)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if "," in cell or '"' in cell or "\n" in cell else cell
