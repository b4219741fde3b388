"""Finds the numbers in a reference, and what a transcript has in their place.

Numbers are found without looking at any transcript. Otherwise a number would be noticed more often when a recogniser
writes it in digits, which would bias the spelling switch.
"""

import re
from collections.abc import Iterator, Sequence

from kolisten.evaluation.scoring.alignment import AlignmentStep
from kolisten.evaluation.scoring.folding import Span
from kolisten.evaluation.scoring.korean import counters
from kolisten.evaluation.scoring.korean.senses import SENSES
from kolisten.evaluation.scoring.scorer import Scorer

_IN_DIGITS = re.compile(r"\d(?:\d|[.,:/~-](?=\d)|[천백십만억]+ ?(?=\d))*[천백십만억]*")

_DIGIT = "[일이삼사오육칠팔구]"
_SINO = rf"(?:{_DIGIT}?[십백천][만억]?|{_DIGIT}?[만억])(?: ?{_DIGIT}?[십백천만억])*{_DIGIT}?|{_DIGIT}"
_ONES = "한|두|세|네|다섯|여섯|일곱|여덟|아홉"
_NATIVE = rf"(?:열|스물|서른|마흔|쉰|예순|일흔|여든|아흔)(?:{_ONES})?|스무|{_ONES}"
_COUNTER = "|".join(sorted({*counters.COUNTERS, *SENSES} - {*counters.SCALES}, key=lambda word: (-len(word), word)))
# A single syllable counts only before a space, which rules out 사원 and 세대.
# 이 never counts, because 이 분 also means "this person".
_IN_HANGUL = re.compile(
    rf"(?<![가-힣\d])(?!이 (?!점 ))(?:(?:{_SINO})(?: 점 {_DIGIT}+)?|{_NATIVE})"
    rf"(?=(?: |(?<=[가-힣]{{2}}))(?:{_COUNTER})(?:{counters.SUFFIXES}|{counters.PARTICLES}|(?![가-힣])))"
)
_NUMERAL_SYLLABLE = re.compile("[일이삼사오육칠팔구십백천만억열]")
_ENGLISH = (
    "(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|billion)\b"
)
# "One" by itself does not count, since it is also a pronoun.
_IN_ENGLISH = re.compile(
    rf"\b(?!one\b(?![ -]{_ENGLISH})){_ENGLISH}(?:(?:[ -]| point |(?<=[dn]) and ){_ENGLISH})*", re.IGNORECASE
)
# By language: what its numbers in letters are called in probe.json, and how to find them.
IN_LETTERS = {"ko": ("hangul", _IN_HANGUL), "en": ("words", _IN_ENGLISH)}


def find_numbers(reference: str, variants: Sequence[str], scorer: Scorer) -> list[Span]:
    """Those in digits, those that a variant writes in digits, and those in letters where the language has a pattern."""
    _, in_letters = IN_LETTERS.get(scorer.language.code, ("", _IN_DIGITS))
    candidates = [
        *(found.span() for found in _IN_DIGITS.finditer(reference)),
        *(span for variant in variants for span in _respelled_in_digits(reference, variant, scorer)),
        *(found.span() for found in in_letters.finditer(reference)),
    ]
    numbers: list[Span] = []
    for span in candidates:
        if not any(overlap(span, known) for known in numbers):
            numbers.append(span)
    return sorted(numbers)


def heard_at(number: Span, steps: Sequence[AlignmentStep]) -> Span | None:
    """Where the answer says this number of the reference; None if it says anything else there."""
    places = [place for place, step in enumerate(steps) if step.reference and overlap(step.reference_span, number)]
    if not places:
        return None
    first, last = places[0], places[-1]
    if any(step.op != "equal" for step in steps[first : last + 1]):
        return None
    heard = steps[first].heard_span[0], steps[last].heard_span[1]
    # 25 contains 5, but it is another number.
    for step in (*steps[max(first - 1, 0) : first], *steps[last + 1 : last + 2]):
        joined = step.heard_span[1] == heard[0] and _NUMERAL_SYLLABLE.fullmatch(step.heard)
        if (
            step.op != "equal"
            and step.heard
            and (joined or overlap(step.heard_span, heard) or step.heard in "십백천만억0123456789")
        ):
            return None
    return heard


def has_digits(text: str, span: Span) -> bool:
    return bool(_IN_DIGITS.search(text, *span))


def overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def _respelled_in_digits(reference: str, variant: str, scorer: Scorer) -> Iterator[Span]:
    steps = scorer.score(reference, variant).alignment
    for found in _IN_DIGITS.finditer(variant):
        said = [step for step in steps if step.heard and overlap(step.heard_span, found.span())]
        if said and all(step.op == "equal" for step in said):
            yield said[0].reference_span[0], said[-1].reference_span[1]
