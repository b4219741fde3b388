"""The smallest edit distance between any reading of one text and any reading of another."""

from collections.abc import Iterable
from itertools import islice, product, starmap
from typing import TYPE_CHECKING

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

if TYPE_CHECKING:
    from kolisten.evaluation.scoring.grid import Graph

Choices = tuple[str, ...]

# Up to these sizes, listing the readings and trying every pair is quicker than the table in grid.py.
_MOST_LISTED_CHARACTERS = 200_000
_MOST_PAIRS = 4096
_FEW_PAIRS = 16  # too few to repay pruning, or the setting up of a batch


def distinct(readings: Iterable[str]) -> Choices:
    return tuple(dict.fromkeys(readings))


def joined(*slots: Iterable[str]) -> Choices:
    """Each way to take one choice from every slot, with spaces between them."""
    return distinct([" ".join(filter(None, parts)) for parts in product(*slots)])


class Lattice:
    """All the readings of a text, as a row of slots. A reading takes one choice from each: (삼, 세), (번,)."""

    __slots__ = ("count", "first", "slots")

    def __init__(self, slots: list[Choices]) -> None:
        self.slots = slots
        count, first = 1, ""
        for choices in slots:
            count *= len(choices)
            first += choices[0]
        self.count, self.first = count, first

    def readings(self) -> list[str]:
        return [self.first] if self.count == 1 else [*map("".join, product(*self.slots))]

    def listed(self) -> list[str]:
        """All of the readings, or only the usual one if there are too many."""
        return self.readings() if self.can_be_listed else [self.first]

    def says(self, text: str) -> bool:
        """A quick test that takes each slot's longest choice that fits. It may miss a reading, but invents none."""
        position = 0
        for choices in self.slots:
            longest = -1
            for choice in choices:
                if len(choice) > longest and text.startswith(choice, position):
                    longest = len(choice)
            if longest < 0:
                return False
            position += longest
        return position == len(text)

    @property
    def can_be_listed(self) -> bool:
        return self.count == 1 or self.count * (len(self.first) + len(self.slots)) <= _MOST_LISTED_CHARACTERS


def distance(reference: Lattice, heard: Lattice) -> int:
    if reference.first == heard.first:
        return 0
    pairs = reference.count * heard.count
    if pairs == 1:
        return Levenshtein.distance(reference.first, heard.first)
    if (reference.count == 1 and heard.says(reference.first)) or (heard.count == 1 and reference.says(heard.first)):
        return 0
    if pairs > _FEW_PAIRS:
        reference, heard = _pruned(reference, heard), _pruned(heard, reference)
        if not _can_be_paired(reference, heard):
            return _graph(heard).distance(reference.slots)
        if reference.count * heard.count > _FEW_PAIRS:
            return _closest_listed(reference.readings(), heard.readings())[0]
    return min(starmap(Levenshtein.distance, product(reference.readings(), heard.readings())))


def closest(reference: Lattice, heard: Lattice) -> tuple[Choices, Choices]:
    """The choice in each slot of either side that gives `distance`."""
    pairs = reference.count * heard.count
    if pairs == 1 or reference.first == heard.first:
        return _nth_reading(reference, 0), _nth_reading(heard, 0)
    if pairs > _FEW_PAIRS:
        reference, heard = _pruned(reference, heard), _pruned(heard, reference)
        if not _can_be_paired(reference, heard):
            return _graph(heard).closest(reference.slots)
    _, reference_index, heard_index = _closest_listed(reference.readings(), heard.readings())
    return _nth_reading(reference, reference_index), _nth_reading(heard, heard_index)


def _pruned(lattice: Lattice, other: Lattice) -> Lattice:
    """The lattice without the choices that cannot bring it closer to `other`.

    A choice that shares no character with `other` can match nothing, so the slot's shortest choice is at least as good.
    """
    if lattice.count == 1:
        return lattice
    shared = set("".join(map("".join, other.slots)))
    return Lattice([_useful(choices, shared) if len(choices) > 1 else choices for choices in lattice.slots])


def _useful(choices: Choices, shared: set[str]) -> Choices:
    shortest = min(choices, key=len)
    return tuple([choice for choice in choices if choice is shortest or not shared.isdisjoint(choice)])


def _can_be_paired(reference: Lattice, heard: Lattice) -> bool:
    return reference.count * heard.count <= _MOST_PAIRS and reference.can_be_listed and heard.can_be_listed


def _graph(lattice: Lattice) -> "Graph":
    from kolisten.evaluation.scoring.grid import Graph  # NumPy is slow to import and rarely needed

    return Graph(lattice.slots)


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
