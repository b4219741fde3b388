"""The result of scoring one answer."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import nan
from typing import Any, TypeVar, cast

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from kolisten.evaluation.scoring.alignment import AlignmentStep, Marks, Operation, align, align_words, differences
from kolisten.evaluation.scoring.language import Language
from kolisten.evaluation.scoring.lattice import Choices, closest
from kolisten.evaluation.scoring.leaderboard import rate, rescale
from kolisten.evaluation.scoring.utterance import Utterance
from kolisten.evaluation.scoring.words import closest_words, count_words, words_of

_Count = TypeVar("_Count")


def capped(errors: _Count, length: Any) -> _Count:
    """No answer adds more errors to a system's rate than its sentence is long, so a held key is one wrong answer.

    It takes numbers, arrays or columns. The spelling effect compares counts that are not capped.
    """
    import numpy as np  # slow to import, and scoring one answer does not need it

    return cast("_Count", np.minimum(cast("Any", errors), length))


@dataclass(frozen=True)
class Score:
    """Error counts and rates. Lengths come from the reference alone, so counts can be summed over a corpus.

    Only the five counts below are worked out at once. Everything else is worked out when it is asked for.
    """

    errors: float  # in what the texts say; a fraction if a variant of another length matched
    length: int
    raw_errors: int  # in the texts as written, without variants
    raw_length: int
    variant_errors: float  # in the texts as written, with variants; over raw_length
    _reference: Utterance = field(repr=False, compare=False)
    _matched: Utterance = field(repr=False, compare=False)
    _answer: Utterance = field(repr=False, compare=False)
    language: Language = field(repr=False, compare=False)

    @property
    def cer(self) -> float:
        return rate(self.errors, self.length)

    @property
    def cer_raw(self) -> float:
        return rate(self.raw_errors, self.raw_length)

    @property
    def cer_variants(self) -> float:
        return rate(self.variant_errors, self.raw_length)

    @property
    def crr(self) -> float:
        """The character recognition rate: 1 − cer, and never below 0."""
        return max(0.0, 1 - self.cer)

    @property
    def matched(self) -> str:
        """The reference or variant, as typed, that the answer is closest to."""
        return self._matched.typed

    @property
    def heard(self) -> str:
        return self._answer.typed

    @property
    def alignment(self) -> tuple[AlignmentStep, ...]:
        """A step for each scored character. It is not cached, because a report may hold very many scores."""
        said, heard = self._choices
        return align(self._matched, said, self._answer, heard)

    @property
    def word_alignment(self) -> list[tuple[Operation, str, str]]:
        """For each word: what happened to it, the reference's word and the answer's. A missing word is empty."""
        return align_words(*self._words)

    @property
    def spoken(self) -> tuple[str, str]:
        """The two forms that `alignment` lines up: the matched spelling's, then the answer's."""
        said, heard = map("".join, self._choices)
        return said, heard

    @property
    def reference_marks(self) -> Marks:
        return self.marks[0]

    @property
    def heard_marks(self) -> Marks:
        return self.marks[1]

    @property
    def substitutions(self) -> int:
        return self._edits["replace"]

    @property
    def deletions(self) -> int:
        return self._edits["delete"]

    @property
    def insertions(self) -> int:
        return self._edits["insert"]

    @property
    def wer(self) -> float:
        """NaN in a language that is written without spaces."""
        return rate(self.word_errors, self.word_length)

    @cached_property
    def word_length(self) -> int:
        return count_words(self._reference) if self.language.has_words else 0

    @cached_property
    def word_errors(self) -> float:
        if not self.language.has_words:
            return nan
        errors = Levenshtein.distance(*self._words)
        if self._matched is self._reference:
            return float(errors)
        return rescale(errors, count_words(self._matched), self.word_length)

    @property
    def sound_error_rate(self) -> float:
        """NaN in a language for which kolisten has no sound rules."""
        return rate(self.sound_errors, self.sound_length)

    @property
    def sound_length(self) -> int:
        sounds = self.language.sounds
        return _sound_length(sounds, self._reference.lattice.first) if sounds else 0

    @cached_property
    def sound_errors(self) -> float:
        if not (sounds := self.language.sounds):
            return nan
        if not self.errors:
            return 0.0
        errors = Levenshtein.distance(*map(sounds, _differing_parts(*self.spoken)))
        return rescale(errors, _sound_length(sounds, self._matched.lattice.first), self.sound_length)

    @cached_property
    def _choices(self) -> tuple[Choices, Choices]:
        return closest(self._matched.lattice, self._answer.lattice)

    @property
    def _words(self) -> tuple[list[str], list[str]]:
        if self._matched.spaced:
            return closest_words(self._matched, self._answer)
        if not self._matched.pieces and not self._answer.pieces:
            return self._matched.words(), self._answer.words()
        said, heard = self._choices
        return words_of(self._matched, said, self._answer, heard)

    @property
    def marks(self) -> tuple[Marks, Marks]:
        said, heard = self._choices
        return differences(self._matched, said, self._answer, heard)

    @property
    def _edits(self) -> Counter[str]:
        return Counter(edit.tag for edit in Levenshtein.editops(*self.spoken))


@lru_cache(maxsize=2048)  # all answers to a sentence share it
def _sound_length(sounds: Callable[[str], str], reference: str) -> int:
    return len(sounds(reference))


def _differing_parts(said: str, heard: str) -> tuple[str, str]:
    """The texts without their common ends. One more character stays on each side, as neighbours change its sound."""
    start = max(Prefix.similarity(said, heard) - 1, 0)
    said, heard = said[start:], heard[start:]
    end = min(Postfix.similarity(said, heard), len(said) - 1, len(heard) - 1) - 1
    return (said[:-end], heard[:-end]) if end > 0 else (said, heard)
