"""The organiser's table of sentences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from evaluation.files.lists import read_list
from evaluation.files.tables import read_table
from evaluation.problems import InputError, explain
from evaluation.study.entries import SentenceEntry

MOST_SENTENCES = 50_000
_FILE_NAME = ("file", "filename", "파일", "파일명", "파일 이름")
COLUMNS = {
    "id": ("sentence_id", "번호", "문장 번호", "아이디", "순번", "연번", "no", "number", *_FILE_NAME),
    "text": ("문장", "sentence", "텍스트", "대본", "원문", "script", "transcript", "reference", "sentences", "내용"),
    "category": ("범주", "분류", "카테고리"),
    "tags": ("태그", "tag"),
    "variants": ("허용 표기", "variant"),
    "entities": ("개체", "개체명", "entity"),
    "kind": ("종류",),
    "held_out": ("비공개",),
    "expected": ("expected score", "정답 점수"),
}
# In prose a space follows a comma, unless it groups digits.
_COLUMN_BREAK = re.compile(r"[\t|;]|,(?!\s|\d{3})|^[\w-]*\d,\s")
_NUMBERED = re.compile(r"(?P<id>\d+)[.)]\s+(?P<text>.+)")


@dataclass(frozen=True, slots=True)
class SentenceTable:
    path: Path
    rows: dict[int, SentenceEntry]  # by the row that the user sees
    columns: frozenset[str]  # those that the file has; without "id", sentences are numbered from 1
    unused: tuple[str, ...] = ()  # its other columns

    def where(self, row: int) -> str:
        return f"{self.path}, row {row}"


def read_sentences(path: Path) -> SentenceTable:
    """Raises one InputError that lists every problem."""
    cells, unused = _read_cells(path)
    if not cells:
        raise InputError(f"{path}: there are no sentences in it.")
    if len(cells) > MOST_SENTENCES:
        raise InputError(f"{path}: {len(cells):,} sentences are over the limit of {MOST_SENTENCES:,}. Split the study.")
    table = SentenceTable(path, {}, frozenset(next(iter(cells.values()))), unused)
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


def _read_cells(path: Path) -> tuple[dict[int, dict[str, str]], tuple[str, ...]]:
    """Each row's known cells, and the names of the other columns."""
    if lines := read_list(path, ("text", *COLUMNS["text"]), _COLUMN_BREAK):
        numbered = {row: match.groupdict() for row, line in lines.items() if (match := _NUMBERED.fullmatch(line))}
        return numbered if len(numbered) == len(lines) else {row: {"text": line} for row, line in lines.items()}, ()
    frame = read_table(path, COLUMNS, required=["text"])
    known = [name for name in COLUMNS if name in frame]
    # Sheets are often numbered further than they are filled.
    filled = frame.index[(frame.drop(columns="id", errors="ignore") != "").any(axis="columns")]
    rows = frame.loc[: max(filled, default=0), known].itertuples()
    cells = {row: dict(zip(known, values, strict=True)) for row, *values in rows}
    return cells, tuple(name for name in frame.columns if name not in COLUMNS)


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
