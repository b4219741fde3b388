"""Reads a number, or a range, by what stands around it."""

import re

from evaluation.scoring import latin
from evaluation.scoring.cardinals import NUMBER, RANGE_WORDS, say, say_range
from evaluation.scoring.counters import BOTH, LABELS, NATIVE, PARTICLES, SCALES, SINO, SUFFIXES, Systems
from evaluation.scoring.numerals import Choices, System, distinct
from evaluation.scoring.pieces import Ambiguity, Context, Piece
from evaluation.scoring.senses import SINO_IN_BOTH_SENSES

QUANTITY = re.compile(NUMBER)
RANGE = re.compile(f"({NUMBER})( ?[~-] ?|(?<![0-9.,]{{2}}), ?(?=[1-9][가-힣]))({NUMBER})")

_WORD_ENDS = re.compile(f"(?![가-힣])|{PARTICLES}|{SUFFIXES}")
_NOUN_FOLLOWS = re.compile(f" ?(?!(?:{PARTICLES})(?![가-힣])|입니|이[에었라고면])[가-힣]")
_ALWAYS_SINO_AFTER = re.compile(r"(?:\b제|분의 ?)$")
_SCALE_BEFORE = re.compile(f"[0-9][{SCALES}]+ ?$")
_CODE_BEFORE = re.compile(r"(?:번호|자리|코드|코로나)\S{0,2} ?$|[A-Za-z가-힣]-?$")
_EMERGENCY_NUMBERS = {"112", "114", "119", "1339"}
_SCALED_COUNTER = re.compile(f"[{SCALES}]+ ?[원명개]?")
# What a hyphen may be when it joins no range: an address, a score, a room.
_HYPHEN_WORDS = ("다시", "대", "의", "에")


def read_quantity(found: re.Match[str], context: Context) -> list[Piece]:
    start, end = found.span()
    follower = context.tables.counter_or_unit.match(context.text, end)
    systems, counter = _choose(found[0], start, end, follower, context)
    return [Piece(start, end, say(found[0], systems, counter)), *_unit(follower, context)]


def read_range(found: re.Match[str], context: Context) -> list[Piece] | None:
    low, sign, high = found[1], found[2].strip(), found[3]
    start, end = found.span()
    follower = context.tables.counter_or_unit.match(context.text, end)
    if sign == "," and not (follower and int(high[0]) == int(low[0]) + 1):
        return None
    systems, counter = _choose(high, start, end, follower, context)
    systems = tuple(system for system in systems if system in BOTH) or SINO
    words: Choices = ("",) if sign == "," else RANGE_WORDS
    if sign == "-":
        rises = float(low.replace(",", "")) < float(high.replace(",", ""))
        if not rises and counter != "시":
            words = _HYPHEN_WORDS
        elif not follower or counter in LABELS:
            words += _HYPHEN_WORDS
    readings = say_range(low, high, systems, counter, _repeated(follower, context), words)
    return [Piece(start, end, readings), *_unit(follower, context)]


def _unit(follower: re.Match[str] | None, context: Context) -> list[Piece]:
    return [latin.unit_piece(*follower.span("unit"), context)] if follower and follower["unit"] else []


def _repeated(follower: re.Match[str] | None, context: Context) -> Choices:
    """What follows a range, as it may also be said after the range's first number."""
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
    near = max(0, start - 8)
    if "." in written or (start and _ALWAYS_SINO_AFTER.search(text, near, start)):
        return SINO, counter if counter in SCALES else ""
    in_name = text[start - 1 : start].isascii() and text[start - 1 : start].isalpha()
    if not follower:
        return _without_counter(written, start, end, context), ""
    if not counter:
        # 5G and 2T are names as often as they are quantities.
        return (System.SINO, System.ENGLISH) if follower["unit"].isupper() and len(follower["unit"]) == 1 else SINO, ""

    if counter == "번" and text.startswith(" 째", follower.end()):
        return NATIVE, "번째"
    systems = context.tables.counters[counter]
    if counter in context.tables.senses and not context.is_answer:
        systems = _resolve(written, start, follower, context)
    elif systems == NATIVE and (_SCALE_BEFORE.search(text, near, start) or not _WORD_ENDS.match(text, follower.end())):
        systems = (System.NATIVE, System.SINO)
    if in_name:
        systems += (System.SINO, System.ENGLISH)
    if text[end] == " " and not _WORD_ENDS.match(text, follower.end()):
        systems += _without_counter(written, start, end, context)  # 119 구급차, 3 세탁기
    elif counter in ("과", "도", "만", "인", "일", "면") and written in _EMERGENCY_NUMBERS:
        systems += (System.DIGITS,)
    if counter in LABELS and System.SINO in systems and "," not in written:
        if written.startswith("0") or counter == "학번":
            systems += (System.DIGITS,)
        elif len(written) > 2:
            systems += (System.DIGITS,)
    return systems, counter


def _without_counter(written: str, start: int, end: int, context: Context) -> Systems:
    text = context.text
    if "," in written:
        return SINO
    if written.startswith("0") and len(written) > 1:
        return (System.DIGITS,)
    if written in _EMERGENCY_NUMBERS:
        return (System.DIGITS, System.SINO)
    systems: Systems = (System.SINO, System.ALONE)
    if _NOUN_FOLLOWS.match(text, end):
        systems += NATIVE  # it may be a counter that no table knows
    in_code = _CODE_BEFORE.search(text, max(0, start - 8), start)
    if len(written) > 2 or in_code or written == "0":
        systems += (System.DIGITS,)
    if in_code or latin.LETTER.match(text, end):
        systems += (System.ENGLISH,)
    return systems


def _resolve(written: str, start: int, follower: re.Match[str], context: Context) -> Systems:
    """Which of a counter's two meanings a reference intends."""
    counter = follower["counter"]
    number = int(written.replace(",", ""))
    systems = context.tables.senses[counter].resolve(number, context.text, start, follower.end())
    if context.respells:
        spelled_out = tuple(system for system in BOTH if say(written, (system,))[0] + counter in context.respells)
        if len(spelled_out) == 1 and (len(systems) > 1 or spelled_out != systems):
            return spelled_out
    if len(systems) > 1:
        readings = distinct(f"{say(written, (system,), counter)[0]} {counter}" for system in systems)
        if len(readings) > 1:
            context.ambiguities.append(Ambiguity(context.text[start : follower.end()], readings))
    return (*NATIVE, *SINO) if systems == NATIVE and counter in SINO_IN_BOTH_SENSES else systems
