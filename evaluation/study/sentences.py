"""The organiser's table of sentences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from evaluation.problems import InputError
from evaluation.study.entries import SentenceEntry, explain
from evaluation.study.headers import Headers
from evaluation.study.tables import DELIMITERS, HEADER_WITHIN, read_table
from evaluation.study.text import read_text

MOST_SENTENCES = 50_000
COLUMNS = {
    "id": ("sentence_id", "번호", "문장 번호", "아이디", "순번", "연번", "no", "number"),
    "text": ("문장", "sentence", "텍스트", "대본", "원문", "script", "transcript", "reference"),
    "category": ("범주", "분류", "카테고리"),
    "tags": ("태그", "tag"),
    "variants": ("허용 표기", "variant"),
    "entities": ("개체", "개체명", "entity"),
    "kind": ("종류",),
    "held_out": ("비공개",),
}
_LIST_SUFFIXES = ("", ".txt", ".text", ".csv", ".tsv")
_SEPARATOR = re.compile(f"[{DELIMITERS}]")
# In prose a space follows a comma, unless it groups digits.
_COLUMN_BREAK = re.compile(r"[\t|;]|,(?!\s|\d{3})|^[\w-]*\d,\s")
_NUMBERED = re.compile(r"(?P<id>\d+)[.)]\s+(?P<text>.+)")
_TITLE_LINES = 4
_QUOTED = re.compile(r'"([^"]|"")*"')


@dataclass(frozen=True, slots=True)
class SentenceTable:
    path: Path
    rows: dict[int, SentenceEntry]  # by the row that the user sees
    columns: frozenset[str]  # those that the file has; without "id", sentences are numbered from 1

    def where(self, row: int) -> str:
        return f"{self.path}, row {row}"


def read_sentences(path: Path) -> SentenceTable:
    """Raises one InputError that lists every problem."""
    cells = _read_cells(path)
    if not cells:
        raise InputError(f"{path}: there are no sentences in it.")
    if len(cells) > MOST_SENTENCES:
        raise InputError(f"{path}: {len(cells):,} sentences are over the limit of {MOST_SENTENCES:,}. Split the study.")
    table = SentenceTable(path, {}, frozenset(next(iter(cells.values()))))
    problems: list[str] = []
    for place, (row, fields) in enumerate(cells.items(), 1):
        try:
            table.rows[row] = SentenceEntry.model_validate({**fields, "sentence": fields.get("id", place)})
        except ValidationError as error:
            problems.extend(explain(error, table.where(row)))
    problems.extend(_conflicts(table))
    if problems:
        raise InputError(*problems)
    return table


def _read_cells(path: Path) -> dict[int, dict[str, str]]:
    if path.suffix.lower() in _LIST_SUFFIXES and (lines := _plain_lines(path)):
        numbered = {row: match.groupdict() for row, line in lines.items() if (match := _NUMBERED.fullmatch(line))}
        return numbered if len(numbered) == len(lines) else {row: {"text": line} for row, line in lines.items()}
    frame = read_table(path, COLUMNS, required=["text"])
    known = [name for name in COLUMNS if name in frame]
    return {row: dict(zip(known, cells, strict=True)) for row, *cells in frame[known].itertuples()}


def _plain_lines(path: Path) -> dict[int, str]:
    """The sentences of a file that has one a line, and nothing if the file has columns."""
    lines = {row: line.strip() for row, line in enumerate(read_text(path).split("\n"), 1) if line.strip()}
    headers = Headers(path, {"text": COLUMNS["text"]}, ["text"])
    opening = list(lines.items())[:HEADER_WITHIN]
    if any(len(cells := _SEPARATOR.split(line)) > 1 and headers.fit(cells) for _, line in opening):
        return {}
    header = next((row for row, line in opening[:_TITLE_LINES] if headers.fit([line])), 0)
    lines = {row: line for row, line in lines.items() if row > header}
    if sum(bool(_COLUMN_BREAK.search(line)) for line in lines.values()) > len(lines) / 2 and not header:
        return {}
    return {row: line[1:-1].replace('""', '"') if _QUOTED.fullmatch(line) else line for row, line in lines.items()}


def _conflicts(table: SentenceTable) -> Iterator[str]:
    row_of_id: dict[str, int] = {}
    row_of_text: dict[str, int] = {}
    for row, entry in table.rows.items():
        if not entry.sentence:
            yield f"{table.where(row)}: the sentence has no id. Give it one, or remove the whole column."
        elif (first := row_of_id.setdefault(entry.sentence.casefold(), row)) != row:
            yield f"{table.where(row)}: the id {entry.sentence} is also in row {first}. Give each sentence its own."
        if (first := row_of_text.setdefault(entry.text, row)) != row:
            yield f"{table.where(row)}: the same sentence is in row {first}. Remove one: a listener would remember it."
