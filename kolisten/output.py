"""What commands write: files in an --out folder, and lines on a terminal."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from evaluation.problems import InputError


def require_folder(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a folder.")


def json_text(document: Any) -> str:
    return json.dumps(document, ensure_ascii=False, allow_nan=False, indent=1) + "\n"


def write_files(folder: Path, texts: Mapping[str, str]) -> None:
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


def printable(lines: Iterable[str]) -> str:
    """A name or a text could hold escape codes."""
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)
