"""Finds a manifest's audio files and takes their measure without decoding them whole."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import soundfile

from evaluation.files.text import nfc

LONGEST_CLIP = 120  # seconds
_TAIL = 256  # frames


class ClipError(Exception):
    """What is wrong with an audio file, worded to follow its name."""


@dataclass(frozen=True, slots=True)
class ClipFile:
    path: Path
    sha256: str
    seconds: float


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def open_audio(path: Path) -> soundfile.SoundFile:
    try:
        sound = soundfile.SoundFile(os.fsencode(path) if os.name == "posix" else path)
    except (soundfile.SoundFileError, TypeError):  # TypeError: a .raw file, which has no header
        raise ClipError("cannot be decoded. Save it as WAV, FLAC, MP3 or Ogg.") from None
    if not 0 < sound.frames <= LONGEST_CLIP * sound.samplerate:
        sound.close()
        length = f"is longer than the limit of {LONGEST_CLIP} seconds, or damaged" if sound.frames else "holds no sound"
        raise ClipError(f"{length}. Replace it.")
    return sound


class ClipFiles:
    """The files of a study's folder, under the names that another operating system may have given them."""

    def __init__(self, folder: Path) -> None:
        self._folder = Path(os.path.abspath(folder))  # noqa: PTH100 - links are kept: the Hub's cache is made of them
        self._listings: dict[Path, dict[str, str]] = {}

    def measure(self, name: str) -> ClipFile:
        try:
            if not (path := self.find(name)):
                raise ClipError("is missing. Restore it or remove the clip.")
            with open_audio(path) as sound:
                # A file that was cut short still has a sound header, so its end is decoded too.
                # An MP3's header may only estimate its length.
                sound.seek(0 if sound.format == "MP3" else max(0, sound.frames - _TAIL))
                if not len(sound.read(_TAIL)):
                    raise soundfile.SoundFileError
                return ClipFile(path, file_hash(path), sound.frames / sound.samplerate)
        except soundfile.SoundFileError:
            raise ClipError("is damaged or incomplete. Copy it again.") from None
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
