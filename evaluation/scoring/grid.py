"""Levenshtein's table for two lattices, for texts with too many readings to list.

A lattice is laid out flat: every choice of every slot is a branch, made of an entry node and a node for each character.
An entry's value is the best that any branch of the slot before it ends with. The table has a row for each node of the
reference and a column for each node of the answer, so its cost is the product of the two texts' written-out sizes.
"""

from collections import deque
from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from evaluation.scoring.numerals import Choices

Row = NDArray[np.int64]

_ENTRY = " "  # no reading holds a space
_FAR = 1 << 30


class Graph:
    def __init__(self, slots: list[Choices]) -> None:
        # The last, empty slot is where every reading ends.
        self._slots = [*slots, ("",)]
        self._branches = list(chain.from_iterable(self._slots))
        self._nodes = _ENTRY + _ENTRY.join(self._branches)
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
        # Subtracting this lets one running minimum serve all branches: no value can cross into the next.
        self._slope = self._depth + branch * _FAR
        self._substitution = np.where(is_entry, _FAR // 2, 1)[1:]

    def distance(self, reference: "Graph") -> int:
        return int(deque(self._rows(reference), maxlen=1)[0][-1])

    def closest(self, reference: "Graph") -> tuple[Choices, Choices]:
        """The reference's choices and this answer's, found by walking the table backwards."""
        # No distance exceeds the two sizes together, so the table can be held in small integers.
        small = np.min_scalar_type(len(reference._nodes) + len(self._nodes))
        cost = np.fromiter(self._rows(reference), (small, len(self._nodes)), len(reference._nodes))
        said: list[str] = []
        heard: list[str] = []
        row, column = len(reference._nodes) - 1, len(self._nodes) - 1
        while row or column:
            at_entry, at_own_entry = reference._nodes[row] == _ENTRY, self._nodes[column] == _ENTRY
            if at_entry and row:
                row = reference._step_back(row, cost[:, column], said)
            elif at_own_entry and column:
                column = self._step_back(column, cost[row], heard)
            elif (
                row
                and column
                and cost[row, column] == cost[row - 1, column - 1] + (reference._nodes[row] != self._nodes[column])
            ):
                row, column = row - 1, column - 1
            elif row and cost[row, column] == cost[row - 1, column] + 1:
                row -= 1
            else:
                column -= 1
        return tuple(reversed(said)), tuple(reversed(heard))

    def _step_back(self, entry: int, costs: Row, choices: list[str]) -> int:
        """Moves from an entry to the end of the best branch before it, and notes that choice."""
        slot = self._slot[entry] - 1
        if slot < 0:
            return 0
        ends = self._ends[self._first_branches[slot] : self._first_branches[slot + 1]]
        best = int(costs[ends].argmin())
        choices.append(self._slots[slot][best])
        return int(ends[best])

    def _rows(self, reference: "Graph") -> Iterator[Row]:
        entry = np.append(0, self._shortest)[self._slot] + self._depth
        for choices in reference._slots:
            ends = []
            for choice in choices:
                row = entry
                yield row
                for character in choice:
                    row = self._next_row(row, character)
                    yield row
                ends.append(row)
            entry = np.minimum.reduce(ends) if len(ends) > 1 else row

    def _next_row(self, above: Row, character: str) -> Row:
        row = above + 1
        np.minimum(row[1:], above[:-1] + self._substitution - (self._codes[1:] == ord(character)), out=row[1:])
        # Insertions: first along each branch, then from slot to slot by the shortest branches.
        row = np.minimum.accumulate(row - self._slope) + self._slope
        exits = np.minimum.reduceat(row[self._ends], self._first_branches)
        entries = np.empty_like(exits)
        entries[0] = row[0]
        entries[1:] = (np.minimum.accumulate(exits - self._shortest) + self._shortest)[:-1]
        np.minimum(row, entries[self._slot] + self._depth, out=row)
        return row
