"""A user's list of the words that matter to a comparison."""

import re
from pathlib import Path

from kolisten.evaluation.files.lists import read_list
from kolisten.evaluation.files.tables import read_table
from kolisten.evaluation.files.text import loose, one_line
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.marks import Entity

MOST_KEYWORDS = 5000
LONGEST_KEYWORD = 200  # characters

_NAMES = ("keyword", "keywords", "term", "word", "키워드", "핵심어", "단어")
_BETWEEN = re.compile(r"[\t;|]|,(?!\d{3})")


def read_keywords(path: Path) -> list[Entity]:
    """A plain list, or a table's `keyword` column. `name=alias` accepts either. Each is labelled with its name."""
    if lines := read_list(path, _NAMES):
        listed = [(row, part.strip(' "')) for row, line in lines.items() for part in _BETWEEN.split(line)]
    else:
        column = read_table(path, {"keyword": _NAMES[1:]}, ["keyword"])["keyword"]
        listed = list(zip(column.index, column, strict=True))

    keywords: dict[str, Entity] = {}
    for row, cell in listed:
        name, *aliases = map(one_line, cell.split("="))
        if cell and (not loose(name) or len(cell) > LONGEST_KEYWORD):
            raise InputError(f"{path}, row {row}: a keyword needs letters, and at most {LONGEST_KEYWORD} characters.")
        if cell:
            known = keywords[name].aliases if name in keywords else ()
            keywords[name] = Entity(text=name, label=name, aliases=(*known, *aliases))
    if not 0 < len(keywords) <= MOST_KEYWORDS:
        raise InputError(f"{path}: there are {len(keywords):,} keywords. Give 1 to {MOST_KEYWORDS:,}.")
    return list(keywords.values())
