"""A written number's readings before a given counter, alone or as a range."""

import re
from functools import lru_cache

from kolisten.evaluation.scoring.korean import counters, numerals
from kolisten.evaluation.scoring.korean.counters import SINO, Systems
from kolisten.evaluation.scoring.korean.numerals import NumberSystem
from kolisten.evaluation.scoring.lattice import Choices, distinct

# The limit of 20 digits exceeds any real number and keeps the cache small. A longer run is read digit by digit.
NUMBER = r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,6}|[0-9]{1,20})(?:\.[0-9]{1,20})?(?![0-9])"

RANGE_WORDS = ("에서", "부터", "내지")

_PLACE_BEFORE = re.compile(r"(?:[0-9일이삼사오육칠팔구십백천만억]|(?<![가-힣]))[십백천] ?$")


@lru_cache(maxsize=8192)
def say(written: str, systems: Systems = SINO, counter: str = "") -> Choices:
    """The readings of a text that matches NUMBER, in each of `systems`, before `counter`."""
    whole, _, decimals = written.replace(",", "").partition(".")
    if decimals:
        after_point = numerals.digit_by_digit(decimals, zeros="영공")
        wholes = ("영", "공") if whole == "0" else say(whole)[:2]
        return tuple(f"{said} {point} {digits}" for said in wholes for point in "점쩜" for digits in after_point)
    if len(whole) > numerals.LONGEST_CARDINAL:
        return numerals.digit_by_digit(whole)
    if irregular := counters.IRREGULAR.get((int(whole), counter)):
        return irregular
    return distinct(reading for system in systems for reading in _in_system(whole, system, counter))


def scale_of_one(text: str, start: int, counter: str) -> str:
    """The counter to pass to `say`. It is empty for the 1만 of 2십1만, whose 일 may not be dropped."""
    return "" if counter in ("만", "억") and _PLACE_BEFORE.search(text, max(0, start - 3), start) else counter


def _in_system(digits: str, system: NumberSystem, counter: str) -> Choices:
    number = int(digits)
    match system:
        case NumberSystem.SINO:
            return numerals.sino(number)
        case NumberSystem.NATIVE:
            return _counted(number, counter)
        case NumberSystem.ALONE:
            return numerals.native(number, alone=True) if number < 100 else ()
        case NumberSystem.DIGITS:
            return numerals.digit_by_digit(digits)
        case NumberSystem.ENGLISH:
            return numerals.ENGLISH.get(number, ())


def _counted(number: int, counter: str) -> Choices:
    if number > counters.NATIVE_UP_TO.get(counter, number):
        return numerals.sino(number)
    native = numerals.native(number)
    if number == 0 or number >= 100 or (counter == "시" and number > 12):
        return numerals.sino(number) + native
    if number >= counters.SINO_TOO_FROM_BY_COUNTER.get(counter, counters.SINO_TOO_FROM):
        return native + numerals.sino(number)
    if number in counters.OLDER_FORMS and counter in counters.TAKE_OLDER_FORMS:
        return (*native, counters.OLDER_FORMS[number])
    return native


def say_range(low: str, high: str, systems: Systems, counter: str, repeated: Choices, words: Choices) -> Choices:
    """The readings of a range up to its counter. 2~3일 gives 이삼, 이에서 삼 and, with 일 `repeated`, 이 일에서 삼."""
    readings: list[str] = []
    for system in systems:
        readings += _fused(low, high, system, counter)
        lows, highs = say(low, (system,), counter), say(high, (system,), counter)
        # Both ends are said in the same way (스무 and 서른, or 이십 and 삼십), which keeps the readings few.
        ends = [(lows[0], highs[0])]
        if len(systems) == 1:
            ends.append((lows[-1], highs[-1]))
        for first, last in dict.fromkeys(ends):
            starts = [f"{first} {tail}" for tail in repeated]
            if system is NumberSystem.NATIVE and first == lows[0]:
                starts += say(low, (NumberSystem.ALONE,))  # 둘에서 세 개
            starts += filter(None, [first if counter != "월" else say(low)[0]])
            readings += (f"{start}{word} {last}" for start in starts for word in words)
    return distinct(readings)


def _fused(low: str, high: str, system: NumberSystem, counter: str) -> Choices:
    """A range of two neighbouring numbers can be said as one word, such as 두세, 열두세 or 이삼십."""
    low, high = low.replace(",", ""), high.replace(",", "")
    if not (low.isdigit() and high.isdigit()) or len(high) > numerals.LONGEST_CARDINAL:
        return ()
    zeros = len(low) - len(low.rstrip("0"))
    first = int(low) // 10**zeros
    if int(high) != (first + 1) * 10**zeros or not first:
        return ()
    tens, last = divmod(first, 10)
    if zeros or system is NumberSystem.SINO:
        if (tens and zeros) or (tens and last == 9):
            return ()
        # The place is said once: 이삼백 for 200~300.
        end = numerals.sino((last + 1) * 10**zeros)[0]
        start = numerals.sino(first)[0]
        if counter == "월":
            months = (start + say(high, SINO, counter)[0],) if not tens else ()
            return (*months, "오뉴") if low == "5" else months
        fused = counters.FUSED_RANGES.get((NumberSystem.SINO, first), ())
        return (*(word + end[1:] for word in fused), start + end)
    if system is not NumberSystem.NATIVE or first >= 100 or (tens and last == 9):
        return ()
    prefix = numerals.native(tens * 10, alone=True)[0] if tens else ""
    plain = numerals.native(last)[0] + numerals.native(last + 1)[0]
    fused = counters.FUSED_RANGES.get((system, last), ())
    return tuple(prefix + word for word in ((*fused, plain) if last in (3, 5, 6) else (plain, *fused)))
