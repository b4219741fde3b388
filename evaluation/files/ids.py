"""Matches the ids in one file to the names of other files, as people write both."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from kolisten.evaluation.files.text import nfc

Item = TypeVar("Item")


def relaxed_id(name: str) -> str:
    """Spreadsheets drop leading zeros and add ".0", and file systems change case: 001, 1 and 1.0 are the same."""
    name = re.sub(r"(?<![^/])(\d+)\.0+(?![^/])", r"\1", " ".join(nfc(name).casefold().split()))
    return re.sub(r"(?<!\d)0+(?=\d)", "", name)


def endings(path: str) -> Iterator[str]:
    """a/b/c, b/c and c, since a path may start anywhere."""
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))


class IdIndex(Generic[Item]):
    """Items under each of their ids. An id as it was written comes before one that is only alike."""

    def __init__(self, named: Iterable[tuple[str, Item]]) -> None:
        self._exact: dict[str, dict[Item, None]] = defaultdict(dict)
        self._relaxed: dict[str, dict[Item, None]] = defaultdict(dict)
        for name, item in named:
            self._exact[name][item] = self._relaxed[relaxed_id(name)][item] = None

    def get(self, name: str) -> list[Item]:
        return list(self._exact.get(name) or self._relaxed.get(relaxed_id(name)) or ())

    def find(self, path: str) -> tuple[str, list[Item]]:
        """The folders before the longest ending of `path` that is an id, and the items that have that id."""
        for ending in endings(path):
            if found := self.get(ending):
                return path.removesuffix(ending).removesuffix("/"), found
        return "", []
