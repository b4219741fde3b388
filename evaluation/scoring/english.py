"""Scores English after Whisper's text normaliser, which the English ASR leaderboards use."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import cast

from rapidfuzz.distance import Levenshtein

from kolisten.evaluation.scoring.folding import Span, fold
from kolisten.evaluation.scoring.language import Language, Phrase
from kolisten.evaluation.scoring.lattice import Choices, Lattice
from kolisten.evaluation.scoring.scorer import Scorer
from kolisten.evaluation.scoring.utterance import Utterance

# Raise it whenever a rule changes any score.
RULES_VERSION = 1

_UNITS = {
    "kg": "kilogram", "g": "gram", "mg": "milligram", "mcg": "microgram", "lb": "pound", "lbs": "pound", "oz": "ounce",
    "km": "kilometer", "m": "meter", "cm": "centimeter", "mm": "millimeter", "mi": "mile", "yd": "yard",
    "l": "liter", "ml": "milliliter", "hr": "hour", "hrs": "hour", "min": "minute", "mins": "minute", "sec": "second",
    "kb": "kilobyte", "mb": "megabyte", "gb": "gigabyte", "tb": "terabyte", "kw": "kilowatt",
    "mph": "mile per hour", "km/h": "kilometer per hour",
    "°": "degree", "°c": "degree celsius", "°f": "degree fahrenheit",
}  # fmt: skip
_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_SIGNS = {"&": "and", "+": "plus", "=": "equals", "@": "at", "×": "times", "÷": "divided by"}
_CURRENCIES = {"¥": "yen", "₩": "won", "₹": "rupees"}  # the normaliser knows $, £, € and ¢
_KEPT_POINT = "pointwithoutdecimals"
_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"


def _unit_in_words(found: re.Match[str]) -> str:
    noun, space, rest = _UNITS[found[2]].partition(" ")
    return f"{found[1]} {noun}{'' if found[1] == '1' else 's'}{space}{rest} "


# What the normaliser would delete or misread, rewritten in this order before it runs. The text is in lower case.
_REPAIRS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"[()<>\[\]]", " "),  # it deletes whatever stands in brackets
    ("[’‘ʼ`]", "'"),
    (r"\d{100}", r"\g<0> "),  # it fails on thousands of digits
    (r"\b(?:[a-z]\.){2,}|\b[ap]\.m\b", lambda found: found[0].replace(".", "") + " "),  # p.m. is pm
    (r"\bo' ?clock\b", "oclock"),  # it would read the o as a zero
    (r"(?<![\d:])0?(\d\d?):00(?= ?[ap]m\b| oclock)", r"\1"),
    (r"(?<![\d:])0?(\d\d?):00(?![\d:])", r"\1 oclock"),
    (r"(?<![\d:])0?(\d\d?):([0-5]\d)(?![\d:])", r"\1\2"),  # it writes three thirty as 330
    (r"(?<=\d),(?=\d)(?!\d{3}(?!\d))", " "),  # 1,2 is not 12
    (r"(?<![\d.,])0\d+", lambda found: "".join(f" {_DIGITS[int(digit)]} " for digit in found[0])),  # 007 is not 7
    (r"(?<![\w%-])-(?=[$£€]?\d)", "minus "),
    (r"(?<=\d) (?=%)|(?<=[$£€]) (?=\d)", ""),
    (rf"\bpoint\b(?!\W+(?:\d|(?:oh?|{'|'.join(_DIGITS)})\b))", _KEPT_POINT),  # "at this point ten left"
    (r"#(?=\d)", "number "),
    (r"(?<=\d) and a half\b", ".5"),
    (rf"(?<![$£€\w.,])({_NUMBER}) ?({'|'.join(sorted(_UNITS, key=len, reverse=True))})(?!\w)", _unit_in_words),
    (rf"([{''.join(_CURRENCIES)}]) ?({_NUMBER})", lambda found: f"{found[2]} {_CURRENCIES[found[1]]}"),
    (f"[{''.join(_SIGNS)}]", lambda found: f" {_SIGNS[found[0]]} "),
]
# The normaliser writes 1 as "one", and then deletes the signs of $1 and 1% because they touch no digit.
_ONE_BESIDE_SIGN = re.compile(r"(?<=[$£€¢.])one\b|\bone(?=[%.])")
_TYPED_WORD = re.compile(r"[$£€]?\w+(?:(?<=\d)[.,:]\d+)*%?")


@dataclass(slots=True)
class EnglishUtterance(Utterance):
    normalised: list[str]

    def words(self) -> list[str]:
        return self.normalised

    def folded_spans(self, choices: Choices) -> list[Span]:
        """A word that the normaliser rewrote points at all of the words that it came from: $42 at forty two dollars."""
        typed = list(_TYPED_WORD.finditer(self.folded))
        kept = Levenshtein.opcodes([word[0].lower() for word in typed], self.normalised).as_matching_blocks()
        spans: list[Span] = []
        typed_at = at = 0
        for block in kept:
            sources, rewritten = [word.span() for word in typed[typed_at : block.a]], self.normalised[at : block.b]
            if len(sources) != len(rewritten):
                # Without a source, the words came from signs such as &, which lie between the neighbouring words.
                start = typed[typed_at - 1].end() if typed_at else 0
                end = typed[block.a].start() if block.size else len(self.folded)
                sources = [(sources[0][0], sources[-1][1]) if sources else (start, end)] * len(rewritten)
            spans += (source for source, word in zip(sources, rewritten, strict=True) for _ in word)
            typed_at, at = block.a + block.size, block.b + block.size
            spans += ((place, place + 1) for word in typed[block.a : typed_at] for place in range(*word.span()))
        return spans


class EnglishScorer(Scorer):
    def __init__(self, language: Language, readings: str) -> None:
        super().__init__(language, f"whisper:{RULES_VERSION}")

    def _read_reference(self, text: str, respells: str = "") -> Utterance:
        folded = fold(text)
        words = _normalised_words(folded)
        return EnglishUtterance(text, folded, [], Lattice([("".join(words),)]), words)


def _normalised_words(folded: str) -> list[str]:
    text = folded.lower()
    for pattern, replacement in _REPAIRS:
        text = re.sub(pattern, replacement, text)
    # The normaliser deletes an opening "and a half" unless a word comes before it.
    words = _normaliser()(f"start, {text}").replace(_KEPT_POINT, "point").split()[1:]
    return [word for word in words if any(map(str.isalnum, word))]  # it leaves one full stop of an ellipsis


@cache
def _normaliser() -> Callable[[str], str]:
    from whisper_normalizer.english import EnglishTextNormalizer

    normaliser = EnglishTextNormalizer()
    normaliser.ignore_patterns = "(?!)"  # a voice that was given "um" to say must be heard to say it
    numbers = normaliser.standardize_numbers
    numbers.words -= set(numbers.preceding_prefixers)  # as a sign, the minus of "minus five dollars" would be lost
    normaliser.standardize_numbers = lambda text: _ONE_BESIDE_SIGN.sub("1", numbers(text))
    return cast("Callable[[str], str]", normaliser)


ENGLISH = Language(
    code="en",
    name=Phrase("영어", "English"),
    make_scorer=EnglishScorer,
    comparison=Phrase(
        "두 글은 Whisper의 영어 정규화기(whisper-normalizer)로 숫자, 축약형, 철자, 대소문자, 문장 부호를 통일한 뒤 "
        "비교했습니다. 괄호 안의 말과 간투사는 지우지 않았고, 시각과 단위의 표기도 통일했으며, "
        "띄어쓰기는 CER에 반영하지 않았습니다.",
        "Both texts were normalised with Whisper's English normaliser (whisper-normalizer), which unifies numbers, "
        "contractions, spellings, letter case and punctuation. Bracketed words and fillers were kept, clock times and "
        "units were unified as well, and CER ignores spaces.",
    ),
    typing_hint=Phrase(
        "들린 그대로 적어 주세요. 대소문자와 문장 부호는 채점하지 않습니다.",
        "Type exactly what you hear. Capitals and punctuation are not scored.",
    ),
    numbers_hint=Phrase(
        "숫자는 ‘42’와 ‘forty two’ 중 어느 쪽으로 적어도 됩니다.", "Write numbers in digits or in words, as you like."
    ),
    leads_with="wer",
    by_spoken_form=True,
    whisper_code="en",
    espeak_voice="en-us",
    three_letter_code="eng",
)
