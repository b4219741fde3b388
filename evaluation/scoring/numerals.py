"""The ways to say a whole number. Each function gives its readings with the usual one first."""

from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache

Choices = tuple[str, ...]

LONGEST_CARDINAL = 20  # digits; nothing above 경 is in use

_DIGITS = "영일이삼사오육칠팔구"
_PLACES = ("천", "백", "십", "")
_GROUPS = ("", "만", "억", "조", "경")
_NATIVE_TENS = ("", "열", "스물", "서른", "마흔", "쉰", "예순", "일흔", "여든", "아흔")
_NATIVE_ALONE = ("", "하나", "둘", "셋", "넷", "다섯", "여섯", "일곱", "여덟", "아홉")
_NATIVE_BEFORE_COUNTER = ("", "한", "두", "세", "네", *_NATIVE_ALONE[5:])
_ZERO_AS = {zero: str.maketrans("0123456789", zero + _DIGITS[1:]) for zero in "공영"}

# Digits in names: A4, MP3, 오메가3.
ENGLISH = {
    0: ("제로",), 1: ("원",), 2: ("투",), 3: ("쓰리", "스리"), 4: ("포",), 5: ("파이브",), 6: ("식스",),
    7: ("세븐",), 8: ("에이트", "에잇"), 9: ("나인",), 10: ("텐",), 11: ("일레븐",), 12: ("트웰브",), 19: ("나인틴",),
}  # fmt: skip


class System(StrEnum):
    SINO = "sino"  # 일, 이, 삼
    NATIVE = "native"  # 한, 두, 세
    ALONE = "alone"  # 하나, 둘, 셋
    DIGITS = "digits"  # 일일구
    ENGLISH = "english"  # 원, 투, 쓰리


def distinct(readings: Iterable[str]) -> Choices:
    return tuple(dict.fromkeys(readings))


@lru_cache(maxsize=4096)
def sino(number: int) -> Choices:
    """11,100 is 만천백, 일만천백 or, as on a cheque, 일만일천일백."""
    if number < 10:
        return (_DIGITS[number],)
    usual = formal = ""
    for name in _GROUPS:
        number, group = divmod(number, 10_000)
        if group:
            short, full = _below_ten_thousand(group)
            usual, formal = short + name + usual, full + name + formal
    if len(usual) <= 3 and usual.startswith("십") and usual[-1] not in _GROUPS:
        return (usual,)
    usual = usual.removeprefix("일") if usual.startswith("일만") else usual
    with_one = "일" + usual if usual[0] in "만천백" else usual
    return distinct((usual, with_one, formal, usual.replace("억일만", "억만"), usual.replace("만천", "만일천")))


@lru_cache(maxsize=10_000)
def _below_ten_thousand(number: int) -> tuple[str, str]:
    """Without and with the 일 of 일천, 일백 and 일십."""
    parts = [(_DIGITS[int(digit)], place) for digit, place in zip(f"{number:04}", _PLACES, strict=True) if digit != "0"]
    return (
        "".join(place if digit == "일" and place else digit + place for digit, place in parts),
        "".join(digit + place for digit, place in parts),
    )


def native(number: int, *, alone: bool = False) -> Choices:
    """Native words stop at 99, so 120 is 백스무. Empty for a number that has none, such as 0 or 300."""
    hundreds, rest = divmod(number, 100)
    if not rest:
        return ()
    if rest == 20 and not alone:
        word = "스무"
    else:
        word = _NATIVE_TENS[rest // 10] + (_NATIVE_ALONE if alone else _NATIVE_BEFORE_COUNTER)[rest % 10]
    return (sino(hundreds * 100)[0] + word if hundreds else word,)


def digit_by_digit(digits: str, zeros: str = "공영") -> Choices:
    return distinct(digits.translate(_ZERO_AS[zero]) for zero in zeros)
