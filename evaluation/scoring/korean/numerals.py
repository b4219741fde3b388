"""The ways to say a whole number. Each function gives its readings with the usual one first."""

import re
from enum import StrEnum
from functools import cache, lru_cache
from itertools import product

from kolisten.evaluation.scoring.lattice import Choices, distinct

LONGEST_CARDINAL = 20  # digits; nothing above 경 is in use

_DIGITS = "영일이삼사오육칠팔구"
_PLACES = ("천", "백", "십", "")
_GROUPS = ("", "만", "억", "조", "경")
_NATIVE_TENS = ("", "열", "스물", "서른", "마흔", "쉰", "예순", "일흔", "여든", "아흔")
_NATIVE_ALONE = ("", "하나", "둘", "셋", "넷", "다섯", "여섯", "일곱", "여덟", "아홉")
_NATIVE_BEFORE_COUNTER = ("", "한", "두", "세", "네", *_NATIVE_ALONE[5:])
_OPTIONAL_ONE = re.compile("일(?=[천백])|(?<![십백천])일(?=만)")
_SAID = str.maketrans("123456789", _DIGITS[1:])

# Digits in names: A4, MP3, 오메가3.
ENGLISH = {
    0: ("제로",), 1: ("원",), 2: ("투",), 3: ("쓰리", "스리"), 4: ("포",), 5: ("파이브",), 6: ("식스",),
    7: ("세븐",), 8: ("에이트", "에잇"), 9: ("나인",), 10: ("텐",), 11: ("일레븐",), 12: ("트웰브",), 19: ("나인틴",),
}  # fmt: skip


class NumberSystem(StrEnum):
    SINO = "sino"  # 일, 이, 삼
    NATIVE = "native"  # 한, 두, 세
    ALONE = "alone"  # 하나, 둘, 셋
    DIGITS = "digits"  # 일일구
    ENGLISH = "english"  # 원, 투, 쓰리


def sino(number: int) -> Choices:
    """The 일 before 만, 천 and 백 is optional: 1,100 is 천백, 일천백, 천일백 or 일천일백."""
    if number < 10:
        return (_DIGITS[number],)
    formal = ""  # as on a cheque, with every 일
    for name in _GROUPS:
        number, group = divmod(number, 10_000)
        if group:
            formal = _below_ten_thousand(group) + name + formal
    if "일" not in formal[:-1]:
        return (formal,)
    first, *rest = _OPTIONAL_ONE.split(formal.replace("일십", "십"))
    if len(rest) <= 3:
        readings = [first + "".join(parts) for parts in product(*((part, "일" + part) for part in rest))]
    else:
        readings = [first + one + "".join(rest) for one in ("", "일")]
    return distinct([*readings, formal] if rest else readings)


@cache
def _below_ten_thousand(number: int) -> str:
    digits = f"{number:04}".translate(_SAID)
    return "".join([digit + place for digit, place in zip(digits, _PLACES, strict=True) if digit != "0"])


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


@lru_cache(maxsize=4096)
def digit_by_digit(digits: str, zeros: str = "공영") -> Choices:
    """Each zero is 공 or 영. Where there are many, they are all said alike."""
    if digits.count("0") > 3:
        return tuple(digits.translate(_SAID).replace("0", zero) for zero in zeros)
    runs = re.split("(0)", digits.translate(_SAID))
    return tuple(map("".join, product(*(zeros if run == "0" else (run,) for run in runs))))
