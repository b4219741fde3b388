"""Lists with one item a line, with or without a heading."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from kolisten.evaluation.files.headers import Headers
from kolisten.evaluation.files.limits import MOST_ROWS, Size
from kolisten.evaluation.files.tables import DELIMITERS, HEADER_WITHIN, WORKBOOKS, read_only_column
from kolisten.evaluation.files.text import read_text
from kolisten.evaluation.problems import InputError

_LIST_SUFFIXES = ("", ".txt", ".text")
_SHEET_SUFFIXES = (".csv", ".tsv")
_SEPARATOR = re.compile(f"[{DELIMITERS}]")
_TITLE_LINES = 4
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_SHEET_ROW = re.compile(rf"^(?:{_QUOTED.pattern}$|.*)", re.MULTILINE)  # a quoted cell may hold line breaks
# Korean sentences are often typed without a full stop, and then end in one of a few verb endings.
_ENDS_SENTENCE = re.compile(r"(?:(?<!\bv\d)[.?!。？！…]|니까|시오|죠|(?<![개필중주수소])요|(?<![바나])다)[\"'”’」)]*$")
_TITLE_WORD = re.compile(
    r"(?i)\b(?:sentences|scripts?|prompts|transcripts?|utterances|corpus|tts|v\d+|(?:test|eval\w*) (?:set|list))\b"
    r"|(?:문장|목록|대본|원고|스크립트|리스트|세트)(?![가-힣])"
)
_RULE = re.compile(r"[-=*_~#]{3,}")
_MARKED_TITLE = re.compile(rf"#+ .*|\[[^][]*\]|<[^<>]*>|【.*】|[=*]{{2,}}.*[=*]{{2,}}|[■□●◆▶].*|.*:|{_RULE.pattern}")
_NUMBERED = re.compile(r"\d+[.)]\s")
_NEARLY_ALL = 0.9


def read_list(
    path: Path,
    headings: Sequence[str],
    column_break: re.Pattern[str] | None = None,
    *,
    most_rows: int = MOST_ROWS,
    titled: bool = False,
) -> dict[int, str]:
    """The items of a file that has one a row, by row, and nothing if the file is a table.

    A file is a table if one of `headings` stands beside other columns, or if it has no heading and most of its
    lines hold a `column_break`. `titled` says that the items are sentences, which a title can be told from.
    """
    suffix = path.suffix.lower()
    headers = Headers(path, {headings[0]: headings[1:]}, ())
    size = Size(path, most_rows)
    if suffix in WORKBOOKS:
        cells = read_only_column(path, size)
        body = _below_heading(cells, headers)
        return without_title(path, body) if titled and body == cells else body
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
    items = {row: line[1:-1].replace('""', '"') if _QUOTED.fullmatch(line) else line for row, line in body.items()}
    return without_title(path, items) if titled and body == lines else items


def without_title(path: Path, lines: dict[int, str]) -> dict[int, str]:
    """A list of sentences, by row, without a title above it. Raises InputError where the first line may be either.

    A title that is taken for a sentence gives every numbered recording the text of the one before it.
    """
    rows, texts = list(lines), list(lines.values())
    for count in range(min(_TITLE_LINES, len(rows) - 2), 0, -1):
        above, below = texts[:count], texts[count:]
        unlike_sentences = not any(map(_ENDS_SENTENCE.search, above))
        set_apart = rows[count] > rows[count - 1] + 1 and rows[count + 1] == rows[count] + 1
        marked = all(map(_MARKED_TITLE.fullmatch, above)) or _RULE.fullmatch(above[-1])
        numbered = all(map(_NUMBERED.match, below)) and not any(map(_NUMBERED.match, above))
        # Several short lines above an empty one may be the list's first group.
        heads = unlike_sentences and set_apart and (count == 1 or _TITLE_WORD.search(above[0]))
        if heads or numbered or (marked and not _MARKED_TITLE.fullmatch(below[0])):
            return dict(zip(rows[count:], below, strict=True))
    if len(texts) < 3 or _ENDS_SENTENCE.search(texts[0]):
        return lines
    others_end = sum(bool(_ENDS_SENTENCE.search(text)) for text in texts[1:]) / len(texts[1:])
    if others_end >= _NEARLY_ALL and _TITLE_WORD.search(texts[0]):
        return without_title(path, dict(zip(rows[1:], texts[1:], strict=True)))
    if others_end > 1 / 2 or _TITLE_WORD.search(texts[0]):
        raise InputError(
            f'{path}, row {rows[0]}: "{texts[0][:40]}" may be a title or a sentence. '
            "If it is a title, put an empty line below it. If it is a sentence, end it with a full stop."
        )
    return lines


def _below_heading(lines: dict[int, str], headers: Headers) -> dict[int, str]:
    heading = next((row for row, line in islice(lines.items(), _TITLE_LINES) if headers.fit([line])), 0)
    return {row: line for row, line in lines.items() if row > heading}
