"""Reads transcripts and per-clip metrics that other programs wrote. Knows nothing of studies.

An id is a path without its file type: `s1`, or `alpha/s1` where there is a system column or a subfolder.
"""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from kolisten.evaluation.asr.transcripts.annotations import without_tokens
from kolisten.evaluation.asr.transcripts.formats import SUBTITLES, SUFFIXES, read_clip_transcript
from kolisten.evaluation.files import cells
from kolisten.evaluation.files.tables import read_table
from kolisten.evaluation.files.text import nfc
from kolisten.evaluation.problems import InputError, refuse

LONGEST_TRANSCRIPT = 10_000  # characters

_ID_COLUMNS = {
    "id": ["sentence_id", "sentence", "idx", "utt_id", "utterance_id", "utt", "key", "번호", "문장 번호"],
    "system": ["tts", "voice", "시스템"],
    "model": ["모델"],
    "file": ["path", "filename", "filepath", "audio", "audio_filepath", "wav", "clip", "파일", "파일명"],
}
# Ways to name a row, best first. `model` is late because it often names the recogniser and not the voice.
_KEYS = (("system", "id"), ("id",), ("model", "id"), ("file",), ("system", "file"))
# `text` comes last, because in a table that has one of the others too, it holds the reference.
TRANSCRIPT_ALIASES = [
    *("transcription", "hyp", "hypothesis", "prediction", "pred", "pred_text", "asr", "asr_text", "heard"),
    *("전사", "인식 결과", "text", "텍스트"),
]
_AUDIO_SUFFIX = re.compile(r"\.(wav|flac|mp3|ogg|opus|m4a|aac|webm|aiff?|pcm)$", re.IGNORECASE)


def read_transcripts(path: Path, segments: bool = False) -> dict[str, str]:
    """Texts by id, from a table or from a folder with a file for each clip. `segments` joins a JSON file's segments."""
    if path.is_dir():
        texts = _read_folder(path, segments)
    elif path.suffix.lower() in SUBTITLES:
        raise InputError(f"{path}: this is one clip's transcript. Name the folder that holds them all.")
    else:
        column, ids = _read_column(path, "transcript", TRANSCRIPT_ALIASES)
        texts = {name: without_tokens(text) for name, text in zip(ids, column, strict=True)}
    for name, text in texts.items():
        if len(text) > LONGEST_TRANSCRIPT:
            raise InputError(
                f"{path}: the transcript of {name} is over the limit of {LONGEST_TRANSCRIPT:,} characters."
            )
    return texts


def read_metric(path: Path, metric: str) -> dict[str, float]:
    """The table's column `metric` by id. Empty cells are left out."""
    column, ids = _read_column(path, metric, [])
    values, problems = {}, []
    has_commas = any(map(cells.has_decimal_comma, column))
    for name, (row, cell) in zip(ids, column.items(), strict=True):
        try:
            values[name] = cells.number(cell, decimal_comma=has_commas)
        except ValueError as error:
            problems.append(f'{path}, row {row}: "{cell[:40]}" {error}. Write {metric} as in 3.85, or leave it empty.')
    refuse(problems)
    return {name: value for name, value in values.items() if not math.isnan(value)}


def path_id(path: str) -> str:
    return _AUDIO_SUFFIX.sub("", nfc(path).replace("\\", "/"))


def _read_column(path: Path, name: str, aliases: Sequence[str]) -> tuple["pd.Series[str]", list[str]]:
    table = read_table(path, {**_ID_COLUMNS, name: aliases}, required=[name])
    if table.empty:
        raise InputError(f"{path}: the table has a header and no rows.")
    return table[name], _row_ids(table, path)


def _row_ids(table: pd.DataFrame, path: Path) -> list[str]:
    keys = [list(key) for key in _KEYS if set(key) <= set(table.columns)]
    if not keys:
        raise InputError(f'{path}: no column says which clip a row is about. Add "id" (with "system"), or "file".')
    key = next((key for key in keys if not table.duplicated(key).any()), keys[0])
    rows: dict[str, object] = {}
    problems = []
    for row, *parts in table[key].itertuples(name=None):
        name = path_id("/".join(parts))
        if not all(parts):
            problems.append(f'{path}, row {row}: "{key[parts.index("")]}" is empty. Fill it in.')
        elif rows.setdefault(name, row) != row:
            problems.append(f'{path}, row {row}: {name} is also in row {rows[name]}. Keep one, or say whose "system".')
    refuse(problems)
    return list(rows)


def _read_folder(folder: Path, segments: bool) -> dict[str, str]:
    files: dict[str, list[Path]] = {}
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        if path.suffix.lower() in SUFFIXES and path.is_file() and not any(p.startswith(".") for p in inside.parts):
            files.setdefault(path_id(inside.with_suffix("").as_posix()), []).append(path)
    if not files:
        raise InputError(f"{folder}: the folder holds no transcripts ({', '.join(SUFFIXES)}).")
    texts: dict[str, str] = {}
    problems: list[str] = []
    for name, paths in files.items():
        try:
            texts[name] = _agreed({path: read_clip_transcript(path, segments) for path in paths})
        except InputError as error:
            problems.extend(error.problems)
    refuse(problems)
    return texts


def _agreed(texts: Mapping[Path, str]) -> str:
    """Whisper writes each clip in every format at once. Those files must all hold the same text."""
    (first, text), *others = texts.items()
    for path, other in others:
        if "".join(other.split()) != "".join(text.split()):
            raise InputError(f"{path}: {first.name} is about the same clip and says something else. Keep one.")
    return text
