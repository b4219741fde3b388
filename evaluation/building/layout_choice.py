"""Tells a corpus's layout from its file's name and shape, and refuses to guess where both leave doubt."""

import re
from itertools import islice
from pathlib import Path
from string import digits

from kolisten.evaluation.building.folders import files_under, is_audio
from kolisten.evaluation.building.layouts import (
    COLUMNS,
    LAYOUTS,
    NUMBERED,
    SIDECAR_SUFFIXES,
    barred_cells,
    filled_lines,
)
from kolisten.evaluation.files.headers import Headers
from kolisten.evaluation.files.tables import HEADER_WITHIN
from kolisten.evaluation.files.text import loose, some_of
from kolisten.evaluation.problems import InputError

_OTHER_NAMES = {"seed": "seed-tts", "audiofolder": "hub", "sidecar": "sidecars", "csv": "table", "plain": "list"}
_INDEX_FILE = re.compile(r"metadata\.(csv|jsonl|parquet)|meta\.lst|text|transcript.*\.txt|.*manifest.*\.jsonl?", re.I)
_LINE_SUFFIXES = ("", ".txt", ".text", ".csv", ".tsv", ".psv", ".lst", ".list")
_SAMPLE = 200  # lines
# A first word that may be an id, and one that hardly a sentence starts with: 0001, utt_1, LJ001-0001, 문장_01.
_MAYBE_ID = re.compile(r"(?=\S*\d)[A-Za-z0-9][A-Za-z0-9./-]*(?<!\.)|[^\W\d]+-?\d+")
_SURELY_ID = re.compile(r"\S+_\S+|(\S*[^\d\s.,:])?0\d+|\d+-\d+-\d{4}")


def choose_layout(path: Path, typed: str = "") -> tuple[Path, str]:
    """The file or folder to read, and the name of its layout. "table" may still turn out to be a plain list."""
    named = {loose(name): name for name in LAYOUTS} | _OTHER_NAMES
    if typed and loose(typed) not in named:
        raise InputError(f"`layout={typed!r}`: there is no such layout. Choose from {', '.join(LAYOUTS)}.")
    layout = named.get(loose(typed), "")
    if path.name == "wav.scp":
        return path.with_name("text"), layout or "kaldi"
    if layout == "sidecars" and not path.is_dir():
        raise InputError(f"{path}: `layout='sidecars'` reads a folder of .txt or .lab files. Name that folder.")
    if path.is_dir() and layout not in ("sidecars", "librispeech"):
        found = [file for file in sorted(path.iterdir()) if file.is_file() and _INDEX_FILE.fullmatch(file.name)]
        if len(found) > 1:
            raise InputError(
                f"{path}: several files may list its sentences ({some_of([f.name for f in found])}). Name one."
            )
        if not found and layout:
            raise InputError(f"{path}: this is a folder. Name the file that lists its sentences.")
        path, layout = (found[0], layout) if found else (path, _of_folder(path))
    return path, layout or _of_file(path)


def _of_folder(folder: Path) -> str:
    files = files_under(folder)
    if any(file.name.lower().endswith(".trans.txt") for file in files):
        return "librispeech"
    if nested := [
        str(file) for file in files if _INDEX_FILE.fullmatch(file.name) and file.suffix not in SIDECAR_SUFFIXES
    ]:
        raise InputError(f"{folder}: name the file that lists the sentences, such as {some_of(nested, 3)}.")
    texts = [file for file in files if file.suffix.lower() in SIDECAR_SUFFIXES]
    recordings = {file.stem.casefold() for file in files if is_audio(file.name)}
    if any(text.stem.casefold() in recordings for text in texts) or (len(texts) > 1 and not recordings):
        return "sidecars"
    raise InputError(
        f"{folder}: this folder has no metadata.csv, meta.lst or text file, and no .txt or .lab named after its audio. "
        "Name the file that lists the sentences."
    )


def _of_file(path: Path) -> str:
    name, suffix = path.name.lower(), path.suffix.lower()
    if suffix not in (*_LINE_SUFFIXES, ".json", ".jsonl", ".ndjson"):
        return "hub" if name == "metadata.parquet" else "table"
    lines = [line for _, line in islice(filled_lines(path), _SAMPLE)]
    if any('"audio_filepath"' in line for line in lines[:HEADER_WITHIN]):
        return "nemo"
    if name.startswith("metadata.") and any("file_name" in line.lower() for line in lines[:1]):
        return "hub"
    if name.endswith(".trans.txt"):
        return "librispeech"
    if suffix not in _LINE_SUFFIXES or not lines or _has_header(path, lines):
        return "table"
    barred = [cells for line in lines if len(cells := barred_cells(line)) > 1]
    if 2 * len(barred) > len(lines):
        return "seed-tts" if suffix == ".lst" else _of_barred(path, barred)
    return "kaldi" if suffix not in (".csv", ".psv") and _starts_with_ids(path, lines) else "table"


def _has_header(path: Path, lines: list[str]) -> bool:
    """A line that starts with an id is data, even if its sentence is the word for a sentence."""
    headers = Headers(path, {"text": COLUMNS["text"]}, ())
    rows = (re.split("[,\t;|]", line) for line in lines[:HEADER_WITHIN])
    return any(headers.fit(cells) and not re.search(r"\d", cells[0]) for cells in rows)


def _of_barred(path: Path, rows: list[list[str]]) -> str:
    width = sorted(map(len, rows))[len(rows) // 2]
    columns = list(zip(*(cells[:width] for cells in rows if len(cells) >= width), strict=True))
    if width > 2 and all(map(is_audio, columns[2])):
        return "seed-tts"
    # VITS lists a speaker's number before the text, and other tools a speaker or an emotion after it.
    labels = [_are_labels(column) for column in columns[1:3]]
    if len(set(labels)) == 1 and not _are_sentences(columns[0]):
        if width <= 3:
            return "ljspeech"
        if all(map(is_audio, columns[0])):
            return "kss"
    raise InputError(
        f"{path}: its {width} columns are not those of LJSpeech, KSS or Seed-TTS. Name them in a first line, "
        "as in file|speaker|text, or give `layout`."
    )


def _are_labels(column: tuple[str, ...]) -> bool:
    filled = [cell for cell in column if cell]
    words = [cell for cell in filled if " " not in cell]
    repeats = 2 * len(set(words)) <= len(words)
    return bool(filled) and words == filled and (repeats or all(re.fullmatch(r"[\w-]+", w, re.ASCII) for w in words))


def _are_sentences(column: tuple[str, ...]) -> bool:
    return all(cell.count(" ") > 1 and not is_audio(cell) for cell in column)


def _starts_with_ids(path: Path, lines: list[str]) -> bool:
    """A Kaldi line read as a sentence would keep its id in the reference, and the reverse would lose a word."""
    firsts = [line.split()[0] for line in lines if not NUMBERED.fullmatch(line)]
    likely = [first for first in firsts if _MAYBE_ID.fullmatch(first) or _SURELY_ID.fullmatch(first)]
    if path.name == "text" and (path.parent / "wav.scp").exists():
        return True
    if 2 * len(likely) <= len(lines):
        return False
    if len(likely) == len(lines):
        stems = {first.rstrip(digits) for first in likely}
        numbers = sorted(int(first[len(first.rstrip(digits)) :][-9:] or -1) for first in likely)
        counts_up = (
            len(stems) == 1 and numbers[0] in (0, 1) and numbers == list(range(numbers[0], numbers[0] + len(lines)))
        )
        tabbed = all(line.startswith(f"{first}\t") for first, line in zip(likely, lines, strict=True))
        if any("\t" in line.split(maxsplit=1)[-1] for line in lines):
            return False  # a table of more columns, which needs a header
        if path.name == "text" or counts_up or tabbed or all(map(_SURELY_ID.fullmatch, likely)):
            return True
    raise InputError(
        f'{path}: most lines start with a word such as "{likely[0][:30]}", which may be an id or part of the sentence. '
        "Give `layout='kaldi'` if it is an id, or `layout='list'` if it is spoken."
    )
