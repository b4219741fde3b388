"""Decides which meaning a counter has from the words near it. The words themselves are in senses.py."""

import re
from dataclasses import dataclass
from functools import cached_property

from kolisten.evaluation.scoring.korean.counters import BOTH, NATIVE, SINO, Systems

_REACH = 16  # characters before the number
_SENTENCE_REACH = 60  # characters on either side of the number
_UP_TO_NUMBER = r"[은는이가]? ?(?:(?:최대|최소|약|총|딱|모두) ?)?(?:\d+\S? ?(?:[~,-]|에서) ?)?$"
_FROM_COUNTER = "(?: ?정도| ?이상|가량|쯤|만|을|를|으로)? ?"


class Cues:
    """Words that may come directly before the number, directly after the counter, or anywhere in the sentence."""

    def __init__(self, before: str = "", after: str = "", anywhere: str = "") -> None:
        self._words = before, after, anywhere

    @cached_property
    def _patterns(self) -> list[re.Pattern[str] | None]:
        """Compiled on first use, because compiling all of the cues would slow every start."""
        forms = "(?:{})" + _UP_TO_NUMBER, _FROM_COUNTER + "(?:{})", "{}"
        return [
            re.compile(form.replace("{}", "|".join(words.split()))) if words else None
            for form, words in zip(forms, self._words, strict=True)
        ]

    def found(self, text: str, start: int, end: int) -> bool:
        before, after, anywhere = self._patterns
        return bool(
            (after and after.match(text, end))
            or (before and before.search(text, max(0, start - _REACH), start))
            or (anywhere and anywhere.search(text, max(0, start - _SENTENCE_REACH), end + _SENTENCE_REACH))
        )


_NO_CUES = Cues()


@dataclass(frozen=True, slots=True)
class Senses:
    """How to read one counter. Where two systems remain, both are accepted and `kolisten check` warns."""

    otherwise: Systems  # without any cue
    sino: Cues = _NO_CUES
    native: Cues = _NO_CUES
    doubt: Cues = _NO_CUES  # words that fit either meaning, even beside a cue for Sino-Korean
    hint: Cues = _NO_CUES  # words that fit either meaning, and count only where there is no other cue

    def resolve(self, text: str, start: int, end: int) -> Systems:
        """The systems that fit the number at `start`, whose counter stops at `end`."""
        if self.native.found(text, start, end):
            return BOTH if self.sino.found(text, start, end) else NATIVE
        if self.doubt.found(text, start, end):
            return BOTH
        if self.sino.found(text, start, end):
            return SINO
        return BOTH if self.hint.found(text, start, end) else self.otherwise
