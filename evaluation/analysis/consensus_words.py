"""The whole words that listeners typed in place of the words that most of them misheard."""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass

from kolisten.evaluation.analysis.consensus import Consensus, TypedAnswer

Span = tuple[int, int]

_WORD = re.compile(r"\S+")
_PUNCTUATION = ".,!?…;:\"'“”‘’"


@dataclass(frozen=True, slots=True)
class Mishearing:
    """Words of the reference, and what some listeners typed for them. Either side may be empty."""

    expected: str
    heard: str
    missed: int  # how many listeners typed exactly this


@dataclass(slots=True)
class _Stretch:
    """The fewest whole words of the reference and of one answer that line up with each other."""

    expected: set[int]
    heard: set[int]
    steps: list[int]


def misheard_words(agreed: Consensus) -> list[Mishearing]:
    """In the sentence's order, and for each word the commonest answer first. A lone listener's typo is left out."""
    counts: Counter[tuple[str, str]] = Counter()
    places: dict[str, int] = {}
    for answer in agreed.answers:
        for place, expected, heard in _shared_changes(agreed, answer):
            counts[expected, heard] += answer.listeners
            places.setdefault(expected, place)
    changes = [Mishearing(*words, count) for words, count in counts.items()]
    return sorted(changes, key=lambda change: (places[change.expected], -change.missed, change.heard))


def _shared_changes(agreed: Consensus, answer: TypedAnswer) -> list[tuple[int, str, str]]:
    shared = set(filter(agreed.departs_at, agreed.mishearings(answer.score)))
    if not shared:
        return []
    steps, reference = answer.score.alignment, answer.score.matched
    slot_of_step = _slots_of_steps(answer, agreed.spoken)
    expected_words, heard_words = _words(reference), _words(answer.heard)
    stretches: list[_Stretch] = []
    for number, step in enumerate(steps):
        expected, heard = _touched(expected_words, step.reference_span), _touched(heard_words, step.heard_span)
        if not stretches or not _continues(stretches[-1], expected, heard):
            stretches.append(_Stretch(set(), set(), []))
        stretches[-1].expected |= expected
        stretches[-1].heard |= heard
        if step.op != "equal":
            stretches[-1].steps.append(number)
    found = {
        (_text(reference, expected_words, stretch.expected), _text(answer.heard, heard_words, stretch.heard)): place
        for place, stretch in ((stretch.steps[0], stretch) for stretch in stretches if stretch.steps)
        if any(slot_of_step[number] & shared for number in stretch.steps)
    }
    return [(place, *words) for words, place in found.items()]


def _continues(stretch: _Stretch, expected: set[int], heard: set[int]) -> bool:
    """A step belongs to the stretch before it if they share a word, or if both are left out of the answer."""
    return bool(stretch.expected & expected or stretch.heard & heard or not (stretch.heard or heard))


def _slots_of_steps(answer: TypedAnswer, spoken: str) -> list[set[int]]:
    """The consensus's slots that each step may stand at. That is a range if the answer followed another reading."""
    slack = 2 * abs(len(answer.score.spoken[0]) - len(spoken))
    slots, syllables = [], 0
    for step in answer.score.alignment:
        slot = 2 * syllables + bool(step.reference)
        slots.append(set(range(slot - slack, slot + slack + 1)))
        syllables += bool(step.reference)
    return slots


def _words(text: str) -> list[Span]:
    return [word.span() for word in _WORD.finditer(text)]


def _touched(words: list[Span], span: Span) -> set[int]:
    start, end = span
    first = bisect_right(words, start, key=lambda word: word[1])
    return {number for number in range(first, len(words)) if start < end and words[number][0] < end}


def _text(text: str, words: list[Span], numbers: set[int]) -> str:
    return text[words[min(numbers)][0] : words[max(numbers)][1]].strip(_PUNCTUATION) if numbers else ""
