"""Reads signs that stand beside or between numbers."""

import re

from evaluation.scoring.korean.cardinals import RANGE_WORDS
from evaluation.scoring.korean.context import Context
from evaluation.scoring.korean.counters import SCALES
from evaluation.scoring.korean.symbols import SIGNS, TEMPERATURES
from evaluation.scoring.lattice import Choices
from evaluation.scoring.utterance import Piece

SIGN = re.compile(f"(?<=[0-9m])x(?=[0-9])|(?<=[A-Za-z])/|(?![x/])[{re.escape(''.join(SIGNS))}]")
BETWEEN = re.compile(r"[~-](?= ?(?:오전|오후|밤|새벽|저녁|영[상하])? ?[-₩$]?[0-9])|~(?= ?[월화수목금토일])")
MINUS = re.compile(r"-(?=[₩$]?([0-9][0-9.,]*)(?:~-?[0-9.]+)? ?(.?))")

_QUANTITY_BEFORE = re.compile(r"(?:[0-9] ?[^ 0-9.,!?~요다죠-]{0,3}(?: [원반])?|요일|\b[월화수목금토일]) ?$")
_PERIOD_END = re.compile(
    r" ?(?:오전|오후|밤|새벽|저녁)? ?"
    r"(?:[0-9]{1,2}:[0-9]{2}|(?: ?[0-9]{1,4} ?[년월일시분]){1,5}(?: ?반)?|[월화수목금토일](?:요일)?"
    r"|[0-9]{4}(?:[-./][0-9]{1,2}){2}|[0-9]{1,4} ?(?:층|쪽|페이지|학년|세(?![트대기])))(?![0-9:간]| ?까지)"
)
_SHARED_COUNTER = re.compile(f"(?<=[{SCALES}])[~-] ?[0-9][0-9,.]* ?[{SCALES}]+ ?([원명개])")


def read_sign(found: re.Match[str], context: Context) -> list[Piece]:
    return [Piece(*found.span(), SIGNS[found[0]])]


def read_between(found: re.Match[str], context: Context) -> list[Piece] | None:
    """The sign in 9시~6시. Anywhere else a tilde is a friendly flourish."""
    text, (start, end) = context.text, found.span()
    if not _QUANTITY_BEFORE.search(text, max(0, start - 8), start):
        return None
    words = tuple(f"{word} " for word in RANGE_WORDS)
    if shared := _SHARED_COUNTER.match(text, start):
        words += tuple(f" {shared[1]}{word}" for word in words)  # 1만~2만 원
    if found[0] == "~":
        return [Piece(start, end, words)]
    if text[start - 1] == " " and text[end] != " ":
        return None  # a minus
    return [Piece(start, end, (*words, " "))]


def close_periods(pieces: list[Piece], text: str) -> list[Piece]:
    """A period that opens with 부터 may close with a 까지 that is not written."""
    closings = {
        period.end()
        for start, end, readings in pieces
        if (period := _PERIOD_END.match(text, max(text.rfind("~", start, end), text.rfind("-", start, end), start) + 1))
        and any("부터" in reading for reading in readings)
    }
    closings.difference_update(position for piece in pieces for position in range(piece.start + 1, piece.end))
    return sorted([*pieces, *(Piece(position, position, ("", "까지")) for position in closings)])


def read_minus(found: re.Match[str], context: Context) -> list[Piece] | None:
    text, start = context.text, found.start()
    before = text[start - 1 : start]
    if before.isascii() and before.isalnum():
        return None  # COVID-19
    words: Choices = ("영하 ", "마이너스 ") if found[2] in TEMPERATURES else ("마이너스 ",)
    if before.isalpha() or before == "-" or text.endswith(("영하 ", "마이너스 "), 0, start):
        words = ("", *words)  # 코로나-19
    return [Piece(*found.span(), words)]
