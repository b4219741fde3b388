"""Turns a text into everything that it may say. Digits become Hangul; Hangul never becomes digits."""

import re
from collections.abc import Callable
from functools import lru_cache

from kolisten.evaluation.scoring.folding import Span, fold, said_characters
from kolisten.evaluation.scoring.korean import amounts, clock, latin, notations, quantities, signs
from kolisten.evaluation.scoring.korean.context import Context
from kolisten.evaluation.scoring.korean.spacing import with_numbers_closed_up
from kolisten.evaluation.scoring.korean.symbols import CURRENCIES, SIGNS
from kolisten.evaluation.scoring.korean.tables import Tables
from kolisten.evaluation.scoring.lattice import Choices, Lattice, distinct
from kolisten.evaluation.scoring.leaderboard import normalise
from kolisten.evaluation.scoring.utterance import Piece, Utterance

# The first rule whose pattern matches, and whose function does not decline with None, reads the text.
Rules = tuple[tuple[re.Pattern[str], Callable[[re.Match[str], Context], list[Piece] | None]], ...]

_NUMBER_RULES: Rules = (
    (clock.TIME_AND_HALF, clock.read_time_and_half),
    (notations.DATE, notations.read_date),
    (notations.YEAR_AND_MONTH, notations.read_year_and_month),
    (notations.DIGIT_STRING, notations.read_digit_string),
    (clock.TIME, clock.read_time),
    (notations.RATIO, notations.read_ratio),
    (notations.SLASH, notations.read_slash),
    (notations.VERSION, notations.read_version),
    (signs.FAHRENHEIT, signs.read_fahrenheit),
    (notations.DOTTED_DAY, notations.read_dotted_day),
    (quantities.RANGE, quantities.read_range),
    (quantities.QUANTITY, quantities.read_quantity),
)
# Most numbers stand directly before a word, where no notation needs trying.
_BEFORE_WORD = re.compile(
    "(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,4}|[1-9][0-9]{0,11})"
    r"(?= ?(?![AaPp]\.?[Mm]|시(?: ?[0-9]+분)? ?[AaPp])[가-힣A-Za-z%])"
)
_NOT_PLAIN_HANGUL = re.compile("[^가-힣 .,?!]")


class _PlainUtterance(Utterance):
    __slots__ = ()

    def as_written(self) -> str:
        return self.lattice.first

    def words(self) -> list[str]:
        return _unpunctuated(self.typed).split()

    def folded_spans(self, choices: Choices) -> list[Span]:
        return [(at, at + 1) for at, character in enumerate(self.typed) if character >= "가"]


def _unpunctuated(plain: str) -> str:
    return plain.replace(".", "").replace(",", "").replace("?", "").replace("!", "")


def plain_utterance(text: str) -> Utterance | None:
    """A short cut for Hangul with everyday punctuation, which has nothing to fold or read. None for other texts."""
    if _NOT_PLAIN_HANGUL.search(text):
        return None
    return _PlainUtterance(text, text, (), Lattice([(_unpunctuated(text).replace(" ", ""),)]))


class _ForeignUtterance(Utterance):
    """A sentence in another language, in a Korean study. It is compared as written, by the leaderboard's rules."""

    __slots__ = ()
    is_foreign = True

    def counted(self, text: str) -> str:
        return normalise(text)


def foreign_utterance(typed: str) -> Utterance:
    folded = fold(typed)
    return _ForeignUtterance(typed, folded, [], Lattice([(normalise(folded),)]))


class Reader:
    def __init__(self, tables: Tables) -> None:
        symbols = re.escape("".join((*SIGNS, *CURRENCIES, "~-", tables.first_characters)))
        self._start = re.compile(f"[0-9A-Za-zㄱ-ㅣ{symbols}]")
        self._other_rules: Rules = (
            (amounts.MONEY, amounts.read_money),
            (signs.KEY, signs.read_key),
            (signs.FAHRENHEIT, signs.read_fahrenheit),
            (signs.PLUS, signs.read_plus),
            (signs.JAMO, signs.read_jamo),
            (clock.HALF_BEFORE_TIME, clock.read_half_before_time),
            (signs.SIGN, signs.read_sign),
            (tables.unit, latin.read_unit),
            (tables.name, latin.read_name),
            (signs.BETWEEN, signs.read_between),
            (signs.MINUS, signs.read_minus),
        )

    def read(self, typed: str, context: Context) -> Utterance:
        text = context.text
        pieces = with_numbers_closed_up(self._pieces, context)
        slots: list[Choices] = []
        position = 0
        for start, end, readings in pieces:
            slots += (said_characters(text[position:start]) if position < start else "",), _unspaced(readings)
            position = end
        slots.append((said_characters(text[position:]),))
        return Utterance(typed, text, pieces, Lattice(slots))

    def _pieces(self, context: Context) -> list[Piece]:
        text = context.text
        pieces: list[Piece] = []
        position = 0
        while start := self._start.search(text, position):
            position = start.start()
            if number := _BEFORE_WORD.match(text, position):
                pieces += quantities.read_quantity(number, context)
                position = pieces[-1].end
                continue
            for pattern, read in _NUMBER_RULES if "0" <= start[0] <= "9" else self._other_rules:
                if (found := pattern.match(text, position)) and (new := read(found, context)):
                    pieces += new
                    position = new[-1].end
                    break
            else:
                position += 1
        return signs.close_periods(pieces, text) if "~" in text or "-" in text else pieces


@lru_cache(maxsize=8192)
def _unspaced(readings: Choices) -> Choices:
    return distinct([reading.replace(" ", "") for reading in readings])
