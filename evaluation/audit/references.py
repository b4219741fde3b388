"""A user's own references: for recomputing a hashed ledger, and for comparing transcripts."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kolisten.evaluation.asr.transcripts.importing import path_id, read_transcripts
from kolisten.evaluation.building.layouts import COLUMNS
from kolisten.evaluation.files import cells
from kolisten.evaluation.files.lists import read_list
from kolisten.evaluation.files.spreadsheet import restore
from kolisten.evaluation.files.tables import read_table
from kolisten.evaluation.files.text import loose, one_line, parse_json, read_text
from kolisten.evaluation.problems import InputError, refuse
from kolisten.evaluation.scoring.leaderboard import reference_cell, reference_hash, spellings_in
from kolisten.evaluation.study.manifest_file import read_manifest
from kolisten.evaluation.study.model import MANIFEST

_COLUMNS = {
    "id": ("idx", "utt_id", "utterance_id", "utt", "key", *COLUMNS["id"], "file", "path", "filename", "audio_filepath"),
    "ref": ("reference", "refs", "정답", "text", *COLUMNS["text"], "transcription", "전사"),
    **{name: COLUMNS[name] for name in ("variants", "entities")},
}
_TEXT_NAMES = ("ref", *_COLUMNS["ref"])
_DOUBLED_BAR = re.compile(r"(?<!\S)\|\|(?!\S)")
_MARGINS = (("", ""), ("", " "), (" ", ""), ("", "\n"), (" ", " "))


@dataclass(frozen=True, slots=True)
class Reference:
    where: str
    id: str
    cell: str  # as a ledger has it: the spellings, joined by " | "
    entities: str = ""  # as a sentence table has them
    readings: str = ""  # its study's, as JSON
    language: str | None = None  # its study's
    counted: bool = True  # not for practice or attention

    @property
    def spellings(self) -> list[str]:
        return spellings_in(self.cell)


def read_references(path: Path, segments: bool = False) -> list[Reference]:
    """From a study, a table, a list with one a line, or a folder with a file for each."""
    suffix = path.suffix.lower()
    if (path / MANIFEST).is_file() or path.name == MANIFEST:
        references = _from_study(path)
    elif path.is_dir():
        texts = read_transcripts(path, segments)
        references = [Reference(f"{path}, {name}", name, one_line(text)) for name, text in texts.items()]
    elif suffix in ("", ".txt", ".text") and (lines := read_list(path, _TEXT_NAMES)):
        numbered = enumerate(lines.items(), 1)
        references = [Reference(f"{path}, line {row}", str(place), line) for place, (row, line) in numbered]
    elif suffix == ".json" and (bare := _bare_json(path)):
        references = [Reference(f"{path}, {name}", path_id(name), cells.name(text)) for name, text in bare.items()]
    else:
        references = _from_table(path)
    if not references:
        raise InputError(f"{path}: there are no references in it.")
    return references


def by_hash(references: Iterable[Reference]) -> dict[str, str]:
    given = sorted({reference.cell for reference in references})
    found = {digest: text for cell in given for digest, text in hashes_of(cell).items()}
    return found | {reference_hash(cell): cell for cell in given}


def hashes_of(cell: str) -> dict[str, str]:
    """The hash of each form that the cell may have had, with that form's text.

    Reading a file composes Hangul and trims cells, and a spreadsheet's apostrophe may have been added since. A bar
    that stands alone may be part of the text. Ledgers double it, and some stored exports do not.
    """
    retyped = (cell, restore(cell), one_line(cell), reference_cell(cell, ()))
    forms = {unicodedata.normalize("NFD", cell): cell, _DOUBLED_BAR.sub("|", cell): cell, **{t: t for t in retyped}}
    return {reference_hash(start + form + end): text for form, text in forms.items() for start, end in _MARGINS}


def _from_study(path: Path) -> list[Reference]:
    manifest = read_manifest(path)
    refuse(manifest.problems)
    scoring = manifest.settings.readings.as_stored(), manifest.settings.language
    found: dict[tuple[str, str], Reference] = {}
    for number, clip in manifest.clips.items():
        cell, entities = reference_cell(clip.text, dict.fromkeys(clip.variants)), cells.as_text(clip.entities)
        reference = Reference(manifest.where(number), clip.sentence, cell, entities, *scoring, clip.kind == "test")
        found.setdefault((clip.sentence, cell), reference)
    return list(found.values())


def _from_table(path: Path) -> list[Reference]:
    table = read_table(path, _COLUMNS, required=["ref"])
    references = []
    for place, (row, fields) in enumerate(zip(table.index, table.to_dict("records"), strict=True), 1):
        variants = cells.items(fields.get("variants", ""))
        cell = reference_cell(fields["ref"], variants) if variants else fields["ref"]
        name = path_id(fields.get("id", str(place)))
        references.append(Reference(f"{path}, row {row}", name, cell, fields.get("entities", "")))
    return references


def _bare_json(path: Path) -> dict[str, str]:
    """A list of texts, or an object of texts by id. Empty for JSON that holds a table."""
    try:
        document: Any = parse_json(read_text(path), path)
    except InputError:
        return {}  # it may be JSON Lines, and the table reader explains it if it is not
    if isinstance(document, list):
        document = {str(place): item for place, item in enumerate(document, 1)}
    is_bare = isinstance(document, dict) and all(isinstance(item, str) for item in document.values())
    if not is_bare or set(map(loose, _TEXT_NAMES)) & set(map(loose, document)):
        return {}
    return {name: text.encode(errors="replace").decode() for name, text in document.items()}
