"""Unpacks a zip file of runs, such as the report.zip of the organiser's page."""

import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from kolisten.evaluation.files.text import require_file
from kolisten.evaluation.problems import InputError

LARGEST_CONTENT = 2 * 10**9  # bytes, once unpacked
MOST_FILES = 100_000


def unpack(archive: Path, folder: Path) -> None:
    require_file(archive)
    try:
        with ZipFile(archive) as files:
            members = files.infolist()
            if len(members) > MOST_FILES or sum(member.file_size for member in members) > LARGEST_CONTENT:
                raise InputError(
                    f"{archive}: this holds over {MOST_FILES:,} files or {LARGEST_CONTENT // 10**9} GB. "
                    "Unpack it yourself, and name the folder."
                )
            folder.mkdir(parents=True)
            files.extractall(folder)
    except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:  # RuntimeError: a password or an unknown method
        cause = "it needs a password" if "password" in str(error) else error
        raise InputError(
            f"{archive}: this zip file cannot be read ({cause}). Get it again, or unpack it yourself."
        ) from None
