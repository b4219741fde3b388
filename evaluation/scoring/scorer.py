"""Scores what was said, not how it was spelled."""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from rapidfuzz.distance import Levenshtein

from evaluation.scoring import leaderboard
from evaluation.scoring.folding import fold
from evaluation.scoring.korean import latin
from evaluation.scoring.korean.pieces import Ambiguity, Context
from evaluation.scoring.korean.reader import Reader, Utterance, foreign_utterance, plain_utterance
from evaluation.scoring.korean.tables import Tables
from evaluation.scoring.lattice import distance
from evaluation.scoring.result import Score

if TYPE_CHECKING:
    from evaluation.scoring.marks import Readings

# Raise it whenever a rule or a built-in table changes any score.
RULES_VERSION = 1
NUMERIC_TAG = "숫자+단위"

_DIGIT = re.compile(r"\d")


class _Sentence(NamedTuple):
    """All that can be worked out before the answer is known."""

    written: list[str]  # the spellings under the leaderboard's normalisation
    spoken: list[Utterance]
    spellings: str  # all of them, folded
    short_forms: frozenset[str]


class Scorer:
    def __init__(self, readings: "Readings | None" = None) -> None:
        self._tables = Tables(readings)
        self._reader = Reader(self._tables)
        self._sentence = lru_cache(maxsize=2048)(self._prepare)
        self.signature = f"ko-spoken:{RULES_VERSION}|tables:{_fingerprint(readings)}"

    def score(self, reference: str, heard: str, variants: Iterable[str] = ()) -> Score:
        """Compares what was `heard` with a `reference` and its other accepted spellings."""
        sentence = self._sentence(reference, as_tuple(variants))
        plain = plain_utterance(heard)
        errors, matched, answer = self._closest_spelling(sentence, heard, plain)

        first, written = sentence.spoken[0], sentence.written
        raw = plain.lattice.first if plain else leaderboard.normalise(heard)
        raw_errors = Levenshtein.distance(written[0], raw)
        variant_errors = leaderboard.lowest_errors(written, raw) if raw_errors and written[1:] else float(raw_errors)
        length, raw_length = len(first.lattice.first), len(written[0])
        return Score(errors, length, raw_errors, raw_length, variant_errors, first, matched, answer)

    def spoken(self, text: str) -> str:
        """The text's first spoken form, with its spaces and punctuation, for engines that cannot read digits."""
        utterance = self._read_reference(text)
        parts: list[str] = []
        position = 0
        for start, end, readings in utterance.pieces:
            parts += utterance.folded[position:start], readings[0]
            position = end
        return "".join(parts) + utterance.folded[position:]

    def spoken_forms(self, name: str) -> list[str]:
        """The ways in which a short name may appear among an alignment's syllables, in Korean or foreign text."""
        lattice = self._reader.read(name, Context(fold(name), self._tables)).lattice
        return [*(lattice.readings or [lattice.first]), leaderboard.normalise(fold(name))]

    def ambiguous_numbers(self, text: str) -> list[Ambiguity]:
        """The numbers in a reference that have two meanings. It accepts either until they are written in Hangul."""
        context = Context(fold(text), self._tables)
        if not latin.is_foreign(context.text, self._tables):
            self._reader.read(text, context)
        return context.ambiguities

    def _closest_spelling(
        self, sentence: _Sentence, heard: str, korean: Utterance | None
    ) -> tuple[float, Utterance, Utterance]:
        """The fewest errors, the spelling that has them, and the answer as it was read. The earlier one wins a tie."""
        length = len(sentence.spoken[0].lattice.first)
        found = []
        for spelling in sentence.spoken:
            if spelling.is_foreign:
                answer = foreign_utterance(heard, fold(heard))
            else:
                answer = korean = korean or self._read_answer(heard, sentence)
            edits = distance(spelling.lattice, answer.lattice)
            if not edits:
                return 0.0, spelling, answer
            found.append((leaderboard.rescale(edits, len(spelling.lattice.first), length), spelling, answer))
        return min(found, key=itemgetter(0))

    def _prepare(self, reference: str, variants: tuple[str, ...]) -> _Sentence:
        spoken = [self._read_reference(reference)]
        for variant in variants:
            if (spelling := self._read_reference(variant, respells=spoken[0].lattice.first)).lattice.first:
                spoken.append(spelling)
        spellings = "\n".join([spelling.folded for spelling in spoken])
        written = leaderboard.normalise_spellings(reference, variants)
        return _Sentence(written, spoken, spellings, latin.short_forms_in(spellings))

    def _read_reference(self, text: str, respells: str = "") -> Utterance:
        if plain := plain_utterance(text):
            return plain
        folded = fold(text)
        if latin.is_foreign(folded, self._tables):
            return foreign_utterance(text, folded)
        return self._reader.read(text, Context(folded, self._tables, respells=respells))

    def _read_answer(self, text: str, sentence: _Sentence) -> Utterance:
        context = Context(
            fold(text), self._tables, is_answer=True, spellings=sentence.spellings, short_forms=sentence.short_forms
        )
        return self._reader.read(text, context)


@cache
def default_scorer() -> Scorer:
    return Scorer()


def score(reference: str, heard: str, variants: Iterable[str] = ()) -> Score:
    """Compares what was `heard` with a `reference` and its other accepted spellings.

    >>> score("삼십 분 기다리세요", "30분 기다리세요").cer
    0.0
    """
    return default_scorer().score(reference, heard, variants)


def is_numeric(text: str, variants: Iterable[str] = (), tags: Iterable[str] = ()) -> bool:
    return NUMERIC_TAG in as_tuple(tags) or any(map(_DIGIT.search, (text, *as_tuple(variants))))


def as_tuple(texts: Iterable[str]) -> tuple[str, ...]:
    """A bare string is one text. Taken apart, each of its characters would be an accepted spelling."""
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _fingerprint(readings: "Readings | None") -> str:
    tables = readings.model_dump(exclude_defaults=True) if readings else {}
    if not tables:
        return "default"
    return hashlib.sha256(json.dumps(tables, sort_keys=True).encode()).hexdigest()[:8]
