"""Compares an answer with its reference. Each language's scorer says how a text is read; the rest is shared."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from kolisten.evaluation.scoring import leaderboard
from kolisten.evaluation.scoring.language import Language
from kolisten.evaluation.scoring.lattice import distance
from kolisten.evaluation.scoring.result import Score
from kolisten.evaluation.scoring.utterance import Ambiguity, Utterance

NUMERIC_TAG = "숫자+단위"

_DIGIT = re.compile(r"\d")


class Scorer(ABC):
    """`languages.scorer_for` makes every scorer."""

    # What may be joined to the end of a name without making another word of it, such as a Korean particle.
    attached: re.Pattern[str] | None = None

    def __init__(self, language: Language, rules: str) -> None:
        self.language = language
        self.signature = f"{language.code}-{rules}"
        self._sentence = lru_cache(maxsize=2048)(self._prepare)

    def score(self, reference: str, heard: str, variants: Iterable[str] = ()) -> Score:
        """Compares what was `heard` with a `reference` and its other accepted spellings."""
        spellings, written = self._sentence(reference, as_tuple(variants) if variants else ())
        first = matched = spellings[0]
        length = len(first.lattice.first)
        answer = self._read_answer(heard, first, spellings)
        errors = float(distance(first.lattice, answer.lattice))
        if errors and len(spellings) > 1:
            errors, matched, answer = self._closest_spelling(spellings, errors, answer)

        raw = answer.as_written()
        raw_errors = Levenshtein.distance(written[0], raw)
        variant_errors = leaderboard.lowest_errors(written, raw) if raw_errors and written[1:] else float(raw_errors)
        return Score(errors, length, raw_errors, len(written[0]), variant_errors, first, matched, answer, self.language)

    def as_meant(self, heard: str, reference: str, variants: Iterable[str] = ()) -> str:
        """A person's answer without what a wrong keyboard layout did to it. A recogniser's is scored as it stands."""
        retyped = self.language.retyped(heard, reference) if self.language.retyped else heard
        if retyped == heard:
            return heard
        variants = as_tuple(variants)
        return min((heard, retyped), key=lambda text: self.score(reference, text, variants).errors)

    def spoken(self, text: str) -> str:
        """The text for engines that cannot read digits. A language without rules for numbers leaves it as it is."""
        return text

    def spoken_forms(self, name: str) -> list[str]:
        """The ways in which a short name may appear among an alignment's characters."""
        return self._read_reference(name).lattice.listed()

    def ambiguous_numbers(self, text: str) -> list[Ambiguity]:
        """The numbers in a reference for which two different readings are both accepted."""
        return []

    @abstractmethod
    def _read_reference(self, text: str, respells: str = "") -> Utterance:
        """Reads a reference, or a variant. For a variant, `respells` is the first reading of its reference."""

    def _read_answer(self, heard: str, spelling: Utterance, spellings: list[Utterance]) -> Utterance:
        """Reads an answer in order to compare it with one of a sentence's spellings."""
        return self._read_reference(heard)

    def _closest_spelling(
        self, spellings: list[Utterance], errors: float, answer: Utterance
    ) -> tuple[float, Utterance, Utterance]:
        """Tries the variants after the reference, which had `errors`. The earlier spelling wins a tie."""
        best = errors, spellings[0], answer
        first = spellings[0].lattice.first
        length = len(first)
        for spelling in spellings[1:]:
            if spelling.is_foreign != answer.is_foreign:
                answer = self._read_answer(answer.typed, spelling, spellings)
            elif spelling.lattice.count == 1 and spelling.lattice.first == first and best[2] is answer:
                continue  # the usual variant, such as 65살 for 예순다섯 살, has no reading that its reference lacks
            errors = leaderboard.rescale(
                distance(spelling.lattice, answer.lattice), len(spelling.lattice.first), length
            )
            if errors < best[0]:
                best = errors, spelling, answer
        return best

    def _prepare(self, reference: str, variants: tuple[str, ...]) -> tuple[list[Utterance], list[str]]:
        """A sentence's spellings as they are read, and as they are written. All of its answers share them."""
        first = self._read_reference(reference)
        if not variants:
            return [first], [first.as_written()]
        others = (self._read_reference(variant, respells=first.lattice.first) for variant in variants)
        spellings = [first, *(spelling for spelling in others if spelling.lattice.first)]
        return spellings, leaderboard.normalise_spellings(reference, variants)


def is_numeric(text: str, variants: Iterable[str] = (), tags: Iterable[str] = ()) -> bool:
    return NUMERIC_TAG in as_tuple(tags) or any(map(_DIGIT.search, (text, *as_tuple(variants))))


def as_tuple(texts: Iterable[str]) -> tuple[str, ...]:
    """Treats a bare string as one text. Otherwise each of its characters would become an accepted spelling."""
    return (texts,) if isinstance(texts, str) else tuple(texts)
