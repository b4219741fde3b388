"""Reads a number, or a range, by what stands around it."""

import re
from string import ascii_letters

from kolisten.evaluation.scoring.korean import amounts, latin
from kolisten.evaluation.scoring.korean.cardinals import NUMBER, RANGE_WORDS, say, say_range, scale_of_one
from kolisten.evaluation.scoring.korean.context import Context
from kolisten.evaluation.scoring.korean.counters import (
    AFTER_SHORT_YEAR,
    ALSO_PARTICLES,
    BOTH,
    BOTH_NATIVE_FIRST,
    ENDING,
    LABELS,
    MEASURES,
    NATIVE,
    SCALES,
    SINO,
    WORD_ENDS,
    Systems,
)
from kolisten.evaluation.scoring.korean.numerals import NumberSystem
from kolisten.evaluation.scoring.korean.symbols import CENTS, CURRENCIES, SAID_BEFORE_NUMBER
from kolisten.evaluation.scoring.lattice import Choices, distinct
from kolisten.evaluation.scoring.utterance import Piece

QUANTITY = re.compile(NUMBER)
RANGE = re.compile(f"({NUMBER})( ?[~-] ?|(?<![0-9.,]{{2}}), ?(?=[1-9][가-힣]))({NUMBER})")

_STANDS_ALONE = re.compile(ENDING)
# A short word that is not a particle may be a counter that no table knows.
_MAY_BE_COUNTER = re.compile(
    f"(?! ?(?:{ENDING}(?<=[가-힣])|[다죠야임](?![가-힣])|내지|또는|이[상하내]|미만|초과|정도|빼기))"
    f"( [가-힣]{{1,2}}?|[가-힣]{{1,3}}?)(?<!요)(?!요){ENDING}"
)
_ALWAYS_SINO_AFTER = re.compile(r"(?<=\b제)|(?<=분의)|(?<=분의 )")
_SCALE_BEFORE = re.compile(f"(?<=[0-9][{SCALES}])|(?<=[0-9][{SCALES}] )")
_CODE_BEFORE = re.compile(r"(?:(?:번호|자리|코드)\S{0,2} ?|(?:코로나|오메가|점)[ -]?|[A-Za-zα-ω+]-?)$")
_MEASURE_BEFORE = re.compile(f"(?:{MEASURES})[은는이가]? $")
# A numeral as such, and the second number of a ratio or a score, are never 하나, 둘, 셋.
_NUMERAL_BEFORE = re.compile("(?:숫자|[0-9] ?[:대]) ?$")
_AFTER_SHORT_YEAR = re.compile(AFTER_SHORT_YEAR)
_SIGN_IN_HANGUL = re.compile("(?:영[상하]|마이너스) ?$")
_NAME_GOES_ON = re.compile("[A-Za-z+]")
_EMERGENCY_NUMBERS = {"112", "114", "119", "1339"}
_CALL = re.compile("(?:에|로|으로|를|도)? ?(?:전화|신고|연락|구급|부르|불러|불렀|거세|걸어)")
_SIGN_OF = {"달러": "$", "유로": "€"}
_SCALED_COUNTER = re.compile(f"[{SCALES}]+ ?[원명개]?")
# How a hyphen is said in an address, a score or a room number, where it marks no range.
_HYPHEN_WORDS = ("다시", "대", "의", "에")


def read_quantity(found: re.Match[str], context: Context) -> list[Piece]:
    written, (start, end) = found[0], found.span()
    follower = context.tables.counter_or_unit.match(context.text, end)
    systems, counter = _choose(written, start, end, follower, context)
    if len(written) == 2:
        if follower and written == "00" and counter == "분":
            return [Piece(start, follower.end(), ("", "영 분"))]  # the minutes of 6시 00분 may be left out
        if _AFTER_SHORT_YEAR.match(context.text, end):
            systems += (NumberSystem.DIGITS,)
    readings = say(written, systems, counter)
    if counter or not follower:
        return [Piece(start, end, readings)]
    symbol = follower[0].lstrip()
    if (sign := _SIGN_OF.get(symbol, symbol)) in CENTS and (cents := amounts.in_cents(written, sign)):
        names = CURRENCIES.get(symbol, (symbol,))
        whole = tuple(f"{said} {name}" for said in readings for name in names)
        return [Piece(start, follower.end(), whole + cents)]
    return _with_unit(Piece(start, end, readings), follower, context)


def read_range(found: re.Match[str], context: Context) -> list[Piece] | None:
    low, sign, high = found[1], found[2].strip(), found[3]
    start, end = found.span()
    follower = context.tables.counter_or_unit.match(context.text, end)
    if sign == "," and not (follower and int(high[0]) == int(low[0]) + 1):
        return None
    systems, counter = _choose(high, start, end, follower, context)
    systems = tuple(system for system in systems if system in BOTH) or SINO
    in_full = context.reads_ranges_in_full
    words: Choices = ("",) if sign == "," else RANGE_WORDS if in_full else RANGE_WORDS[:1]
    readings = say_range(low, high, systems, counter, _repeated(follower, context) if in_full else (), words)
    if sign == "-":
        as_name = tuple(f"{say(low)[0]} {word} {say(high)[0]}" for word in _HYPHEN_WORDS)
        rises = float(low.replace(",", "")) < float(high.replace(",", ""))
        if not rises and counter != "시":
            readings = as_name
        elif not follower or counter in LABELS:
            readings += as_name
    return _with_unit(Piece(start, end, readings), follower, context)


def _with_unit(number: Piece, follower: re.Match[str] | None, context: Context) -> list[Piece]:
    if not (follower and follower["unit"]):
        return [number]
    pieces = [number, latin.unit_piece(*follower.span("unit"), context)]
    if word := SAID_BEFORE_NUMBER.get(follower["unit"].lower()):
        pieces.insert(0, Piece(number.start, number.start, ("", word)))
        if sign := _SIGN_IN_HANGUL.search(context.text, max(0, number.start - 5), number.start):
            pieces.insert(0, Piece(sign.start(), sign.start(), ("", word)))  # 영하 8℃ is also 섭씨 영하 팔 도
    return pieces


def _repeated(follower: re.Match[str] | None, context: Context) -> Choices:
    """The counter or unit of a range, which may also be said after its first number: 이 일에서 삼 일."""
    if not follower:
        return ()
    if follower["unit"]:
        return context.tables.units[follower["unit"].lower()][:2]
    scaled = _SCALED_COUNTER.match(context.text, follower.start("counter"), follower.end() + 5)
    if scaled and follower["counter"] in SCALES:
        return distinct((scaled[0].strip(), follower["counter"]))
    return (follower["counter"],)


def _choose(
    written: str, start: int, end: int, follower: re.Match[str] | None, context: Context
) -> tuple[Systems, str]:
    """The systems in which a number may be read, and its counter if it has one."""
    text = context.text
    counter = (follower and follower["counter"]) or ""
    if "." in written or (start and _ALWAYS_SINO_AFTER.match(text, start)):
        return SINO, counter if counter in SCALES else ""
    if not follower:
        return _without_counter(written, start, end, context), ""
    if unit := follower["unit"]:
        if context.tables.counters.get(context.tables.units[unit.lower()][0]) == NATIVE:
            return NATIVE, ""  # 2hr is 두 시간
        if unit == "A":
            return _without_counter(written, start, end, context), ""  # more often a name than amperes: 101A호
        is_name = written == "0" or (len(unit) == 1 and unit.isupper())  # 제로 퍼센트, 5G
        return (NumberSystem.SINO, NumberSystem.ENGLISH) if is_name else SINO, ""
    if counter == "번" and text.startswith(" 째", follower.end()):
        return NATIVE, "번째"
    if len(counter) == 1 and text[end] == " " and not WORD_ENDS.match(text, follower.end()):
        return _without_counter(written, start, end, context), ""  # the 시 of 3 시작합니다 is no counter
    systems = _before_counter(written, start, follower, context)
    return systems, scale_of_one(text, start, counter) if counter in SCALES else counter


def _follows_letter(text: str, start: int) -> bool:
    return start > 0 and text[start - 1] in ascii_letters


def _is_code(text: str, start: int) -> bool:
    return bool(_CODE_BEFORE.search(text, max(0, start - 8), start))


def _before_counter(written: str, start: int, follower: re.Match[str], context: Context) -> Systems:
    text, counter = context.text, follower["counter"]
    systems = context.tables.counters[counter]
    if counter in context.tables.senses and not context.answers:
        systems = _resolve(written, start, follower, context)
    elif systems == NATIVE and (_SCALE_BEFORE.match(text, start) or not WORD_ENDS.match(text, follower.end())):
        systems = BOTH_NATIVE_FIRST  # as in 1만 5명, or in 2병원, where 병 only starts an unknown word

    if counter in LABELS:
        if NumberSystem.SINO in systems and "," not in written and (len(written) > 2 or written[0] == "0"):
            systems += (NumberSystem.DIGITS,)
    elif counter in ALSO_PARTICLES and (written in _EMERGENCY_NUMBERS or _is_code(text, start)):
        systems += (NumberSystem.DIGITS, NumberSystem.ENGLISH)
    elif written in _EMERGENCY_NUMBERS and not WORD_ENDS.match(text, follower.end()):
        systems += (NumberSystem.DIGITS,)  # 119대원 is 일일구 대원
    if _follows_letter(text, start):
        systems += (NumberSystem.SINO, NumberSystem.ENGLISH)  # the 1 of B1층 may be said 원
    return systems


def _may_count(written: str, end: int, context: Context) -> bool:
    """Whether the next word may be a counter. An answer's 1망 may be the reference's 한 망, but 1우 is not 한우."""
    if not (word := _MAY_BE_COUNTER.match(context.text, end)):
        return False
    counter = word[1].lstrip()
    if context.is_answer:
        return f"{say(written, NATIVE)[0]} {counter[0]}" in context.spellings
    if counter == word[1]:  # a word after a space is seldom a counter, so it is not worth a warning
        _note_doubt(written, BOTH, counter, context)
    return True


def _without_counter(written: str, start: int, end: int, context: Context) -> Systems:
    text = context.text
    if "," in written:
        return SINO
    if (written[0] == "0" and len(written) > 1) or (written in _EMERGENCY_NUMBERS and _CALL.match(text, end)):
        return (NumberSystem.DIGITS,)
    systems = SINO
    if _STANDS_ALONE.match(text, end) and not _NUMERAL_BEFORE.search(text, max(0, start - 4), start):
        systems += (NumberSystem.ALONE,)
    if not _follows_letter(text, start) and _may_count(written, end, context):
        systems += NATIVE
    if _is_code(text, start) or _NAME_GOES_ON.match(text, end) or text[start - 1 : start].isalpha():
        systems += (NumberSystem.DIGITS, NumberSystem.ENGLISH)
    elif (len(written) > 2 or written == "0") and not _MEASURE_BEFORE.search(text, max(0, start - 5), start):
        systems += (NumberSystem.DIGITS,)
    return systems


def _resolve(written: str, start: int, follower: re.Match[str], context: Context) -> Systems:
    """Which of a counter's two meanings a reference intends."""
    counter = follower["counter"]
    if context.respells:
        spelled_out = tuple(system for system in BOTH if say(written, (system,))[0] + counter in context.respells)
        if len(spelled_out) == 1:
            return spelled_out
    systems = context.tables.senses[counter].resolve(context.text, start, follower.end())
    if len(systems) > 1 and context.ambiguities is not None:
        _note_doubt(written, systems, counter, context)
    return systems


def _note_doubt(written: str, systems: Systems, counter: str, context: Context) -> None:
    readings = distinct(f"{say(written, (system,), counter)[0]} {counter}" for system in systems)
    if len(readings) > 1:
        context.doubt(written + counter, readings, counter)
