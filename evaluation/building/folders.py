"""The files in a folder of recordings."""

import os
from pathlib import Path

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.sound.decoding import AUDIO_SUFFIXES
from kolisten.evaluation.study.model import MANIFEST

MOST_FILES = 1_000_000


def is_audio(name: str) -> bool:
    return name.strip().lower().endswith(AUDIO_SUFFIXES)


def without_audio_suffix(name: str) -> str:
    """Also with the slashes of Unix, whichever system wrote the path."""
    return (name.rpartition(".")[0] if is_audio(name) else name).strip().replace("\\", "/")


def files_under(folder: Path) -> list[Path]:
    """Every file at any depth, except hidden ones and those of a study that was built inside the folder."""
    files: list[Path] = []
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = Path(parent).resolve()
        if real in seen or (Path(parent) != folder and MANIFEST in names and "clips" in folders):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        files += [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
        if len(files) > MOST_FILES:
            raise InputError(f"{folder}: it holds over {MOST_FILES:,} files. Name the folder that has the audio.")
    return files
