"""What a reading rule may know about the text that it reads."""

from dataclasses import dataclass, field

from evaluation.scoring.korean.tables import Tables
from evaluation.scoring.utterance import Ambiguity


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
