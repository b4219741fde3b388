"""A sentence's words as a reader sees them, the word that each is a form of, and what was heard in its place."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from kolisten.evaluation.scoring.folding import Span, fold
from kolisten.evaluation.scoring.korean.particles import Stems
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_for
from kolisten.evaluation.scoring.result import Score

_BUDOUX_MODELS = {
    "ja": "japanese",
    "zh": "simplified_chinese",
    "cmn": "simplified_chinese",
    "yue": "traditional_chinese",
    "th": "thai",
}
_OUTER_PUNCTUATION = regex.compile(r"^[\p{P}\s--[#%&@]]+|[\p{P}\s--[#%&@]]+$", regex.VERSION1)
_NUMBER_OR_GRAPHEME = regex.compile(r"[\d\p{Latin}]+(?:[.,:]\d+)*|\X")


class SentenceWord(NamedTuple):
    text: str  # sentence[start:end], with its punctuation
    start: int
    end: int


class HeardWord(NamedTuple):
    word: str
    heard: str  # what was typed in its place; empty if it was left out
    wrong: bool


def split_words(sentence: str, language: str = DEFAULT_LANGUAGE) -> tuple[SentenceWord, ...]:
    """The parts that a proofreader can mark. A script without spaces is cut into phrases, or else into letters.

    >>> [word.text for word in split_words("Wait - it's 5 p.m.", "en")]
    ['Wait -', "it's", '5', 'p.m.']
    """
    spans: list[Span] = []
    for start, end in _parts(sentence, language):
        if spans and not (_bare(sentence[start:end]) and _bare(sentence[slice(*spans[-1])])):
            start = spans.pop()[0]  # punctuation is not said, so it cannot be said wrongly
        spans.append((start, end))
    return tuple(SentenceWord(sentence[start:end], start, end) for start, end in spans)


def _parts(sentence: str, language: str) -> Iterator[Span]:
    known = language_for(language)
    for run in re.finditer(r"\S+", sentence):
        parts = [run[0]] if known.has_words else _splitter(known.code)(run[0])
        ends = list(accumulate(map(len, parts), initial=run.start()))
        yield from pairwise(ends)


@cache
def _splitter(code: str) -> Callable[[str], list[str]]:
    import budoux

    if code not in _BUDOUX_MODELS:
        return lambda text: list(_NUMBER_OR_GRAPHEME.findall(text))
    parser: budoux.Parser = getattr(budoux, f"load_default_{_BUDOUX_MODELS[code]}_parser")()
    return parser.parse


def _bare(word: str) -> str:
    return str(_OUTER_PUNCTUATION.sub("", fold(word).lower().replace("’", "'")))


class Vocabulary:
    """Pools the forms of a word. Korean needs all of a study's sentences, to tell 고양이 from 보험 with 이."""

    def __init__(self, sentences: Iterable[str], language: str = DEFAULT_LANGUAGE) -> None:
        is_korean = language_for(language).code == "ko"
        self._stems = Stems(_bare(word) for text in sentences for word in text.split()) if is_korean else None

    def headword(self, word: str) -> str:
        """The word in lower case, without the punctuation around it and, in Korean, without its particles."""
        return self._stems.of(_bare(word)) if self._stems else _bare(word)


def heard_words(score: Score) -> list[HeardWord]:
    """What became of each word of the spelling that an answer matched. A word that was added belongs to none."""
    words = split_words(score.matched, score.language.code)
    if not score.errors:
        return [HeardWord(word.text, word.text, wrong=False) for word in words]
    owners = {at: place for place, word in enumerate(words) for at in range(word.start, word.end)}
    steps = score.alignment
    typed: list[set[int]] = [set() for _ in words]
    wrong: set[int] = set()
    for step in steps:
        for place in {owners[at] for at in range(*step.reference_span) if at in owners}:
            typed[place].update(range(*step.heard_span))
            if step.op != "equal":
                wrong.add(place)
    # Letters that were added inside a typed word, or at either end of it, make it another word.
    for step in (step for step in steps if step.op == "insert"):
        if (host := _joined_to(step.heard_span, score.heard, typed, score.language.has_words)) is not None:
            typed[host].update(range(*step.heard_span))
            wrong.add(host)
    return [
        HeardWord(word.text, score.heard[min(own) : max(own) + 1] if own else "", place in wrong)
        for place, (word, own) in enumerate(zip(words, typed, strict=True))
    ]


def _joined_to(added: Span, heard: str, typed: list[set[int]], spaced: bool) -> int | None:
    start, end = added
    while spaced and start and heard[start - 1].isalnum():
        start -= 1
    while spaced and end < len(heard) and heard[end].isalnum():
        end += 1
    if not spaced:
        return next((place for place, own in enumerate(typed) if own and min(own) < start < max(own)), None)
    around = set(range(start, end))
    near = [(min(abs(at - added[0]) for at in own), place) for place, own in enumerate(typed) if own & around]
    return min(near)[1] if near else None
