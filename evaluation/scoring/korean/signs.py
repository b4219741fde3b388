"""Reads signs, such as those beside or between numbers, and Hangul letters that stand alone."""

import re

from kolisten.evaluation.scoring.korean.cardinals import NUMBER, RANGE_WORDS, say
from kolisten.evaluation.scoring.korean.context import Context
from kolisten.evaluation.scoring.korean.counters import ENDING, SCALES
from kolisten.evaluation.scoring.korean.particles import with_particle
from kolisten.evaluation.scoring.korean.symbols import JAMO_NAMES, KEYS, SAID_BEFORE_NUMBER, SIGNS
from kolisten.evaluation.scoring.lattice import Choices
from kolisten.evaluation.scoring.utterance import Piece

SIGN = re.compile(f"(?<=[0-9m])x(?=[0-9])|(?<=[A-Za-z])/|(?![x/])[{re.escape(''.join(SIGNS))}]")
BETWEEN = re.compile(r"[~-](?= ?(?:오전|오후|밤|새벽|저녁|영[상하]|[AaPp][Mm])? ?[-+₩$]?[0-9])|~(?= ?[월화수목금토일])")
_AMOUNT_AND_UNIT = r"[0-9][0-9.,]*(?: ?~ ?[-+]?[0-9.]+)? ?(?P<degrees>도|° ?[Cc]?)?"
MINUS = re.compile(f"-(?=[₩$]?{_AMOUNT_AND_UNIT})")
PLUS = re.compile(rf"\+(?={_AMOUNT_AND_UNIT})")
FAHRENHEIT = re.compile(f"(?<![0-9~])(-)?({NUMBER}) ?°[Ff](?![A-Za-z])")
KEY = re.compile(f"(?<![A-Za-z(*#])[{''.join(KEYS)}](?= ?(?:버튼|키|누르|눌러)|(?=[가-힣]){ENDING})")
JAMO = re.compile("[ㄱ-ㅣ]+")

_QUANTITY_BEFORE = re.compile(r"(?:[0-9] ?[^ 0-9.,!?~요다죠-]{0,3}(?: [원반])?|요일|\b[월화수목금토일]) ?$")
_PERIOD_END = re.compile(
    r" ?(?:오전|오후|밤|새벽|저녁)? ?(?:"
    r"[0-9:]{1,5} ?[AaPp][Mm]|[0-9]{1,2}:[0-9]{2}|(?: ?[0-9]{1,4} ?[년월일시분]){1,5}(?: ?반)?"
    r"|[월화수목금토일](?:요일)?|[0-9]{4}(?:[-./][0-9]{1,2}){2}|[0-9]{1,2}\.[0-9]{1,2}(?![A-Za-z%°])"
    r"|[0-9]{1,4} ?(?:층|쪽|페이지|학년|세(?![트대기]))"
    r")(?![0-9:간]| ?까지)"
)
_EMOTICON = re.compile("[ㅋㅎㅠㅜㅡㄷㅇ]{2,}")
_SHARED_COUNTER = re.compile(f"(?<=[{SCALES}])[~-] ?[0-9][0-9,.]* ?[{SCALES}]+ ?([원명개])")


def read_sign(found: re.Match[str], context: Context) -> list[Piece]:
    return [Piece(*found.span(), SIGNS[found[0]])]


def read_key(found: re.Match[str], context: Context) -> list[Piece]:
    """A # or * that is used as a noun must be said. Elsewhere it may be mere punctuation."""
    return [with_particle(Piece(*found.span(), KEYS[found[0]]), context.text)]


def read_jamo(found: re.Match[str], context: Context) -> list[Piece]:
    """ㄱ is 기역. Laughter (ㅋㅋ), and a slip of the keyboard at the end of a word (하세ㅇ), stay as they are typed."""
    written, start = found[0], found.start()
    is_slip = "가" <= context.text[start - 1 : start] <= "힣" and (context.is_answer or len(written) > 1)
    if _EMOTICON.fullmatch(written) or (is_slip and written[0] >= "ㅏ"):
        return [Piece(*found.span(), (written,))]
    names = "".join([JAMO_NAMES[letter] for letter in written])
    return [Piece(*found.span(), (written, names) if is_slip else (names, written))]


def read_between(found: re.Match[str], context: Context) -> list[Piece] | None:
    """Reads the sign between two quantities, as in 9시~6시. Any other tilde is decoration, as in 감사합니다~."""
    text, (start, end) = context.text, found.span()
    if not _QUANTITY_BEFORE.search(text, max(0, start - 8), start):
        return None
    words = tuple(f"{word} " for word in RANGE_WORDS)
    if shared := _SHARED_COUNTER.match(text, start):
        words += tuple(f" {shared[1]}{word}" for word in words)  # 1만~2만 원 may be 만 원에서 이만 원
    if found[0] == "~":
        return [Piece(start, end, words)]
    if text[start - 1] == " " and text[end] != " ":
        return None  # a minus sign, as in 최저 3도 -5도
    return [Piece(start, end, (*words, " "))]


def close_periods(pieces: list[Piece], text: str) -> list[Piece]:
    """Adds an optional 까지 after a period whose sign may be read 부터: 9시~6시 is 아홉 시부터 여섯 시까지."""
    openings = [piece for piece in pieces if "부터" in "".join(piece.readings)]
    if not openings:
        return pieces
    signs = (max(text.rfind("~", start, end), text.rfind("-", start, end), start) for start, end, _ in openings)
    closings = {period.end() for sign in signs if (period := _PERIOD_END.match(text, sign + 1))}
    closings.difference_update(position for piece in pieces for position in range(piece.start + 1, piece.end))
    return sorted([*pieces, *(Piece(position, position, ("", "까지")) for position in closings)])


def read_minus(found: re.Match[str], context: Context) -> list[Piece] | None:
    text, start = context.text, found.start()
    before = text[start - 1 : start]
    if before.isascii() and before.isalnum():
        return None  # a hyphen, as in COVID-19
    words: Choices = _with_scale(("영하 ", "마이너스 "), found["degrees"]) if found["degrees"] else ("마이너스 ",)
    if before.isalpha() or before == "-" or text.endswith(("영하 ", "마이너스 "), 0, start):
        words = ("", *words)  # it may be a silent hyphen, as in 코로나-19
    return [Piece(*found.span(), words)]


def read_plus(found: re.Match[str], context: Context) -> list[Piece] | None:
    if not found["degrees"]:
        return None
    return [Piece(*found.span(), (*_with_scale(("플러스 ", "영상 "), found["degrees"]), ""))]


def read_fahrenheit(found: re.Match[str], context: Context) -> list[Piece]:
    """The scale must be said, before the number or after it, because 도 alone means Celsius."""
    numbers = [sign + said for sign in (("영하 ", "마이너스 ") if found[1] else ("",)) for said in say(found[2])]
    readings = [f"{number} {unit}" for number in numbers for unit in context.tables.units["°f"]]
    scale = "" if "화씨" in context.text[max(0, found.start() - 7) : found.start()] else "화씨 "
    return [Piece(*found.span(), (*readings, *(f"{scale}{number} 도" for number in numbers)))]


def _with_scale(signs: Choices, degrees: str) -> Choices:
    """The name of a temperature's scale may come before its sign: -8℃ is also 섭씨 영하 팔 도."""
    scale = SAID_BEFORE_NUMBER.get(degrees.lower())
    return (*signs, *(scale + sign for sign in signs)) if scale else signs
