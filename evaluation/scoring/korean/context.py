"""What a reading rule may know about the text that it reads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kolisten.evaluation.scoring.korean.cardinals import RANGE_WORDS
from kolisten.evaluation.scoring.korean.tables import Tables
from kolisten.evaluation.scoring.lattice import Choices
from kolisten.evaluation.scoring.utterance import Ambiguity, Utterance

_HAS_RANGE = re.compile("|".join(("[~-]|[0-9],", *RANGE_WORDS)))


@dataclass(slots=True)
class Context:
    text: str  # folded
    tables: Tables
    # For a variant: the reference that it respells, whose Hangul can settle what a number means.
    respells: str = ""
    # For an answer: the reference and its variants.
    answers: Sequence[Utterance] = ()
    # Where the numbers that have two readings are noted, if anyone has asked for them.
    ambiguities: list[Ambiguity] | None = None

    @property
    def is_answer(self) -> bool:
        return bool(self.answers)

    @property
    def spellings(self) -> str:
        return "\n".join([spelling.folded for spelling in self.answers])

    @property
    def reads_ranges_in_full(self) -> bool:
        """An answer full of ranges has very many readings, so it gets the rarer ones only where they could match."""
        return not self.answers or bool(_HAS_RANGE.search(self.spellings))

    def doubt(self, written: str, readings: Choices, counter: str = "") -> None:
        """Notes that the sentence does not show which of two readings a number has."""
        if self.ambiguities is None:
            return
        remedy = "To accept only one, write the number in Hangul."
        if counter:
            sino, native = (f"`readings={ {'counters': {counter: kind}} }`" for kind in ("sino", "native"))
            remedy += f" To settle every {counter} of a study, configure it with {sino} (일, 이) or {native} (한, 두)."
        self.ambiguities.append(Ambiguity(written, readings, remedy))
