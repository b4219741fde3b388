"""Finds a manifest's audio files and takes their measure."""

import hashlib
import io
import os
from dataclasses import dataclass
from pathlib import Path

import soundfile

from kolisten.evaluation.files.text import nfc
from kolisten.evaluation.sound.decoding import LARGEST_AUDIO, LONGEST_CLIP, ClipError, decode

_TAIL = 256  # frames


@dataclass(frozen=True, slots=True)
class ClipFile:
    path: Path
    sha256: str
    seconds: float


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _seconds_of_plain_flac(path: Path) -> float:
    """The length of a clip such as `build` writes, or else zero. It spares a large study a minute of decoding."""
    data = path.read_bytes() if path.stat().st_size <= LARGEST_AUDIO else b""
    if data.rfind(b"fLaC") != 0:  # another format, or joined files
        return 0
    try:
        with soundfile.SoundFile(io.BytesIO(data)) as sound:
            seconds: float = sound.frames / sound.samplerate
            # A file that was cut short still has a sound header, so its end is decoded too.
            sound.seek(max(0, sound.frames - _TAIL))
            return seconds if seconds <= LONGEST_CLIP and len(sound.read(_TAIL)) else 0
    except soundfile.SoundFileError:
        return 0


class ClipFiles:
    """The files of a study's folder, under the names that another operating system may have given them."""

    def __init__(self, folder: Path) -> None:
        self._folder = Path(os.path.abspath(folder))  # noqa: PTH100 - links are kept: the Hub's cache is made of them
        self._listings: dict[Path, dict[str, str]] = {}

    def measure(self, name: str) -> ClipFile:
        try:
            if not (path := self.find(name)):
                raise ClipError("is missing. Restore it or remove the clip.")
            seconds = _seconds_of_plain_flac(path) or decode(path).seconds
            return ClipFile(path, file_hash(path), seconds)
        except (OSError, ValueError) as error:
            raise ClipError(f"cannot be opened ({getattr(error, 'strerror', error)}).") from None

    def find(self, name: str) -> Path | None:
        path = Path(os.path.normpath(self._folder / name.strip().replace("\\", "/")))
        if not path.is_relative_to(self._folder):
            raise ClipError("is outside the study's folder. Move it there, so that the study can be copied whole.")
        if path.is_file():
            return path
        path, parts = self._folder, path.relative_to(self._folder).parts
        for part in parts:
            path /= part if (path / part).exists() else self._listing(path).get(nfc(part).casefold(), part)
        return path if path.is_file() else None

    def _listing(self, folder: Path) -> dict[str, str]:
        if folder not in self._listings:
            names = sorted(entry.name for entry in folder.iterdir()) if folder.is_dir() else []
            self._listings[folder] = {nfc(name).casefold(): name for name in names}
        return self._listings[folder]
