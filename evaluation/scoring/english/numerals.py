"""The ways to say a number. Each function gives its readings with the usual one first."""

import re
from functools import lru_cache
from itertools import groupby, product
from math import prod

from kolisten.evaluation.scoring.lattice import Choices, distinct, joined

LONGEST_CARDINAL = 15  # digits; a longer run is a code

_ZEROS = ("zero", "oh", "o")
_REPEATS = {2: "double", 3: "triple"}
_SCALES = {2: "million", 3: "billion", 4: "trillion"}  # by the groups of three digits after the first
_MOST_DIGIT_READINGS = 32
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100, "d": 500, "m": 1000}


@lru_cache(maxsize=4096)
def words(number: int, form: str = "cardinal") -> str:
    """As num2words has it, which is the British way: one hundred and five."""
    from num2words import num2words

    return " ".join(re.findall("[a-z]+", num2words(number, to=form)))


@lru_cache(maxsize=4096)
def cardinal(number: int, form: str = "cardinal") -> Choices:
    """With or without "and", with "a" for the first "one", and in hundreds: 1,100 is also eleven hundred."""
    british = [words(number, form)]
    hundreds, rest = divmod(number, 100)
    if 10 < hundreds < 100 and hundreds % 10 and form == "cardinal":
        british.append(f"{words(hundreds)} hundred" + (f" and {words(rest)}" if rest else ""))
    readings = [
        said.replace(" and ", " ", dropped) for said in british for dropped in (-1, 0, max(said.count(" and ") - 1, 0))
    ]
    return distinct([*readings, *(f"a {said[4:]}" for said in readings if said.startswith("one "))])


def ordinal(number: int) -> Choices:
    readings = cardinal(number, "ordinal")
    return distinct([*readings, *(said[4:] for said in readings if said.startswith("one ") and said.count(" ") == 1)])


def in_pairs(digits: str) -> Choices:
    """As years, room numbers and codes are said: nineteen oh five, five eighty six."""
    first, rest = digits[: 2 - len(digits) % 2], re.findall("..", digits[2 - len(digits) % 2 :])
    if len(digits) not in (3, 4, 6) or digits[0] == "0" or "00" in rest:
        return ()
    return joined([words(int(first))], *map(two_digits, rest))


def two_digits(digits: str) -> Choices:
    """The minutes of a time, or the end of a year: oh five, fifteen."""
    return joined(("oh", "o", "zero"), [words(int(digits))]) if digits[0] == "0" else (words(int(digits)),)


def digit_by_digit(digits: str) -> Choices:
    """Each zero is zero or oh, and 55 may be double five. Where that makes too many readings, all are said alike."""
    runs = [(int(digit), len(list(run))) for digit, run in groupby(digits)]
    slots = [_run(digit, count) for digit, count in runs]
    if prod(map(len, slots)) <= _MOST_DIGIT_READINGS:
        return joined(*slots)
    return distinct(
        " ".join(_said_run(words(digit) if digit else zero, count, short) for digit, count in runs)
        for zero, short in product(_ZEROS, (False, True))
    )


def _run(digit: int, count: int) -> Choices:
    names = (words(digit),) if digit else _ZEROS
    return distinct(_said_run(name, count, short) for short in (False, True) for name in names)


def _said_run(name: str, count: int, short: bool) -> str:
    return f"{_REPEATS[count]} {name}" if short and count in _REPEATS else " ".join([name] * count)


def amount(written: str) -> Choices:
    """A quantity, such as 1,250 or 0.5, which is never said as a code or a year is."""
    whole, point, decimals = written.replace(",", "").partition(".")
    if len(whole) > LONGEST_CARDINAL:
        wholes = digit_by_digit(whole)
    else:
        wholes = cardinal(int(whole)) if whole.strip("0") else ("zero", "oh", "nought")
    if not point:
        return wholes + _in_millions(whole)
    if not whole.strip("0"):
        wholes = (*wholes, "") if whole else ("", *wholes)
    after = digit_by_digit(decimals) + (two_digits(decimals) if len(decimals) == 2 else ())
    halves = joined(wholes[:2], ["and a half"]) if decimals == "5" and whole.strip("0") else ()
    return joined(wholes, ["point"], after) + halves


def _in_millions(digits: str) -> Choices:
    """1,500,000 is also one point five million."""
    groups = (len(digits) - 1) // 3
    whole, decimals = digits[: -3 * groups], digits[-3 * groups :].rstrip("0")
    if groups not in _SCALES or not 0 < len(decimals) < 3:
        return ()
    return joined(amount(f"{whole}.{decimals}"), [_SCALES[groups]])


@lru_cache(maxsize=4096)
def whole_number(digits: str) -> Choices:
    """Digits with nothing to show whether they are an amount, a year or a code."""
    if len(digits) > 1 and digits[0] == "0":
        in_hundreds = len(digits) == 4 and digits[1] != "0" and digits.endswith("00")  # oh nine hundred
        return digit_by_digit(digits) + (joined(two_digits(digits[:2]), ["hundred"]) if in_hundreds else ())
    if len(digits) < 3:
        return amount(digits)
    is_year = len(digits) == 4 and "1100" <= digits < "2100" and not digits.startswith("200")
    year = in_pairs(digits) or (f"{words(int(digits[:2]))} hundred",) if is_year else ()
    return distinct([*year, *amount(digits), *in_pairs(digits), *digit_by_digit(digits)])


def plural(said: str) -> str:
    """Of a number: seventies, sixes, hundreds."""
    return f"{said[:-1]}ies" if said.endswith("y") else f"{said}es" if said.endswith("x") else f"{said}s"


def roman_value(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))
