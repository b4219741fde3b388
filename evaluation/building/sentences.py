"""The organiser's sentences, from a table or a corpus, checked."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from kolisten.evaluation.building.layout_choice import choose_layout
from kolisten.evaluation.building.layouts import COLUMNS, LAYOUTS, Layout, Line, read_list_if_plain
from kolisten.evaluation.files.text import loose, some_of
from kolisten.evaluation.problems import InputError, explain
from kolisten.evaluation.study.entries import SentenceEntry

__all__ = ["COLUMNS", "SentenceTable", "read_sentences"]


@dataclass(frozen=True, slots=True)
class SentenceTable:
    path: Path
    layout: Layout
    lines: dict[int, Line]  # by the row that the user sees
    columns: frozenset[str]  # those that the file has; without "id", sentences are numbered from 1
    rows: dict[int, SentenceEntry] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def folder(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent

    def where(self, row: int) -> str:
        if not (line := self.lines[row]).file:
            return f"{self.path}, row {row}"
        return f"{line.file}, row {line.row}" if line.row else str(line.file)


def read_sentences(path: Path, layout_name: str = "") -> SentenceTable:
    """Raises one InputError that lists every problem."""
    path, chosen = choose_layout(path, layout_name)
    if chosen == "table" and not layout_name and (corpus := read_list_if_plain(path)).lines:
        layout = LAYOUTS["list"]
    else:
        layout = LAYOUTS[chosen]
        corpus = layout.read(path)
    if not corpus.lines:
        raise InputError(f"{path}: there are no sentences in it, when it is read as {layout.title}.")
    has_spoken_forms = any(line.spoken for line in corpus.lines.values())
    columns = frozenset([*next(iter(corpus.lines.values())).cells, *["variants"] * has_spoken_forms])
    table = SentenceTable(path, layout, corpus.lines, columns, notes=corpus.notes)
    problems: list[str] = []
    for place, (row, line) in enumerate(corpus.lines.items(), 1):
        try:
            table.rows[row] = _entry(line, place)
        except ValidationError as error:
            problems.extend(explain(error, table.where(row)))
    if layout.is_corpus:
        _leave_out_repeats(table)
    if problems := problems + list(_conflicts(table)):
        raise InputError(*problems)
    return table


def _entry(line: Line, place: int) -> SentenceEntry:
    entry = SentenceEntry.model_validate({**line.cells, "sentence": line.cells.get("id", place)})
    if loose(line.spoken) in ("", *map(loose, (entry.text, *entry.variants))):
        return entry
    return SentenceEntry.model_validate({**dict(entry), "variants": [*entry.variants, line.spoken]})


def _leave_out_repeats(table: SentenceTable) -> None:
    first_with_text = {entry.text: row for row, entry in reversed(table.rows.items())}
    repeats = [row for row, entry in table.rows.items() if first_with_text[entry.text] != row]
    if names := [table.rows.pop(row).sentence for row in repeats]:
        table.notes.append(f"{table.path}: left out, because an earlier sentence has the same text: {some_of(names)}.")


def _conflicts(table: SentenceTable) -> Iterator[str]:
    row_of_id: dict[str, int] = {}
    row_of_text: dict[str, int] = {}
    for row, entry in table.rows.items():
        if not entry.sentence:
            yield f"{table.where(row)}: the sentence has no id. Give it one, or remove the whole column."
        elif (first := row_of_id.setdefault(entry.sentence.casefold(), row)) != row:
            other = table.where(first).removeprefix(f"{table.path}, ")
            yield f"{table.where(row)}: the id {entry.sentence} is also in {other}. Give each sentence its own."
        if (first := row_of_text.setdefault(entry.text, row)) != row:
            yield f"{table.where(row)}: the same sentence is in row {first}. Remove one: a listener would remember it."
