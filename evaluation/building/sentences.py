"""The organiser's sentences, from a table, a corpus, a study or Python, checked."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path, PureWindowsPath

import pandas as pd
from pydantic import ValidationError

from kolisten.evaluation.building.layout_choice import choose_layout
from kolisten.evaluation.building.layouts import LAYOUTS, Corpus, Line, read_frame, read_list_if_plain
from kolisten.evaluation.files.text import loose, some_of
from kolisten.evaluation.problems import InputError, explain
from kolisten.evaluation.study.entries import LONGEST_SENTENCE, SentenceEntry
from kolisten.evaluation.study.manifest_file import Manifest, read_manifest, text_id
from kolisten.evaluation.study.model import MANIFEST

GivenSentences = str | PathLike[str] | pd.DataFrame | Iterable[str]

_IN_MEMORY = Path("sentences")  # what messages call a DataFrame or a list


@dataclass(frozen=True, slots=True)
class SentenceTable:
    path: Path
    read_as: str
    corpus: Corpus
    columns: frozenset[str]  # those that the file has; without "id", sentences are numbered from 1
    rows: dict[int, SentenceEntry] = field(default_factory=dict)  # by the row that the user sees
    notes: list[str] = field(default_factory=list)

    @property
    def lines(self) -> dict[int, Line]:
        return self.corpus.lines

    @property
    def folder(self) -> Path:
        return self.path if self.path.is_dir() and self.path is not _IN_MEMORY else self.path.parent

    def where(self, row: int) -> str:
        if not (line := self.lines[row]).file:
            return f"{self.path}, row {row}"
        return f"{line.file}, row {line.row}" if line.row else str(line.file)


def read_sentences(given: GivenSentences, layout_name: str = "") -> SentenceTable:
    """Raises one InputError that lists every problem."""
    if isinstance(given, pd.Series):
        given = given.to_frame("text")
    if isinstance(given, pd.DataFrame):
        return _checked(_IN_MEMORY, "a table", read_frame(given, _IN_MEMORY))
    if not isinstance(given, str | PathLike):
        is_list = isinstance(given, Iterable) and not isinstance(given, dict | set | bytes)
        texts = list(given) if is_list else []
        if not is_list or not all(isinstance(text, str) for text in texts):
            raise InputError("The sentences must be a path, a DataFrame or a list of texts.")
        return _checked(_IN_MEMORY, "a list", read_frame(pd.DataFrame({"text": texts}), _IN_MEMORY))
    path = Path(given).expanduser()
    if not layout_name and (path.name == MANIFEST or (path / MANIFEST).is_file()):
        with suppress(InputError):  # NeMo's lists have that name too
            if not (manifest := read_manifest(path)).problems:
                return sentences_of(manifest)
    path, chosen = choose_layout(path, layout_name)
    if chosen == "table" and not layout_name and (corpus := read_list_if_plain(path)).lines:
        layout = LAYOUTS["list"]
    else:
        layout = LAYOUTS[chosen]
        corpus = replace(layout.read(path), may_open_with_title=False)  # whoever names the layout has said so
    return _checked(path, layout.title, corpus, may_repeat=layout.is_corpus)


def sentences_of(manifest: Manifest) -> SentenceTable:
    """A study's own sentences, so that a system can be added without their table."""
    first_clips = {clip.sentence: clip for clip in reversed(manifest.clips.values())}
    in_order = dict.fromkeys(clip.sentence for clip in manifest.clips.values())
    lines, rows = {}, {}
    for row, clip in enumerate(map(first_clips.__getitem__, in_order), 1):
        # Nobody names a file after an id that was made up, so the name of the study's own file serves.
        audio = PureWindowsPath(clip.file).name if clip.sentence == text_id(clip.text) else ""
        lines[row] = Line({}, audio=audio, file=manifest.path)
        rows[row] = SentenceEntry.model_construct(**{name: getattr(clip, name) for name in SentenceEntry.model_fields})
    return SentenceTable(manifest.path, "a study", Corpus(lines), frozenset({"id", "text"}), rows)


def _checked(path: Path, read_as: str, corpus: Corpus, *, may_repeat: bool = False) -> SentenceTable:
    if not corpus.lines:
        raise InputError(f"{path}: there are no sentences in it, when it is read as {read_as}.")
    has_spoken_forms = any(line.spoken for line in corpus.lines.values())
    columns = frozenset([*next(iter(corpus.lines.values())).cells, *["variants"] * has_spoken_forms])
    table = SentenceTable(path, read_as, corpus, columns, notes=corpus.notes)
    problems: list[str] = []
    for place, (row, line) in enumerate(corpus.lines.items(), 1):
        try:
            table.rows[row] = _entry(line, place)
        except ValidationError as error:
            problems.extend(explain(error, table.where(row)))
    if may_repeat:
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
    row_of_text: dict[object, int] = {}
    for row, entry in table.rows.items():
        if not entry.sentence:
            yield f"{table.where(row)}: the sentence has no id. Give it one, or remove the whole column."
        elif (first := row_of_id.setdefault(entry.sentence.casefold(), row)) != row:
            other = table.where(first).removeprefix(f"{table.path}, ")
            yield f"{table.where(row)}: the id {entry.sentence} is also in {other}. Give each sentence its own."
        if len(entry.words_in("instruction")) > LONGEST_SENTENCE:
            yield f"{table.where(row)}: the instruction is over {LONGEST_SENTENCE:,} characters. Shorten it."
        # A test of cloning or of style has one text said in several ways, which only ids can keep apart.
        said = (entry.text, entry.speaker, entry.instruction) if "id" in table.columns else entry.text
        if (first := row_of_text.setdefault(said, row)) != row:
            yield f"{table.where(row)}: the same sentence is in row {first}. Remove one: a listener would remember it."
