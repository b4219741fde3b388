"""Finds the parts of a text that are not said as they are written. Digits become words; words never become digits."""

import re
import string
from collections.abc import Callable, Iterator

from kolisten.evaluation.scoring.english import notations, tables
from kolisten.evaluation.scoring.english.lexicon import is_plain, read_unit, read_word
from kolisten.evaluation.scoring.english.numerals import whole_number
from kolisten.evaluation.scoring.lattice import Choices, distinct, joined
from kolisten.evaluation.scoring.utterance import Piece

# The first rule whose pattern matches, and whose function does not decline with None, reads the text.
Rules = tuple[tuple[re.Pattern[str], Callable[[re.Match[str]], list[Piece] | None]], ...]

# It keeps every character in its place.
PLAIN = str.maketrans(string.ascii_uppercase + "’‘ʼ`´′", string.ascii_lowercase + "''''''")
_WORD = r"[^\W\d_²³]+(?:'[^\W\d_²³]+)*"
_TOKEN = re.compile(rf"(?P<word>{_WORD})(?P<alone>(?=[.,?!]?(?: |$)))?|(?P<digit>[0-9])|\S")
_SECOND_HALF = re.compile(f"-({_WORD})")

_PERIODS = {name[:3] for name in (*tables.MONTHS, *tables.WEEKDAYS)}
_ADDRESS = re.compile(
    r"(?:https?://)?(?:[\w.+-]{1,64}@)?(?:[a-z0-9-]{1,63}\.){1,5}"
    rf"(?:{'|'.join(tables.DOMAINS.split())})(?![\w'])(?:/[\w-]+(?:\.[a-z]+)?)*"
)
_ADDRESS_PART = re.compile(r"://|[./@_-]|[0-9]+")
_LETTERS = re.compile(r"(?<![\w'])[a-z](?:(?:\. ?|[ -])[a-z](?![^\W\d]|'(?!s\b)))+(?:'s\b)?")
_HALF_OF_DAY = re.compile(r"(?<=[0-9])[ap]\.m\b")
_UNITS_WITH_SIGNS = sorted((unit for unit in tables.UNITS if not unit.isalpha()), key=len, reverse=True)
_COMPOUND_UNIT = re.compile(f"(?:{'|'.join(_UNITS_WITH_SIGNS)})(?![a-z])")
_TIMES = re.compile(r"(?:(?<=[0-9])|(?<=[0-9] ))x(?= ?[0-9]|\b)")
_BETWEEN_NUMBERS = re.compile(r"(?:(?<=[0-9%])|(?<=[0-9][ap]m)|(?<=[0-9] [ap]m)|(?<=[0-9] )(?=. ))[-~:](?= ?[0-9])")
_MINUS = re.compile(rf"(?<![^\s(=])-(?=[{re.escape(''.join(tables.CURRENCIES))}]?\.?[0-9])")
_LEADING_POINT = re.compile(r"(?<![\w.])\.[0-9]+")
# The brackets of a recogniser's <unk> are not said.
_SIGN = re.compile(f"(?![<>](?! ?[$€£]?[0-9])|(?<=[a-z])>)[{re.escape(''.join([*tables.SIGNS, *tables.CURRENCIES]))}]")
_NUMBER_SIGN = re.compile("#(?= ?[0-9])")
_SILENT_SIGN = re.compile(r"(?<=\w)/(?=\w)|(?<=\w)\.(?=[a-z]{2})|#(?=[a-z])")
_INCHES, _FEET = re.compile(r"""(?<=[0-9])(?:["”]|'')"""), re.compile(r"(?<=[0-9])'(?!\w)")
_FIRST_OF_PAIR = re.compile("([0-9]{1,9}) ?$")
_SECOND_OF_PAIR = re.compile(" ?([0-9]{1,9})")


def _read_address(found: re.Match[str]) -> list[Piece]:
    parts = _ADDRESS_PART.finditer(found.string, *found.span())
    return [Piece(*part.span(), tables.ADDRESS_SIGNS.get(part[0]) or whole_number(part[0])) for part in parts]


def _read_letters(found: re.Match[str]) -> list[Piece]:
    """B B C and U.S.A. are also one word. A first or last letter may be a word of its own: a B B C show."""
    letters = re.findall("[a-z](?:'s)?", found[0])
    letters[-1] = letters[-1].replace("'", "")
    word, spelled = "".join(letters), " ".join(letters)
    readings = [word, spelled] if "." in found[0] else [spelled, word]
    if len(letters) > 2:
        readings += f"{word[0]} {word[1:]}", f"{''.join(letters[:-1])} {letters[-1]}"
    return [Piece(*found.span(), distinct([*readings, *tables.LETTER_RUNS.get(word, ())]))]


def _read_compound_unit(found: re.Match[str]) -> list[Piece]:
    return [Piece(*found.span(), read_unit(found[0], found.string, found.start()))]


def _read_between(found: re.Match[str]) -> list[Piece]:
    """A range, a score, a ratio or a sum. The sign may be silent in a score or a code, but 20-3 is not 23."""
    text, (start, end) = found.string, found.span()
    first, second = _FIRST_OF_PAIR.search(text, max(0, start - 10), start), _SECOND_OF_PAIR.match(text, end)
    low, high = (int(number[1]) if number else 0 for number in (first, second))
    is_silent = (low >= high or found[0] == ":") and not (low >= 20 and low % 10 == 0 and high < 10)
    readings = notations.RANGE_WORDS if found[0] != "-" else (*notations.RANGE_WORDS, "dash", "minus")
    return [Piece(start, end, readings + ("",) * is_silent)]


def _read_sign(found: re.Match[str]) -> list[Piece]:
    sign = found[0]
    if currency := tables.CURRENCIES.get(sign):
        return [Piece(*found.span(), distinct((currency.many, currency.one)))]
    return [Piece(*found.span(), tables.SILENT_SIGNS.get(sign) or tables.SIGNS[sign])]


def _said_as(*readings: str) -> Callable[[re.Match[str]], list[Piece]]:
    return lambda found: [Piece(*found.span(), readings)]


_RULES: dict[str | None, Rules] = {
    "digit": (
        (_ADDRESS, _read_address),
        (notations.DATE, notations.read_date),
        (notations.SPACED_THOUSANDS, notations.read_spaced_thousands),
        (notations.PHONE, notations.read_phone),
        (notations.DURATION, notations.read_duration),
        (notations.TIME, notations.read_time),
        (notations.VERSION, notations.read_version),
        (notations.FRACTION, notations.read_fraction),
        (notations.DAY, notations.read_day),
        (notations.ORDINAL, notations.read_ordinal),
        (notations.DECADE, notations.read_decade),
        (notations.HEIGHT, notations.read_height),
        (notations.NUMBER, notations.read_number),
    ),
    "word": (
        (_ADDRESS, _read_address),
        (_COMPOUND_UNIT, _read_compound_unit),
        (_HALF_OF_DAY, _read_letters),
        (notations.MONEY, notations.read_money),
        (_TIMES, _said_as("times", "by", "x")),
        (_LETTERS, _read_letters),
    ),
    None: (
        (notations.MONEY, notations.read_money),
        (_COMPOUND_UNIT, _read_compound_unit),
        (_BETWEEN_NUMBERS, _read_between),
        (_MINUS, _said_as("minus", "negative")),
        (_LEADING_POINT, notations.read_number),
        (_SIGN, _read_sign),
        (_SILENT_SIGN, _read_sign),
        (_NUMBER_SIGN, _said_as("number", "hash")),
        (_INCHES, _said_as("", "inch", "inches")),  # or the end of a quotation
        (_FEET, _said_as("", "foot", "feet")),
    ),
}


def pieces_of(folded: str) -> Iterator[Piece]:
    text = folded.translate(PLAIN)
    position = 0
    while token := _TOKEN.search(text, position):
        start, position = token.span()
        if token["alone"] is not None and is_plain(token[0]) and not folded[start + 1].isupper():
            continue
        for pattern, read in _RULES["word" if token["word"] else token.lastgroup]:
            if (found := pattern.match(text, start)) and (pieces := read(found)):
                yield from pieces
                position = found.end()
                break
        else:
            if token["word"]:
                readings, position = _word_or_compound(folded, text, start, position)
                if len(readings) > 1:
                    yield Piece(start, position, readings)


def _word_or_compound(cased: str, text: str, start: int, end: int) -> tuple[Choices, int]:
    """The readings, and where they end. E-mail may be one word or two."""
    readings = read_word(cased, text, start, end)
    if not (second := _SECOND_HALF.match(text, end)):
        return readings, end
    closed = (text[start:end] + second[1]).replace("'", "")
    is_period = text[start:end][:3] in _PERIODS and second[1][:3] in _PERIODS  # Mon-Fri
    between = ("", *notations.RANGE_WORDS) if is_period else ("",)
    return distinct([*joined(readings, between, read_word(cased, text, *second.span(1))), closed]), second.end()
