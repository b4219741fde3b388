"""Reads one clip's transcript from a file as recognisers write them: text, JSON, SRT, VTT or TSV."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from kolisten.evaluation.asr.transcripts.annotations import CLOCK, without_tokens
from kolisten.evaluation.files.tables import read_table
from kolisten.evaluation.files.text import parse_json, read_text
from kolisten.evaluation.problems import InputError

SUBTITLES = (".srt", ".vtt")
SUFFIXES = (".txt", ".json", *SUBTITLES, ".tsv")

_CUE_TIMES = re.compile(rf"{CLOCK}\s*-->\s*{CLOCK}(?:\s.*)?")
_TIME = re.compile(rf"{CLOCK}|\d[\d.,\s]*(?:[eE][+-]?\d+)?")
_CUE_MARKUP = re.compile(
    rf"<rt>[^<]*|</?(?:[biucv]|font|lang|ruby|rt)\b[^<>]*>|<{CLOCK}>|\{{\\[^{{}}]*\}}", re.IGNORECASE
)
_NOT_A_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s.*)?")
_SEGMENT_COLUMNS = {"start": ["시작"], "end": ["끝", "종료"], "text": ["transcript", "텍스트", "전사"]}


def read_clip_transcript(path: Path, segments: bool = False) -> str:
    """The text, a segment to a line. It is empty only if the file is well formed and says that nothing was heard."""
    match path.suffix.lower():
        case ".json":
            pieces: Iterable[str] = _json_pieces(path, segments)
        case ".srt" | ".vtt":
            pieces = _subtitle_pieces(path)
        case ".tsv":
            pieces = _tsv_pieces(path)
        case _:
            pieces = [read_text(path)]
    # JSON can escape half of a surrogate pair, which no file could store.
    return without_tokens("\n".join(pieces)).encode(errors="replace").decode()


def _json_pieces(path: Path, segments: bool) -> list[str]:
    document = parse_json(read_text(path), path)
    if isinstance(parts := _field(document, "transcription"), list):  # whisper.cpp gives no text of the whole
        texts = _texts_of(parts, path)
        # Its segments bring their own spaces, and one may end inside a word.
        return ["".join(texts)] if any(text.startswith(" ") for text in texts) else texts
    listed = document if isinstance(document, list) else _field(document, "segments")
    if segments and isinstance(listed, list):
        return _texts_of(listed, path)
    if isinstance(listed, list) and _field(document, "text") is None:
        raise InputError(f'{path}: there is no "text", only segments. Give `segments=True` to join them.')
    return [_text_of(document, str(path))]


def _field(document: object, name: str) -> object:
    fields = document.items() if isinstance(document, dict) else ()
    return next((value for key, value in fields if key.strip().lower() == name), None)


def _texts_of(segments: list[object], path: Path) -> list[str]:
    return [_text_of(segment, f"{path}, segment {number}") for number, segment in enumerate(segments, 1)]


def _text_of(document: object, where: str) -> str:
    text = _field(document, "text")
    if not isinstance(text, str):
        raise InputError(f'{where}: "text" is missing or is not a string. Write {{"text": "…"}}.')
    return text


def _subtitle_pieces(path: Path) -> list[str]:
    lines = enumerate((line.strip() for line in read_text(path).split("\n")), 1)
    blocks = [list(block) for filled, block in groupby(lines, key=lambda line: bool(line[1])) if filled]
    cues = [block for block in blocks if not _NOT_A_CUE.fullmatch(block[0][1]) or any(map(_holds_times, block))]
    pieces = [line for cue in cues for line in _cue_lines(cue, path)]
    if cues and not pieces:
        raise InputError(f"{path}: the cues have times and no text. For silence, leave the cues out.")
    return pieces


def _holds_times(line: tuple[int, str]) -> bool:
    return bool(_CUE_TIMES.fullmatch(line[1]))


def _cue_lines(cue: list[tuple[int, str]], path: Path) -> Iterator[str]:
    is_named = len(cue) > 1 and (cue[0][1].isdigit() or (_holds_times(cue[1]) and not _holds_times(cue[0])))
    times, *text = cue[is_named:]
    if not _holds_times(times):
        raise InputError(f"{path}, line {times[0]}: a cue needs its times here, as in 00:00:00,000 --> 00:00:02,500.")
    for line in text:
        if _holds_times(line):
            raise InputError(f"{path}, line {line[0]}: a new cue starts here. Put an empty line before it.")
        yield html.unescape(_CUE_MARKUP.sub("", line[1]))


def _tsv_pieces(path: Path) -> list[str]:
    table = read_table(path, _SEGMENT_COLUMNS, required=list(_SEGMENT_COLUMNS))
    for column in ("start", "end"):
        for row, cell in table[column].items():
            if not _TIME.fullmatch(cell):
                raise InputError(f'{path}, row {row}: "{column}" must be a time, not "{cell[:40]}".')
    if len(table) and not any(table["text"]):
        raise InputError(f"{path}, row {table.index[0]}: the text is missing. For silence, keep only the header.")
    return list(table["text"])
