"""Reads numbers that are written in a notation of their own: dates, ratios, fractions and phone numbers."""

import re

from kolisten.evaluation.scoring.korean import numerals
from kolisten.evaluation.scoring.korean.cardinals import NUMBER, RANGE_WORDS, say, say_range
from kolisten.evaluation.scoring.korean.context import Context
from kolisten.evaluation.scoring.korean.counters import ALSO_PARTICLES, LABELS, MEASURES, SINO, WORD_ENDS
from kolisten.evaluation.scoring.lattice import Choices, distinct
from kolisten.evaluation.scoring.utterance import Piece

DATE = re.compile(r"([0-9]{1,4})([-/]|\. ?)([0-9]{1,2})\2([0-9]{1,4})(?![0-9]|[-/.][0-9])(일(?![요가-힣]{2}))?")
YEAR_AND_MONTH = re.compile(r"((?:19|20)[0-9]{2})([-/.])(1[0-2]|0?[1-9])(?![0-9]|[-/.][0-9])(월)?")
DOTTED_DAY = re.compile(
    r"(?P<month>[01]?[0-9])(?P<point>\.|\. (?=[0-9]{1,2}\.(?![0-9])))(?P<day>[0-3]?[0-9])"
    r"(?: ?[~-] ?(?P<last_month>[01]?[0-9])\.(?P<last_day>[0-3]?[0-9]))?(?![0-9]|\.[0-9]| ?[~-] ?[0-9])"
)
RATIO = re.compile(f"({NUMBER}) ?: ?(?={NUMBER})")
SLASH = re.compile(f"(?:([0-9]{{1,3}}) (?=[1-9]/[2-9]))?({NUMBER}) ?/ ?({NUMBER})")
VERSION = re.compile(r"[0-9]{1,3}(?:\.[0-9]{1,3}){2,5}(?![0-9])")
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
_NAMES_DAY = re.compile(r"월|[0-9](?:/|\. )[0-9]|[화수목금토일](?:요일|\))")
_WEEKDAY = re.compile(r"\.? ?\(?[월화수목금토일](?:요일|\))")
_DATE_CUE = re.compile(rf"{_WEEKDAY.pattern}|부터|에(?![서는])| ?오[전후]| ?[0-9]+[시:]")
_FRACTION_CUE = re.compile(
    "만|씩|쯤|[을를] | ?(?:정도|가량|이상|이하|수준)|으?로 (?:줄|늘|나[누눠]|[자잘][르라])|까지 채"
)
# Words before or after a number such as 12.25 that show it to be a decimal.
_DECIMAL_BEFORE = re.compile(
    f"{MEASURES}|평점|학점|별점|규모|진도|버전|확률|[금환]리|[가-힣]율|계수|소수|[-+×÷=*A-Za-z] ?$"
)
_DECIMAL_AFTER = re.compile(
    r"[A-Za-z]| ?[+×÷=*/:]|(?:[을를이가에]|으?로|에서|보다)? ?"
    "(?:이[상하]|미만|초과|정도|가량|만점|버전|곱|더[하해한]|빼|나[누눠눈]|반올림"
    "|높|낮(?![ 에])|[크큰작]|[오올][르라랐]|떨어)"
)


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
        return None  # a decimal, as in 2000.5mg
    dates = tuple(f"{said} 년 {say(month, SINO, '월')[0]}월" for said in say(year))
    decimals = say(found[0]) if separator == "." and not counter else ()
    return [Piece(*found.span(), dates + decimals)]


def _month_and_day(month: str, day: str) -> Choices:
    """The reading of a month and day. It is empty if there is no such day."""
    if not (month.isdigit() and day.isdigit() and 1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return ()
    return (f"{say(month, SINO, '월')[0]}월 {say(day)[0]} 일",)


def read_dotted_day(found: re.Match[str], context: Context) -> list[Piece] | None:
    """12.25 is Christmas Day as well as a decimal, unless the sentence is about an amount."""
    text, (start, end) = context.text, found.span()
    if context.is_answer and " " not in found["point"] and not _NAMES_DAY.search(context.spellings):
        return None  # or the decimals 1.2 and 1.02 would be equal, as two ways to write one day
    dates, last = _month_and_day(found["month"], found["day"]), found["last_day"]
    if last:
        ends = _month_and_day(found["last_month"], last)
        dates = tuple(f"{first}{word} {final}" for first in dates for word in RANGE_WORDS for final in ends)
    if not dates:
        return None
    follower = context.tables.counter_or_unit.match(text, end)
    if follower and follower[0] == "일" and len(last or found["day"]) == 2:
        dates = tuple(date.removesuffix("일") for date in dates)
    elif follower and (follower["unit"] or " " not in follower[0] or WORD_ENDS.match(text, follower.end())):
        return None
    if _DECIMAL_AFTER.match(text, end) or _DECIMAL_BEFORE.search(text, max(0, start - 12), start):
        return None
    if " " in found["point"]:
        return [Piece(start, end, dates)]
    if last:
        low, high = f"{found['month']}.{found['day']}", f"{found['last_month']}.{last}"
        decimals = say_range(low, high, SINO, "", (), RANGE_WORDS)
    else:
        decimals = say(found[0])
    if _WEEKDAY.match(text, end):
        return [Piece(start, end, dates + (decimals if context.is_answer else ()))]
    context.doubt(found[0], (decimals[0], dates[0]))
    return [Piece(start, end, decimals + dates)]


def read_ratio(found: re.Match[str], context: Context) -> list[Piece]:
    return [Piece(*found.span(), tuple(f"{said} 대 " for said in say(found[1])))]


def read_slash(found: re.Match[str], context: Context) -> list[Piece]:
    """Reads a fraction (2/3), a month and day (12/25), or a pair such as a blood pressure (120/80)."""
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


def read_digit_string(found: re.Match[str], context: Context) -> list[Piece] | None:
    """Reads a phone number or a code digit by digit. A zero is 공 or 영, and a break may be said as 에."""
    if _is_range(found, context):
        return None
    if phone := _UNBROKEN_PHONE.fullmatch(context.text, *found.span()):
        pieces = _digits(context.text, *phone.span(1))
        for start, end in (phone.span(2), phone.span(3)):
            pieces += Piece(start, start, ("", "에 ")), *_digits(context.text, start, end)
        return pieces
    return _digits(context.text, *found.span())


def _is_range(found: re.Match[str], context: Context) -> bool:
    """Whether a string with the shape of a phone number is really a range, such as 250-1000mg or 2020-2024."""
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
