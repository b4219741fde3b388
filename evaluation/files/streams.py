"""Writing a file in one step, and taking rows a batch at a time."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TypeVar

_Row = TypeVar("_Row")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write. A failure or an interruption leaves the earlier file as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def batches(rows: Iterable[_Row], size: int) -> Iterator[list[_Row]]:
    remaining = iter(rows)
    return iter(lambda: list(islice(remaining, size)), [])
