"""The smallest edit distance between any reading of one text and any reading of another."""

from itertools import islice, product, starmap
from math import prod
from typing import TYPE_CHECKING

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

if TYPE_CHECKING:
    from evaluation.scoring.grid import Graph

Choices = tuple[str, ...]

# Up to here, listing the readings and trying every pair is quicker than the polynomial search.
_ALWAYS_LISTED = 16
_MOST_LISTED_CHARACTERS = 10_000
_MOST_PAIRS = 4096
_FEW_PAIRS = 12  # too few to repay the setting up of a batch


class Lattice:
    """A row of slots. A reading takes one choice from each."""

    __slots__ = ("_graph", "first", "readings", "slots")

    def __init__(self, slots: list[Choices]) -> None:
        self.slots = slots
        self._graph: Graph | None = None
        count = prod(map(len, slots))
        if count <= _ALWAYS_LISTED or count * sum(len(choices[0]) + 1 for choices in slots) <= _MOST_LISTED_CHARACTERS:
            self.readings = [*map("".join, product(*slots))]
            self.first = self.readings[0]
        else:
            self.readings = []  # too many to list
            self.first = "".join(choices[0] for choices in slots)

    @property
    def graph(self) -> "Graph":
        from evaluation.scoring.grid import Graph  # NumPy is slow to import and rarely needed

        if self._graph is None:
            self._graph = Graph(self.slots)
        return self._graph


def distance(reference: Lattice, heard: Lattice) -> int:
    pairs = len(reference.readings) * len(heard.readings)
    if pairs == 1:
        return Levenshtein.distance(reference.first, heard.first)
    if reference.first == heard.first:
        return 0
    if 0 < pairs <= _FEW_PAIRS:
        return min(starmap(Levenshtein.distance, product(reference.readings, heard.readings)))
    if 0 < pairs <= _MOST_PAIRS:
        return _closest_listed(reference.readings, heard.readings)[0]
    return heard.graph.distance(reference.slots)


def closest(reference: Lattice, heard: Lattice) -> tuple[Choices, Choices]:
    """The choice in each slot of either side that gives `distance`."""
    pairs = len(reference.readings) * len(heard.readings)
    if pairs == 1 or reference.first == heard.first:
        return _nth_reading(reference, 0), _nth_reading(heard, 0)
    if 0 < pairs <= _MOST_PAIRS:
        _, reference_index, heard_index = _closest_listed(reference.readings, heard.readings)
        return _nth_reading(reference, reference_index), _nth_reading(heard, heard_index)
    return heard.graph.closest(reference.slots)


def _closest_listed(references: list[str], answers: list[str]) -> tuple[int, int, int]:
    """The distance, and the indexes of the two readings."""
    if len(references) > len(answers):
        errors, answer, reference = _closest_listed(answers, references)
        return errors, reference, answer
    found = []
    for index, reference_reading in enumerate(references):
        _, errors, other = process.extractOne(reference_reading, answers, scorer=Levenshtein.distance)
        found.append((int(errors), index, other))
        if not errors:
            break
    return min(found)


def _nth_reading(lattice: Lattice, index: int) -> Choices:
    return next(islice(product(*lattice.slots), index, None))
