"""Lists with one item a line, with or without a heading."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from kolisten.evaluation.files.headers import Headers
from kolisten.evaluation.files.limits import MOST_ROWS, Size
from kolisten.evaluation.files.tables import DELIMITERS, HEADER_WITHIN, WORKBOOKS, read_only_column
from kolisten.evaluation.files.text import read_text

_LIST_SUFFIXES = ("", ".txt", ".text")
_SHEET_SUFFIXES = (".csv", ".tsv")
_SEPARATOR = re.compile(f"[{DELIMITERS}]")
_TITLE_LINES = 4
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_SHEET_ROW = re.compile(rf"^(?:{_QUOTED.pattern}$|.*)", re.MULTILINE)  # a quoted cell may hold line breaks


def read_list(
    path: Path, headings: Sequence[str], column_break: re.Pattern[str] | None = None, *, most_rows: int = MOST_ROWS
) -> dict[int, str]:
    """The items of a file that has one a row, by row, and nothing if the file is a table.

    A file is a table if one of `headings` stands beside other columns, or if it has no heading and most of its
    lines hold a `column_break`.
    """
    suffix = path.suffix.lower()
    headers = Headers(path, {headings[0]: headings[1:]}, ())
    size = Size(path, most_rows)
    if suffix in WORKBOOKS:
        return _below_heading(read_only_column(path, size), headers)
    if suffix not in _LIST_SUFFIXES + _SHEET_SUFFIXES:
        return {}
    size.glance_at_lines()
    text = read_text(path)
    rows = _SHEET_ROW.findall(text) if suffix in _SHEET_SUFFIXES else text.split("\n")
    lines = {row: line.strip() for row, line in enumerate(rows, 1) if line.strip()}
    opening = (_SEPARATOR.split(line) for line in islice(lines.values(), HEADER_WITHIN))
    if any(len(cells) > 1 and headers.fit(cells) for cells in opening):
        return {}
    body = _below_heading(lines, headers)
    size.require(len(body))
    if column_break and len(body) == len(lines):
        breaks = sum(bool(column_break.search(line)) and not _QUOTED.fullmatch(line) for line in body.values())
        if breaks > len(body) / 2:
            return {}
    return {row: line[1:-1].replace('""', '"') if _QUOTED.fullmatch(line) else line for row, line in body.items()}


def _below_heading(lines: dict[int, str], headers: Headers) -> dict[int, str]:
    heading = next((row for row, line in islice(lines.items(), _TITLE_LINES) if headers.fit([line])), 0)
    return {row: line for row, line in lines.items() if row > heading}
