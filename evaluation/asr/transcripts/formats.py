"""Reads one clip's transcript from a file as recognisers write them: text, JSON, SRT or TSV."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from evaluation.files.tables import read_table
from evaluation.files.text import one_line, parse_json, read_text
from evaluation.problems import InputError

SUFFIXES = (".txt", ".json", ".srt", ".tsv")

_CLOCK = r"(?:\d+:)?\d{1,2}:\d{1,2}(?:[.,]\d+)?"
_CUE_TIMES = re.compile(rf"{_CLOCK}\s*-->\s*{_CLOCK}(?:\s.*)?")
_TIME = re.compile(rf"{_CLOCK}|\d[\d.,\s]*(?:[eE][+-]?\d+)?")
_CUE_MARKUP = re.compile(r"</?(?:[biu]|font)\b[^<>]*>|\{\\[^{}]*\}", re.IGNORECASE)
_SEGMENT_COLUMNS = {"start": ["시작"], "end": ["끝", "종료"], "text": ["transcript", "텍스트", "전사"]}


def read_clip_transcript(path: Path, segments: bool = False) -> str:
    """The text on one line. It is empty only where the file is well formed and says that nothing was heard."""
    match path.suffix.lower():
        case ".json":
            pieces: Iterable[str] = _json_pieces(path, segments)
        case ".srt":
            pieces = _srt_pieces(path)
        case ".tsv":
            pieces = _tsv_pieces(path)
        case _:
            pieces = [read_text(path)]
    # JSON can escape half of a surrogate pair, which no file could store.
    return one_line(" ".join(pieces)).encode(errors="replace").decode()


def _json_pieces(path: Path, segments: bool) -> list[str]:
    document = parse_json(read_text(path), path)
    listed = document if isinstance(document, list) else _field(document, "segments")
    if segments and isinstance(listed, list):
        return [_text_of(segment, f"{path}, segment {number}") for number, segment in enumerate(listed, 1)]
    if isinstance(listed, list) and _field(document, "text") is None:
        raise InputError(f'{path}: there is no "text", only segments. Give --segments to join them.')
    return [_text_of(document, str(path))]


def _field(document: object, name: str) -> object:
    fields = document.items() if isinstance(document, dict) else ()
    return next((value for key, value in fields if key.strip().lower() == name), None)


def _text_of(document: object, where: str) -> str:
    text = _field(document, "text")
    if not isinstance(text, str):
        raise InputError(f'{where}: "text" is missing or is not a string. Write {{"text": "…"}}.')
    return text


def _srt_pieces(path: Path) -> list[str]:
    subtitles = read_text(path)
    pieces = list(_cue_lines(subtitles, path))
    if subtitles.strip() and not pieces:
        raise InputError(f"{path}: the cues have times and no text. For silence, leave the file empty.")
    return pieces


def _cue_lines(subtitles: str, path: Path) -> Iterator[str]:
    lines = enumerate((line.strip() for line in subtitles.split("\n")), 1)
    for filled, block in groupby(lines, key=lambda line: bool(line[1])):
        if not filled:
            continue
        cue = list(block)
        (number, times), *text = cue[1:] if cue[0][1].isdigit() and len(cue) > 1 else cue
        if not _CUE_TIMES.fullmatch(times):
            raise InputError(f"{path}, line {number}: a cue needs its times here, as in 00:00:00,000 --> 00:00:02,500.")
        for number, line in text:
            if _CUE_TIMES.fullmatch(line):
                raise InputError(f"{path}, line {number}: a new cue starts here. Put an empty line before it.")
            yield _CUE_MARKUP.sub("", line)


def _tsv_pieces(path: Path) -> list[str]:
    table = read_table(path, _SEGMENT_COLUMNS, required=list(_SEGMENT_COLUMNS))
    for column in ("start", "end"):
        for row, cell in table[column].items():
            if not _TIME.fullmatch(cell):
                raise InputError(f'{path}, row {row}: "{column}" must be a time, not "{cell[:40]}".')
    if len(table) and not any(table["text"]):
        raise InputError(f"{path}, row {table.index[0]}: the text is missing. For silence, keep only the header.")
    return list(table["text"])
