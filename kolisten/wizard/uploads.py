"""Puts uploaded audio files and zips into one folder, from which a study can be built."""

import io
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath

from kolisten.evaluation.building.folders import is_audio
from kolisten.evaluation.files.text import nfc
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.tracking import Track, untracked

GB = 10**9
LARGEST_UPLOAD = 4 * GB
LARGEST_UNPACKED = 8 * GB
MOST_FILES = 100_000
_LARGEST_INDEX = 500 * MOST_FILES  # bytes
_HAS_UTF8_NAME = 0x800


class _ZipOnDisk(io.FileIO):
    """Python reads a zip's whole index before it can be counted, so a huge one is refused by its size."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > _LARGEST_INDEX:
            raise InputError(f"{Path(str(self.name)).name}: it holds too many files. The limit is {MOST_FILES:,}.")
        return super().read(-1 if size is None else size)


def gather(uploads: Sequence[Path], folder: Path, track: Track = untracked) -> Path:
    folder.mkdir(parents=True)
    for upload in uploads:
        if upload.suffix.lower() == ".zip":
            _unpack(upload, folder, track)
        elif is_audio(upload.name):
            shutil.copyfile(upload, _new_file(folder, nfc(upload.name), upload))
    return folder


def _unpack(upload: Path, folder: Path, track: Track) -> None:
    with _opened(upload) as archive:
        members = archive.infolist()
        if len(members) > MOST_FILES:
            raise InputError(f"{upload.name}: it holds too many files. The limit is {MOST_FILES:,}.")
        # Reading a member stops at the size that it declares.
        if sum(member.file_size for member in members) > LARGEST_UNPACKED:
            raise InputError(f"{upload.name}: unpacked, it is over the limit of {LARGEST_UNPACKED // GB} GB.")
        named = [(_name_of(member, upload), member) for member in members]
        # Only audio is taken, so that no list in a zip can point at other files of this computer.
        audio = [(name, member) for name, member in named if is_audio(name) and not _is_hidden(name)]
        for name, member in track(audio, "Unpacking"):
            with archive.open(member) as packed, _new_file(folder, name, upload).open("wb") as file:
                shutil.copyfileobj(packed, file)


@contextmanager
def _opened(upload: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with _ZipOnDisk(upload) as file, zipfile.ZipFile(file) as archive:
            yield archive
    except RuntimeError:
        raise InputError(f"{upload.name}: it has a password or an unusual compression. Zip the files again.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, UnicodeError):
        raise InputError(f"{upload.name}: it is damaged, or is not a zip. Zip the files again.") from None


def _name_of(member: zipfile.ZipInfo, upload: Path) -> str:
    name = member.orig_filename
    if not member.flag_bits & _HAS_UTF8_NAME:
        # macOS writes UTF-8 without saying so, and Korean Windows writes CP949.
        written = name.encode("cp437")
        name = (
            written.decode() if "\ufffd" not in written.decode(errors="replace") else written.decode("cp949", "replace")
        )
    path = PureWindowsPath(nfc(name))
    if path.anchor or "\0" in name or any(part.strip(". ") == "" or PureWindowsPath(part).drive for part in path.parts):
        raise InputError(f"{upload.name}: the file {name!r} would lie outside the zip's folder. Zip the files again.")
    return path.as_posix()


def _is_hidden(name: str) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)


def _new_file(folder: Path, name: str, upload: Path) -> Path:
    if (path := folder / name).exists():
        raise InputError(f"{upload.name}: two of the uploaded files are called {name}. Keep one.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
