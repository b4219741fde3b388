"""What the reading rules are given, and what they give back."""

from dataclasses import dataclass, field
from typing import NamedTuple

from evaluation.scoring.korean.numerals import Choices
from evaluation.scoring.korean.tables import Tables


class Piece(NamedTuple):
    """A part of a folded text that is not said as it is written."""

    start: int
    end: int
    readings: Choices


class Ambiguity(NamedTuple):
    """A number in a reference whose meaning, and so its reading, its context does not settle."""

    text: str
    readings: Choices


@dataclass(slots=True)
class Context:
    text: str  # folded
    tables: Tables
    is_answer: bool = False
    # For a variant: the reference that it respells, whose Hangul can settle what a number means.
    respells: str = ""
    # For an answer: the reference and its variants, and the units' shared short forms that they spell out.
    spellings: str = ""
    short_forms: frozenset[str] = frozenset()
    ambiguities: list[Ambiguity] = field(default_factory=list)
