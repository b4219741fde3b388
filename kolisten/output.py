"""What commands write: files in an --out folder, and lines on a terminal."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from kolisten.evaluation.files.streams import batches
from kolisten.evaluation.files.text import printable_line
from kolisten.evaluation.problems import InputError

Text = str | Iterator[bytes]  # whole, or in parts of UTF-8

# A large text is joined and encoded in parts, which takes a fraction of the memory.
_PIECES_AT_ONCE, _CHARACTERS_AT_ONCE = 10_000, 100_000


def require_folder(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give `out` a folder.")


def json_text(document: Any) -> str:
    pieces = json.JSONEncoder(ensure_ascii=False, allow_nan=False, indent=1).iterencode(document)
    return "".join([*map("".join, batches(pieces, _PIECES_AT_ONCE)), "\n"])


def write_files(folder: Path, texts: Mapping[str, Text]) -> None:
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("wb") as file:
            file.writelines(_in_parts(text) if isinstance(text, str) else text)


def _in_parts(text: str) -> Iterator[bytes]:
    return (text[at : at + _CHARACTERS_AT_ONCE].encode() for at in range(0, len(text), _CHARACTERS_AT_ONCE))


def printable(lines: Iterable[str]) -> str:
    return "\n".join(map(printable_line, lines))
