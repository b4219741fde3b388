"""Levenshtein's table for two lattices, for texts with too many readings to list.

The answer's choices are laid end to end. Each choice is a branch: an entry node, then a node for each character.
An entry node takes the lowest cost with which any branch of the previous slot ends. The table has a column for each
node and a row for each character of the reference's choices, so it grows with the texts, not with their readings.
"""

from collections import deque
from collections.abc import Iterator
from functools import reduce
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from kolisten.evaluation.scoring.lattice import Choices

Row = NDArray[np.int64]

_ENTRY = " "  # no reading holds a space
_FAR = 1 << 30


class Graph:
    def __init__(self, slots: list[Choices]) -> None:
        # The last, empty slot is where every reading ends.
        self._slots = [*slots, ("",)]
        self._nodes = _ENTRY + _ENTRY.join(chain.from_iterable(self._slots))
        self._codes = np.frombuffer(self._nodes.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)

        is_entry = self._codes == ord(_ENTRY)
        entries = np.flatnonzero(is_entry)
        self._ends = np.append(entries[1:], len(self._nodes)) - 1
        widths = np.fromiter(map(len, self._slots), dtype=np.int64)
        self._first_branches = np.cumsum(widths) - widths
        branch = np.cumsum(is_entry) - 1
        self._slot = np.repeat(np.arange(len(widths)), widths)[branch]
        self._depth = np.arange(len(self._nodes)) - entries[branch]
        # The fewest characters from the start to the end of each slot.
        self._shortest = np.cumsum(np.minimum.reduceat(self._depth[self._ends], self._first_branches))
        # With this subtracted, one running minimum serves all branches, and no cost leaks into the next branch.
        self._slope = self._depth + branch * _FAR
        self._substitution = np.where(is_entry, _FAR // 2, 1)[1:]

    def distance(self, reference: list[Choices]) -> int:
        return int(deque(self._rows_between_slots(reference), maxlen=1)[0][-1])

    def closest(self, reference: list[Choices]) -> tuple[Choices, Choices]:
        """The reference's choices and this answer's, found by walking the table backwards.

        Only the rows between slots are kept. A slot's own rows are worked out again when the walk reaches it.
        """
        between = [*self._rows_between_slots(reference[:-1])]
        said: list[str] = []
        heard: list[str] = []
        column = len(self._nodes) - 1
        for choices, entry in zip(reversed(reference), reversed(between), strict=True):
            tables = ((choice, list(self._rows(entry, choice))) for choice in choices)
            choice, rows = min(tables, key=lambda table: table[1][-1][column])
            said.append(choice)
            column = self._walk_up(choice, rows, column, heard)
        while column:
            column = self._step_back(column, between[0], heard) if self._nodes[column] == _ENTRY else column - 1
        return tuple(reversed(said)), tuple(reversed(heard))

    def _walk_up(self, choice: str, rows: list[Row], column: int, heard: list[str]) -> int:
        """Follows the best path from the last of a choice's rows to the first, and gives the column it arrives at."""
        depth = len(choice)
        while depth:
            row, above, node = rows[depth], rows[depth - 1], self._nodes[column]
            if column and node == _ENTRY:
                column = self._step_back(column, row, heard)
            elif column and row[column] == above[column - 1] + (choice[depth - 1] != node):
                depth, column = depth - 1, column - 1
            elif row[column] == above[column] + 1:
                depth -= 1
            else:
                column -= 1
        return column

    def _step_back(self, entry: int, costs: Row, choices: list[str]) -> int:
        """Moves from an entry to the end of the best branch before it, and notes that choice."""
        slot = self._slot[entry] - 1
        if slot < 0:
            return 0
        ends = self._ends[self._first_branches[slot] : self._first_branches[slot + 1]]
        best = int(costs[ends].argmin())
        choices.append(self._slots[slot][best])
        return int(ends[best])

    def _rows_between_slots(self, reference: list[Choices]) -> Iterator[Row]:
        row = np.append(0, self._shortest)[self._slot] + self._depth
        yield row
        for choices in reference:
            row = reduce(np.minimum, (reduce(self._next_row, choice, row) for choice in choices))
            yield row

    def _rows(self, entry: Row, choice: str) -> Iterator[Row]:
        return accumulate(choice, self._next_row, initial=entry)

    def _next_row(self, above: Row, character: str) -> Row:
        row: Row = above + 1
        np.minimum(row[1:], above[:-1] + self._substitution - (self._codes[1:] == ord(character)), out=row[1:])
        # Insertions: first along each branch, then from slot to slot by the shortest branches.
        row -= self._slope
        np.minimum.accumulate(row, out=row)
        row += self._slope
        exits = np.minimum.reduceat(row[self._ends], self._first_branches)
        entries = np.empty_like(exits)
        entries[0] = row[0]
        entries[1:] = (np.minimum.accumulate(exits - self._shortest) + self._shortest)[:-1]
        np.minimum(row, entries[self._slot] + self._depth, out=row)
        return row
