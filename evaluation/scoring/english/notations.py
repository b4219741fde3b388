"""Reads what is written in digits. Each function takes a match of the pattern above it, and None declines it."""

import re

from kolisten.evaluation.scoring.english import numerals, tables
from kolisten.evaluation.scoring.english.numerals import amount, cardinal, ordinal, two_digits, whole_number, words
from kolisten.evaluation.scoring.english.tables import CURRENCIES, MONTHS, SCALES, UNITS, Currency
from kolisten.evaluation.scoring.lattice import Choices, distinct, joined
from kolisten.evaluation.scoring.utterance import Piece

_AMOUNT = r"(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?|\.[0-9]+"
_MONTH = "|".join(f"{month[:3]}(?:{month[3:]}|\\.)?" for month in MONTHS) + r"|sept\.?"
_AFTER_MONTH = re.compile(rf"\b(?:{_MONTH}) (?:the |[0-9]{{1,2}}(?:-| to | and ))?$")
_BEFORE_MONTH = re.compile(rf" (?:of )?(?:{_MONTH})(?![a-z])")
_HALF_OF_DAY = re.compile(r" ?[ap]\.? ?m\b")
_MEASURED = re.compile(rf" ?(?:%|(?:{'|'.join(re.escape(unit) for unit in UNITS if len(unit) > 2)}|kg|km|mg|ml)\b)")
_AFTER_ARTICLE = re.compile(r"\b(?:a|the|first|last|few|several) $")
_YEAR = re.compile("(?:1[1-9]|20)[0-9]{2}")
_BEFORE_YEAR = re.compile(rf"\b(?:in|since|until|year|(?:{_MONTH})(?: [0-9]{{1,2}}[a-z]{{0,2}})?,?) $")
_DENOMINATORS = {2: ("half",), 4: ("quarter", "fourth")}
_PARTS_OF_HOUR = {5: ("five",), 10: ("ten",), 15: ("quarter", "a quarter"), 20: ("twenty",), 25: ("twenty five",)}
_HALVES_OF_DAY = (("am", "a m"), ("pm", "p m"))
_AFTER_CODE_WORD = re.compile(rf"\b(?:{'|'.join(tables.BEFORE_CODE.split())})(?: is|[.:])? $")
_BEFORE_WORD = re.compile("[ -]?[a-z]")
_BEFORE_DATE = re.compile(r"\b(?:on|by|from|to|until|since|before|after|due|dated|[a-z]+day,?) $")
RANGE_WORDS = ("to", "through")


def _whole(found: re.Match[str], *readings: Choices) -> list[Piece]:
    return [Piece(*found.span(), distinct(said for some in readings for said in some))]


def _before(found: re.Match[str], pattern: re.Pattern[str]) -> bool:
    return bool(pattern.search(found.string, max(0, found.start() - 20), found.start()))


NUMBER = re.compile(_AMOUNT)


def read_number(found: re.Match[str]) -> list[Piece]:
    written, text = found[0], found.string
    if written.startswith(".") and text.startswith(("cal", " cal", "-cal", " special", " magnum"), found.end()):
        return _whole(found, whole_number(written[1:]), amount(written))  # a .22 caliber rifle
    is_amount = not written.isdigit() or _MEASURED.match(text, found.end())
    readings = amount(written) if is_amount else whole_number(written)
    if _YEAR.fullmatch(written) and _before(found, _BEFORE_YEAR):
        readings = distinct((readings[0], *numerals.in_pairs(written), *amount(written)))
    if len(written) == 2 and not is_amount and _before(found, _AFTER_CODE_WORD):
        readings += numerals.digit_by_digit(written)
    if _before(found, _AFTER_ARTICLE):
        readings += tuple(said[2:] for said in readings if said.startswith("a "))  # the 100 best
    return _whole(found, readings)


SPACED_THOUSANDS = re.compile(r"(?<![0-9] )[1-9][0-9]{0,2}(?: [0-9]{3}){1,3}(?![ ,./-]?[0-9])")


def read_spaced_thousands(found: re.Match[str]) -> list[Piece]:
    """12 500 may be one number or two."""
    groups = found[0].split()
    closed = "".join(groups)
    apart = joined(*((*whole_number(group)[:2], *numerals.in_pairs(group)[:1]) for group in groups))
    ways = (amount(closed), apart) if any(group[0] == "0" for group in groups) else (apart, amount(closed))
    return _whole(found, *ways, numerals.digit_by_digit(closed))


DAY = re.compile(r"(3[01]|[12][0-9]|0?[1-9])(st|nd|rd|th)?(?![0-9a-z]|[.,:/][0-9])")


def read_day(found: re.Match[str]) -> list[Piece] | None:
    day = int(found[1])
    plain = () if found[2] else cardinal(day)
    if month := _BEFORE_MONTH.match(found.string, found.end()):
        return _whole(found, joined(("", "the"), ordinal(day), ("",) if " of " in month[0] else ("", "of")), plain)
    if _before(found, _AFTER_MONTH):
        return _whole(found, joined(("", "the"), ordinal(day)), plain)
    return None


DATE = re.compile(r"([0-9]{4}|[0-9]{1,2})([-/.])([0-9]{1,2})\2([0-9]{4}|[0-9]{1,2})(?![0-9]|[-/.][0-9])")


def read_date(found: re.Match[str]) -> list[Piece] | None:
    first, separator, second, third = found.groups()
    if len(first) == 4:
        year, days = first, _month_and_day(int(second), int(third), either_order=False)
    elif len(third) == 4 or (len(third) == 2 and separator == "/"):
        year, days = third, _month_and_day(int(first), int(second), either_order=True)
    else:
        return None
    years = two_digits(year) if len(year) == 2 else (*whole_number(year)[:1], *numerals.in_pairs(year), *amount(year))
    as_numbers = joined(amount(first)[:1], amount(second)[:1], years) if len(first) < 4 else ()
    return _whole(found, joined(days, distinct(years)), as_numbers) if days else None


def _month_and_day(first: int, second: int, *, either_order: bool) -> Choices:
    """3/4 is March fourth or the third of April. It is never April third, or it would equal 4/3."""
    month_first = 1 <= first <= 12 and 1 <= second <= 31
    day_first = either_order and 1 <= second <= 12 and 1 <= first <= 31
    if not (month_first or day_first):
        return ()
    american = (first, second) if month_first else (second, first)
    british = (second, first) if day_first else (first, second)
    days = (*joined(("", "the"), ordinal(american[1])), words(american[1]))
    return joined([MONTHS[american[0] - 1]], days) + joined(
        ("the", ""), ordinal(british[1]), ["of"], [MONTHS[british[0] - 1]]
    )


TIME = re.compile(rf"(2[0-4]|[01]?[0-9])(?::|\.(?=[0-9]{{2}}{_HALF_OF_DAY.pattern}))([0-5][0-9])(?![0-9]|:[0-9])")


def read_time(found: re.Match[str]) -> list[Piece]:
    hour, minute = int(found[1]), int(found[2])
    hours = distinct([words(hour), *(two_digits(found[1]) if len(found[1]) == 2 else ())])
    minutes = two_digits(found[2]) if minute else ("",)
    readings = joined(hours, minutes)
    if not minute:
        on_the_hour = joined(hours[:1], ("oclock",))
        readings = readings + on_the_hour if _HALF_OF_DAY.match(found.string, found.end()) else on_the_hour + readings
        readings += joined(hours, ("hundred", "hundred hours")) if hour > 12 or found[1][0] == "0" else ()
    if not 0 < hour <= 12:
        return _whole(found, readings, joined([words(hour % 12 or 12)], minutes, _HALVES_OF_DAY[12 < hour < 24]))
    past = joined(("half",) if minute == 30 else _PARTS_OF_HOUR.get(minute, ()), ["past"], [words(hour)])
    return _whole(found, readings, past, joined(_PARTS_OF_HOUR.get(60 - minute, ()), ["to"], [words(hour % 12 + 1)]))


DURATION = re.compile(r"([0-9]{1,2}):([0-5][0-9]):([0-5][0-9])(?![0-9])")


def read_duration(found: re.Match[str]) -> list[Piece]:
    hours, minutes, seconds = (
        f"{words(int(count))} {unit}{'s' * (int(count) != 1)}"
        for count, unit in zip(found.groups(), ("hour", "minute", "second"), strict=True)
    )
    as_clock = joined([words(int(found[1]))], two_digits(found[2]), two_digits(found[3]))
    return _whole(found, joined([hours], [minutes], ("and", ""), [seconds]), as_clock)


_CURRENCY = "|".join(map(re.escape, (*tables.CURRENCY_CODES, *CURRENCIES)))
MONEY = re.compile(rf"({_CURRENCY}) ?({_AMOUNT})(?: ?- ?\1?({_AMOUNT}))?(?: ?({'|'.join(SCALES)})\b)?")


def read_money(found: re.Match[str]) -> list[Piece]:
    """The sign is written first and said last. The singular is for "a $5 bill"."""
    sign, low, high, scale = found.groups()
    currency = CURRENCIES[tables.CURRENCY_CODES.get(sign, sign)]
    names: Choices = (currency.one if low == "1" and not (high or scale) else currency.many,)
    if _BEFORE_WORD.match(found.string, found.end()):
        names = distinct((*names, currency.one))
    if sign.startswith("us"):
        names = joined(("us", "u s", ""), names)
    if re.match(f" (?:{currency.many}|{currency.one})\\b", found.string[found.end() : found.end() + 10]):
        names = ("",)
    amounts = amount(low) + (("a",) if low == "1" else ())
    if high:
        amounts = joined(amounts[:2], ("", names[0]), RANGE_WORDS[:1], amount(high)[:2])
    if scale or high:
        return _whole(found, joined(amounts, SCALES.get(scale, ("",)), names))
    return _whole(found, _with_cents(low, currency), joined(amounts, names))


def _with_cents(written: str, currency: Currency) -> Choices:
    whole, _, decimals = written.replace(",", "").partition(".")
    if len(decimals) != 2 or not currency.parts or len(whole) > numerals.LONGEST_CARDINAL:
        return ()
    units, cents = int(whole or 0), int(decimals)
    parts = joined([words(cents)], currency.one_part if cents == 1 else currency.parts)
    wholes = joined(("one", "a"), [currency.one]) if units == 1 else joined(cardinal(units), [currency.many])
    if not (units and cents):
        return parts if cents else wholes
    short = joined(cardinal(units)[:1], two_digits(decimals))  # twelve fifty
    return joined(wholes, ("and", ""), parts) + joined(wholes, [words(cents)]) + short


FRACTION = re.compile(r"(?:([0-9]{1,3})[ -](?=[1-9]/[1-9]))?([0-9]{1,4})/([0-9]{1,4})(?![0-9]|[/.][0-9])(?:ths?\b)?")


def read_fraction(found: re.Match[str]) -> list[Piece]:
    top, bottom = int(found[2]), int(found[3])
    parts = _DENOMINATORS.get(bottom, ordinal(bottom)[-1:])
    if top == 1:
        fractions = joined(("one", "an" if parts[0][0] == "e" else "a"), parts) + parts[: bottom in _DENOMINATORS]
    else:
        fractions = joined([words(top)], ["halves" if part == "half" else f"{part}s" for part in parts])
    if found[1]:
        return _whole(found, joined([words(int(found[1]))], ["and"], fractions))
    above, below = ((*amount(side)[:1], *numerals.in_pairs(side)[:1]) for side in found.group(2, 3))
    pairs = joined(above, ("over", "out of", "slash"), below)
    is_measure = _BEFORE_WORD.match(found.string, found.end()) and not _before(found, _BEFORE_DATE)
    if is_measure:  # half a cup, three quarters of a mile
        fractions = joined(fractions, ("", "a", "an", "of a", "of an") if bottom == 2 else ("", "of a", "of an"))
    if top >= bottom or top == 9:  # 24/7, 50/50, 9/11
        pairs += joined(above[:1], below[:1])
    dates = () if is_measure else _month_and_day(top, bottom, either_order=True)
    return _whole(found, fractions if top < bottom else (), pairs, dates)


PHONE = re.compile(
    r"[0-9]{3}\) ?[0-9]{3}[-. ][0-9]{4}(?![0-9])|[0-9]{3}\.[0-9]{3}\.[0-9]{4}(?![0-9])|[0-9]+(?:-[0-9]+){2,}"
    r"|(?![1-9]00-[1-9][0-9]00)[0-9]{3}-[0-9]{4}(?![0-9])"
    r"|(?:(?<=\+)[0-9]{1,3}|[0-9]{2,5})(?: [0-9]{2,4}){2,5}(?![0-9]|[,.:/][0-9])"
)


def read_phone(found: re.Match[str]) -> list[Piece]:
    """Any groups of digits, such as an account's. The hyphens need not be said."""
    pieces = []
    for group in re.compile("[0-9]+|-").finditer(found.string, *found.span()):
        digits = group[0]
        readings = ("", "dash") if digits == "-" else numerals.digit_by_digit(digits) + whole_number(digits)
        pieces.append(Piece(*group.span(), distinct(readings)))
    return pieces


VERSION = re.compile(r"[0-9]+(?:\.[0-9]+){2,}")


def read_version(found: re.Match[str]) -> list[Piece]:
    parts = re.compile(r"[0-9]+|\.").finditer(found.string, *found.span())
    return [Piece(*part.span(), ("point", "dot") if part[0] == "." else whole_number(part[0])) for part in parts]


ORDINAL = re.compile(r"([0-9]{1,3}(?:,[0-9]{3}){1,3}|[0-9]{1,12})(?:st|nd|rd|th)\b")


def read_ordinal(found: re.Match[str]) -> list[Piece]:
    return _whole(found, ordinal(int(found[1].replace(",", ""))))


DECADE = re.compile(r"([0-9]{1,4})('?)s\b")


def read_decade(found: re.Match[str]) -> list[Piece]:
    """And any other plural of a number. 30s may also be seconds."""
    digits = found[1]
    plurals = [numerals.plural(said) for said in (*whole_number(digits)[:1], *numerals.in_pairs(digits))]
    plurals += [said[4:] for said in plurals if re.fullmatch(r"one (?:hundred|thousand)s", said)]
    return _whole(found, tuple(plurals), () if found[2] else joined(amount(digits), ("seconds", "second")))


HEIGHT = re.compile(r"""([0-9]{1,2})' ?(1[01]|[0-9])(?![0-9])(?:"|''|”)?""")


def read_height(found: re.Match[str]) -> list[Piece]:
    feet, inches = (words(int(number)) for number in found.groups())
    return _whole(found, joined([feet], ("foot", "feet", ""), [inches], ("", "inches")))
