"""What a reading rule may know about the text that it reads."""

from dataclasses import dataclass, field

from evaluation.scoring.korean.tables import Tables
from evaluation.scoring.lattice import Choices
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

    def doubt(self, written: str, readings: Choices, counter: str = "") -> None:
        """Notes that the sentence does not show which of two readings a number has."""
        remedy = "To accept only one, write the number in Hangul."
        if counter:
            option = f"--counter {counter}=sino (일, 이) or {counter}=native (한, 두)"
            remedy += f" To settle every {counter} of a study, run `kolisten configure` with {option}."
        self.ambiguities.append(Ambiguity(written, readings, remedy))
