"""Writing files in one step, and taking rows a batch at a time."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from secrets import token_hex
from typing import TypeVar

from kolisten.evaluation.problems import InputError

_Row = TypeVar("_Row")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write. A failure or an interruption leaves the earlier file as it was."""
    draft = path.with_name(f".{path.name}.{token_hex(4)}.part")
    with _naming_full_disk(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            _flush(draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def replacing_files(folder: Path) -> Iterator[Path]:
    """Gives an empty folder to write in. Its files move to `folder` only once all are whole; other files there stay."""
    drafts = folder / f".{token_hex(4)}.part"
    with _naming_full_disk(folder):
        drafts.mkdir(parents=True)
        try:
            yield drafts
            places = {draft: folder / draft.relative_to(drafts) for draft in drafts.rglob("*") if draft.is_file()}
            for draft, place in places.items():
                _flush(draft)
                place.parent.mkdir(parents=True, exist_ok=True)
            for draft, place in places.items():
                draft.replace(place)
        finally:
            shutil.rmtree(drafts)


def _flush(path: Path) -> None:
    """Some file systems report a full disk only here."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def _naming_full_disk(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise InputError(f"{path}: the disk is full, so it was not written. Free some space, and try again.") from None


def batches(rows: Iterable[_Row], size: int) -> Iterator[list[_Row]]:
    remaining = iter(rows)
    return iter(lambda: list(islice(remaining, size)), [])
