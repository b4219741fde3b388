"""Finds a table's header and gives its columns their standard names."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from kolisten.evaluation.files.limits import require_width
from kolisten.evaluation.files.text import loose, some_of
from kolisten.evaluation.problems import InputError

_PERSONAL = re.compile(r"[^@\s]+@[^@\s]+\.\w+|(?!\d{4}-\d\d-\d\d$)[\d-]{7,}")  # an address, an id or a phone number
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")


def looks_like_data(cells: Sequence[str]) -> bool:
    """A header holds no address, and no number unless it counts its columns."""
    numbers = [cell.strip() for cell in cells if _NUMBER.fullmatch(cell.strip())]
    counts = len(numbers) > 2 and numbers in ([str(n + start) for n in range(len(numbers))] for start in (0, 1))
    return any(_PERSONAL.fullmatch(cell.strip()) for cell in cells) or bool(numbers and not counts)


def describe_header(cells: Sequence[str]) -> str:
    """For a message. A row that may be data is not quoted if it may name a person."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    if any(map(_PERSONAL.fullmatch, filled)):
        return "No header was found: add a first row that names the columns."
    listed = f"The columns are: {some_of([cell[:60] for cell in filled], 40)}."
    if filled and filled == _numbered_names(len(filled)):
        return f"No header was found. {listed}"
    return (
        f"{listed} If that row is data, add a row above it that names the columns."
        if looks_like_data(filled)
        else listed
    )


def _numbered_names(count: int) -> list[str]:
    return [f"column{place}" for place in range(1, count + 1)]


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell.strip()) if "@" not in cell else "@"


class Headers:
    """The columns that a reader knows, each with the other names that people give it, best first."""

    def __init__(
        self, path: Path | str, columns: Mapping[str, Sequence[str]], required: Sequence[str], *, renames: bool = True
    ) -> None:
        self._renames = renames
        self._path = path
        self._required = required
        self._spellings = {name: (name, *columns.get(name, ())) for name in (*columns, *required)}
        self._keys = {name: [loose(spelling) for spelling in known] for name, known in self._spellings.items()}

    def fit(self, cells: Sequence[str]) -> int:
        """How many known columns a row names."""
        present = {loose(cell) for cell in cells}
        return sum(not present.isdisjoint(keys) for keys in self._keys.values())

    def place_among(self, rows: Sequence[Sequence[str]]) -> int:
        """Which of a table's first rows is its header. A title is narrower, and a vote may hold a column's name."""
        wide = max(sum(map(bool, cells)) for cells in rows) / 2
        merits = [(max(self.fit(cells) - looks_like_data(cells), 0), sum(map(bool, cells)) > wide) for cells in rows]
        return merits.index(max(merits))

    def stand_in(self, rows: Sequence[Sequence[str]]) -> list[str]:
        """Numbers for the columns, where the first row is data like the rest and the caller lets users name columns."""
        first, *below = rows
        if self._renames or not looks_like_data(first) or self.fit(first) > 1:
            return []
        texts = {(at, _shape(cell)) for at, cell in enumerate(first) if cell and not _NUMBER.fullmatch(cell.strip())}
        recurs = any((at, _shape(cell)) in texts for cells in below if cells != first for at, cell in enumerate(cells))
        return _numbered_names(max(map(len, rows))) if recurs else []

    def rename(self, cells: Sequence[str]) -> list[str]:
        """Columns that are not known keep their names. One that repeats another's gains a number, as in "Q (2)"."""
        require_width(self._path, len(cells))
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
            if self._renames:
                names[keys.index(key)] = name
        self.require(taken, cells)
        seen: Counter[str] = Counter()
        for place, name in enumerate(names):
            seen[name] += 1
            if name and seen[name] > 1:
                names[place] = f"{name} ({seen[name]})"
        return names

    def require(self, present: Collection[str], cells: Sequence[str]) -> None:
        if missing := [name for name in self._required if name not in present]:
            raise InputError(
                *(
                    f'{self._path}: no column is called "{name}" (accepted: {", ".join(self._spellings[name])}). '
                    + describe_header(cells)
                    for name in missing
                )
            )
