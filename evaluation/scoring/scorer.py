"""Compares an answer with its reference. Each language's scorer says how a text is read; the rest is shared."""

import re
from abc import ABCMeta, abstractmethod
from collections.abc import Iterable
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from evaluation.scoring import leaderboard
from evaluation.scoring.language import Language
from evaluation.scoring.lattice import distance
from evaluation.scoring.result import Score
from evaluation.scoring.utterance import Ambiguity, Utterance

NUMERIC_TAG = "숫자+단위"

_DIGIT = re.compile(r"\d")


class Sentence(NamedTuple):
    """A reference and its variants, prepared once for all of their answers."""

    written: list[str]  # under the leaderboard's normalisation
    spoken: list[Utterance]


class _MadeByFactory(ABCMeta):
    """Lets `Scorer(readings)` work until its callers have moved to `scorer_for`."""

    def __call__(cls, *arguments: Any) -> Any:
        if cls is not Scorer:
            return super().__call__(*arguments)
        from evaluation.scoring.languages import scorer_for

        return scorer_for(arguments[0].as_stored() if arguments and arguments[0] else "")


class Scorer(metaclass=_MadeByFactory):
    """`languages.scorer_for` makes every scorer."""

    # What may be joined to the end of a name without making another word of it, such as a Korean particle.
    attached: re.Pattern[str] | None = None

    def __init__(self, language: Language, rules: str) -> None:
        self.language = language
        self.signature = f"{language.code}-{rules}"
        self._sentence = lru_cache(maxsize=2048)(self._prepare)

    def score(self, reference: str, heard: str, variants: Iterable[str] = ()) -> Score:
        """Compares what was `heard` with a `reference` and its other accepted spellings."""
        sentence = self._sentence(reference, as_tuple(variants))
        errors, matched, answer = self._closest_spelling(sentence, heard)

        first, written = sentence.spoken[0], sentence.written
        raw = leaderboard.normalise(heard)
        raw_errors = Levenshtein.distance(written[0], raw)
        variant_errors = leaderboard.lowest_errors(written, raw) if raw_errors and written[1:] else float(raw_errors)
        length, raw_length = len(first.lattice.first), len(written[0])
        return Score(errors, length, raw_errors, raw_length, variant_errors, first, matched, answer, self.language)

    def spoken(self, text: str) -> str:
        """The text for engines that cannot read digits. A language without rules for numbers leaves it as it is."""
        return text

    def spoken_forms(self, name: str) -> list[str]:
        """The ways in which a short name may appear among an alignment's characters."""
        return [self._read_reference(name).lattice.first]

    def ambiguous_numbers(self, text: str) -> list[Ambiguity]:
        """The numbers in a reference for which two different readings are both accepted."""
        return []

    @abstractmethod
    def _read_reference(self, text: str, respells: str = "") -> Utterance:
        """Reads a reference, or a variant. For a variant, `respells` is the first reading of its reference."""

    def _read_answer(self, heard: str, spelling: Utterance, sentence: Sentence) -> Utterance:
        """Reads an answer in order to compare it with one spelling of a sentence."""
        return self._read_reference(heard)

    def _closest_spelling(self, sentence: Sentence, heard: str) -> tuple[float, Utterance, Utterance]:
        """The fewest errors, the spelling that has them, and the answer as it was read. The earlier one wins a tie."""
        length = len(sentence.spoken[0].lattice.first)
        found = []
        answer = None
        for spelling in sentence.spoken:
            if type(answer) is not type(spelling) or answer is None:
                answer = self._read_answer(heard, spelling, sentence)
            edits = distance(spelling.lattice, answer.lattice)
            if not edits:
                return 0.0, spelling, answer
            found.append((leaderboard.rescale(edits, len(spelling.lattice.first), length), spelling, answer))
        return min(found, key=itemgetter(0))

    def _prepare(self, reference: str, variants: tuple[str, ...]) -> Sentence:
        spoken = [self._read_reference(reference)]
        for variant in variants:
            if (spelling := self._read_reference(variant, respells=spoken[0].lattice.first)).lattice.first:
                spoken.append(spelling)
        return Sentence(leaderboard.normalise_spellings(reference, variants), spoken)


def default_scorer() -> Scorer:
    from evaluation.scoring.languages import scorer_for

    return scorer_for()


def score(reference: str, heard: str, variants: Iterable[str] = ()) -> Score:
    return default_scorer().score(reference, heard, variants)


def is_numeric(text: str, variants: Iterable[str] = (), tags: Iterable[str] = ()) -> bool:
    return NUMERIC_TAG in as_tuple(tags) or any(map(_DIGIT.search, (text, *as_tuple(variants))))


def as_tuple(texts: Iterable[str]) -> tuple[str, ...]:
    """Treats a bare string as one text. Otherwise each of its characters would become an accepted spelling."""
    return (texts,) if isinstance(texts, str) else tuple(texts)
