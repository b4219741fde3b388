"""A Qualtrics export. Below its names stand a row of the questions and, in CSV, a row of import ids."""

import re

from kolisten.evaluation.files.text import loose
from kolisten.evaluation.votes.importers.clip_names import AUDIO
from kolisten.evaluation.votes.importers.sheet import Sheet

_UNNAMED = re.compile(r"(?:\d+_)?Q(?:ID)?[\d_.#]+")
_NOT_ANSWERS = re.compile(
    r"(?i)(?:start|end|recorded) ?date|status|ip ?address|progress|duration.*|recipient.*|external.*|location.*"
    r"|distribution ?channel|.*(?:first click|last click|page submit|click count)"
)
_NOT_PEOPLE = ("1", "2", "8", "9", "survey preview", "survey test", "spam", "preview")  # as codes and as labels


def fits(sheet: Sheet) -> bool:
    column = sheet.find("ResponseId")
    return bool(column and any(map(_is_heading, sheet.text(column).head(1))))


def read(sheet: Sheet) -> Sheet:
    sheet.tell("read as an export from Qualtrics.")
    headings = sheet.text(sheet.column("ResponseId")).map(_is_heading).astype(bool)
    table = sheet.table[~headings]
    if (status := sheet.find("Status")) and (tried := sheet.text(status).str.casefold().isin(_NOT_PEOPLE)).any():
        sheet.tell(f"previews, tests and spam are left out: {tried.sum():,}.")
        table = sheet.table[~headings & ~tried]
    table = table.drop(columns=[name for name in table.columns if _NOT_ANSWERS.fullmatch(name)])
    # A column such as Q3_1 says nothing, but its question ends in the matrix's row, which may name the clip.
    declared = {name for named in sheet.declared.columns.values() for name in named.split(",")}
    asked = {
        name: sheet.text(name).iloc[0] for name in filter(_UNNAMED.fullmatch, table.columns) if name not in declared
    }
    once = {name: text for name, text in asked.items() if text and list(asked.values()).count(text) == 1}
    renamed = {name: _heading_of(text) for name, text in once.items() if text[0] != "{"}
    return sheet.holding(table.rename(columns=renamed)).taking(listener="ResponseId")


def _heading_of(question: str) -> str:
    """A matrix puts its row after the question, and a loop puts its first field, such as an audio file, before it."""
    field, _, rest = question.partition(" - ")
    return (
        f"{rest} [{AUDIO.sub('', field)}]" if AUDIO.search(field) else re.sub(r"(?s)(.+) - (.+)", r"\1 [\2]", question)
    )


def _is_heading(cell: str) -> bool:
    return loose(cell) == "responseid" or "ImportId" in cell
