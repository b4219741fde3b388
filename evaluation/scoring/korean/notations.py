"""Reads numbers that are written in a notation of their own: dates, times, phone numbers, fractions and money."""

import re

from evaluation.scoring.korean import numerals
from evaluation.scoring.korean.cardinals import NUMBER, say, scale_of_one
from evaluation.scoring.korean.context import Context
from evaluation.scoring.korean.counters import ALSO_PARTICLES, ENDING, LABELS, NATIVE, SCALES, SINO
from evaluation.scoring.korean.numerals import distinct
from evaluation.scoring.korean.symbols import CURRENCIES
from evaluation.scoring.lattice import Choices
from evaluation.scoring.utterance import Piece

DATE = re.compile(r"([0-9]{1,4})([-/]|\. ?)([0-9]{1,2})\2([0-9]{1,4})(?![0-9]|[-/.][0-9])(일(?![요가-힣]{2}))?")
YEAR_AND_MONTH = re.compile(r"((?:19|20)[0-9]{2})([-/.])(1[0-2]|0?[1-9])(?![0-9]|[-/.][0-9])(월)?")
TIME = re.compile(
    r"([01]?[0-9]|2[0-4]) ?: ?([0-5][0-9])(?![0-9])"
    rf"(?::([0-5][0-9])(?![0-9])초?|분| 분(?={ENDING})|(?<=00)시(?![작간]))?"
)
RATIO = re.compile(f"({NUMBER}) ?: ?(?={NUMBER})")
SLASH = re.compile(f"(?:([0-9]{{1,3}}) (?=[1-9]/[2-9]))?({NUMBER}) ?/ ?({NUMBER})")
VERSION = re.compile(r"[0-9]{1,3}(?:\.[0-9]{1,3}){2,5}(?![0-9])")
_AMOUNT = f"(?:{NUMBER}[{SCALES}]+ ?(?=[0-9])){{0,4}}{NUMBER}(?:[{SCALES}]+(?!큼))?"
MONEY = re.compile(f"([{re.escape(''.join(CURRENCIES))}])( ?-)? ?({_AMOUNT})")
DIGIT_STRING = re.compile(
    r"""
      [0-9]{2,4}\)[- ]?[0-9]{3,4}[-. ][0-9]{4}(?!-?[0-9])  # (02) 553-7100
    | 0[0-9]{1,3}[-. ]+[0-9]{3,4}[-. ]+[0-9]{4}(?!-?[0-9]) # 010 2345 6789
    | [0-9]{2,4}[-.][0-9]{3,4}[-.][0-9]{4}(?!-?[0-9])      # 555.555.5555
    | [0-9]+(?:-[0-9]+){2,}                             # an account
    | [0-9]{3,}-[0-9]{4,}                               # 1588-1234
    | 1[568][0-9]{2}\ [0-9]{4}(?!\ ?[0-9년원])           # 1588 1234
    | 0[0-9]{2,}-[0-9]+
    | 0[0-9]{3,}
    | [0-9]{21,}
    | [0-9]{1,2}·[0-9]{2}                               # days in history: 6·25
    | [0-9]{1,2}[.·][0-9]{1,2}(?=\ ?(?:절|전쟁|운동|혁명|민주|광복|사건))
    """,
    re.VERBOSE,
)

_DIGIT_STRING_PART = re.compile("(?P<round>(?<=-)[1-9]000(?![-0-9]))|0|[1-9]+|[^0-9]+")
_UNBROKEN_PHONE = re.compile("(02|0[13-8][0-9])([0-9]{3,4})([0-9]{4})")
_PAIR = re.compile("([1-9][0-9]{0,9})-([1-9][0-9]{0,9})")
_YEARS_OR_ROUND = re.compile("(?:19|20)..-(?:19|20)..|(?!1[568]00-)[0-9]+00-[0-9]+00")
_AMOUNT_PART = re.compile(f"({NUMBER})([{SCALES}]*)")
_DATE_CUE = re.compile(r" ?\(?[월화수목금토일](?:요일|\))|부터|에(?![서는])| ?오[전후]| ?[0-9]+[시:]")
_FRACTION_CUE = re.compile(
    "만|씩|쯤|[을를] | ?(?:정도|가량|이상|이하|수준)|으?로 (?:줄|늘|나[누눠]|[자잘][르라])|까지 채"
)
_RATIO_CUE = re.compile("으?로|의| ?(?:비율|희석)")


def read_date(found: re.Match[str], context: Context) -> list[Piece] | None:
    first, separator, second, third = found.group(1, 2, 3, 4)
    if len(third) == 4:
        orders = [(third, first, second), (third, second, first)]
    elif len(first) == 4 or len(first) == 2:
        orders = [(first, second, third)]
    else:
        return None
    readings = [
        f"{year_said} 년 {day_said}"
        for year, month, day in orders
        for year_said in (numerals.digit_by_digit(year) if year.startswith("0") else say(year))
        for day_said in _month_and_day(month, day)
    ]
    if readings and len(first) == len(third) == 2 and separator == "-":
        readings += numerals.digit_by_digit(first + second + third)
    return [Piece(*found.span(), distinct(readings))] if readings else None


def read_year_and_month(found: re.Match[str], context: Context) -> list[Piece] | None:
    year, separator, month, counter = found.groups()
    follower = context.tables.counter_or_unit.match(context.text, found.end())
    if not counter and follower and " " not in follower[0] and follower["counter"] not in ALSO_PARTICLES:
        return None  # 2000.5mg
    dates = tuple(f"{said} 년 {say(month, SINO, '월')[0]}월" for said in say(year))
    decimals = say(found[0]) if separator == "." and not counter else ()
    return [Piece(*found.span(), dates + decimals)]


def _month_and_day(month: str, day: str) -> Choices:
    """Empty where there is no such day."""
    if not (month.isdigit() and day.isdigit() and 1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return ()
    return (f"{say(month, SINO, '월')[0]}월 {say(day)[0]} 일",)


def read_time(found: re.Match[str], context: Context) -> list[Piece]:
    hour, minute, second = found.groups("00")
    minutes = [f" {say(minute)[0]} 분"]
    if minute == "00":
        minutes.insert(0, "")
    elif minute == "30" and not found[0].endswith("분"):
        minutes.append(" 반")
    seconds = f" {say(second)[0]} 초" if second != "00" else ""
    readings = [f"{said} 시{rest}{seconds}" for said in say(hour, NATIVE, "시") for rest in minutes]
    may_be_ratio = context.is_answer or _RATIO_CUE.match(context.text, found.end())
    if may_be_ratio and found[0][-1].isdigit() and not found[3] and "0" not in (hour[0], minute[0]):
        readings.append(f"{say(hour)[0]} 대 {say(minute)[0]}")
    return [Piece(*found.span(), tuple(readings))]


def read_ratio(found: re.Match[str], context: Context) -> list[Piece]:
    return [Piece(*found.span(), tuple(f"{said} 대 " for said in say(found[1])))]


def read_slash(found: re.Match[str], context: Context) -> list[Piece]:
    """A fraction, a month and day, or a pair such as a blood pressure."""
    whole, top, bottom = found.groups()
    text, end = context.text, found.end()
    fraction = f"{say(bottom)[0]}분의 {say(top)[0]}"
    if whole:
        said = say(whole)[0]
        particle = "와" if said[-1] in "이사오구" else "과"
        return [Piece(found.start(), end, (f"{said}{particle} {fraction}", f"{said} {fraction}"))]
    if top.isdigit() and bottom.isdigit() and int(top) > int(bottom) >= 20:
        pairs = (f"{say(top)[0]}{word} {say(bottom)[0]}" for word in ("에", "", " 대", " 슬래시", " 오버"))
        return [Piece(found.start(), end, (*pairs, fraction))]
    if text.startswith("분기", end):
        return [Piece(found.start(), end, (say(top)[0] + say(bottom)[0], fraction))]
    dates = _month_and_day(top, bottom)
    if dates and text.startswith("일", end):
        return [Piece(found.start(), end, (dates[0].removesuffix("일"), fraction))]
    if not dates or context.is_answer:
        return [Piece(found.start(), end, (fraction, *dates))]
    if int(top) >= int(bottom) or bottom.startswith("0") or _DATE_CUE.match(text, end):
        return [Piece(found.start(), end, (*dates, fraction))]
    is_measured = context.tables.counter_or_unit.match(text, end)
    if is_measured or _FRACTION_CUE.match(text, end) or text.endswith(("의 ", "과", "와", "-"), 0, found.start()):
        return [Piece(found.start(), end, (fraction,))]
    context.doubt(found[0], (fraction, *dates))
    return [Piece(found.start(), end, (fraction, *dates))]


def read_version(found: re.Match[str], context: Context) -> list[Piece]:
    parts = [say(part)[0] for part in found[0].split(".")]
    return [Piece(*found.span(), (" 점 ".join(parts), " 쩜 ".join(parts)))]


def read_money(found: re.Match[str], context: Context) -> list[Piece]:
    """The sign is written first and said last."""
    pieces = [Piece(found.start(), found.start(3), ("마이너스 " if found[2] else "",))]
    for part in _AMOUNT_PART.finditer(context.text, *found.span(3)):
        pieces.append(Piece(*part.span(1), say(part[1], SINO, scale_of_one(context.text, part.start(), part[2][:1]))))
    names = CURRENCIES[found[1]]
    if not context.text.startswith((*names, *(f" {name}" for name in names)), found.end()):
        last = pieces.pop()
        scale = context.text[last.end : found.end()]
        readings = tuple(f"{said}{scale} {name}" for said in last.readings for name in names)
        pieces.append(Piece(last.start, found.end(), readings))
    return pieces


def read_digit_string(found: re.Match[str], context: Context) -> list[Piece] | None:
    """Each zero is 공 or 영, and each break may be said."""
    if _is_range(found, context):
        return None
    if phone := _UNBROKEN_PHONE.fullmatch(context.text, *found.span()):
        pieces = _digits(context.text, *phone.span(1))
        for start, end in (phone.span(2), phone.span(3)):
            pieces += Piece(start, start, ("", "에 ")), *_digits(context.text, start, end)
        return pieces
    return _digits(context.text, *found.span())


def _is_range(found: re.Match[str], context: Context) -> bool:
    """250-1000mg and 2020-2024 have the shape of phone numbers."""
    pair = _PAIR.fullmatch(found[0])
    if not pair or int(pair[1]) >= int(pair[2]):
        return False
    follower = context.tables.counter_or_unit.match(context.text, found.end())
    is_measured = follower and follower["counter"] not in LABELS | ALSO_PARTICLES and " " not in follower[0]
    return bool(is_measured or _YEARS_OR_ROUND.fullmatch(found[0]))


def _digits(text: str, start: int, end: int) -> list[Piece]:
    pieces = []
    for part in _DIGIT_STRING_PART.finditer(text, start, end):
        if part["round"]:
            readings = numerals.digit_by_digit(part[0]) + say(part[0])  # 1577-1000 may end in 천
        elif part[0].isdigit():
            readings = numerals.digit_by_digit(part[0])
        else:
            readings = (" ", "에 ", " 다시 ", "의 ") if "-" in part[0] else (" ", "에 ")
        pieces.append(Piece(*part.span(), readings))
    return pieces
