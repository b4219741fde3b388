"""Finds a table's header and gives its columns their standard names."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from evaluation.files.text import loose
from evaluation.problems import InputError


class Headers:
    """The columns that a reader knows, each with the other names that people give it, best first."""

    def __init__(self, path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]) -> None:
        self._path = path
        self._required = required
        self._spellings = {name: (name, *columns.get(name, ())) for name in (*columns, *required)}
        self._keys = {name: [loose(spelling) for spelling in known] for name, known in self._spellings.items()}

    def fit(self, cells: Sequence[str]) -> int:
        """How many known columns a row names."""
        present = {loose(cell) for cell in cells}
        return sum(not present.isdisjoint(keys) for keys in self._keys.values())

    def rename(self, cells: Sequence[str]) -> list[str]:
        names = [cell.strip() for cell in cells]
        keys = [loose(cell) for cell in cells]
        # A column that has one standard name is never taken as another's alias.
        taken = {name: known[0] for name, known in self._keys.items() if known[0] in keys}
        for name, known in self._keys.items():
            if name not in taken and (free := [key for key in known if key in keys and key not in taken.values()]):
                taken[name] = free[0]
        for name, key in taken.items():
            if keys.count(key) > 1:
                raise InputError(f'{self._path}: two columns are called "{cells[keys.index(key)]}". Rename one.')
            names[keys.index(key)] = name
        self._require(taken, cells)
        return names

    def _require(self, taken: Mapping[str, str], cells: Sequence[str]) -> None:
        found = ", ".join(cell.strip()[:30] for cell in cells[:20] if cell.strip()) or "nothing"
        problems = [
            f'{self._path}: no column is called "{name}" (accepted: {", ".join(self._spellings[name])}). '
            f"The header has: {found}."
            for name in self._required
            if name not in taken
        ]
        if problems:
            raise InputError(*problems)
