"""Keeps users' text from becoming a formula when a CSV file is opened in a spreadsheet."""

import re

# Leading apostrophes are part of the pattern, so that text which already has one survives the round trip.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def protect(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def restore(cell: str) -> str:
    """The inverse of `protect`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
