"""Reads sums of money that are written with a currency sign."""

import re

from kolisten.evaluation.scoring.korean.cardinals import NUMBER, say, scale_of_one
from kolisten.evaluation.scoring.korean.context import Context
from kolisten.evaluation.scoring.korean.counters import SCALES, SINO
from kolisten.evaluation.scoring.korean.particles import with_particle
from kolisten.evaluation.scoring.korean.symbols import CENTS, CURRENCIES
from kolisten.evaluation.scoring.lattice import Choices
from kolisten.evaluation.scoring.utterance import Piece

_AMOUNT = f"(?:{NUMBER}[{SCALES}]+ ?(?=[0-9])){{0,4}}{NUMBER}(?:[{SCALES}]+(?!큼))?"
MONEY = re.compile(f"([{re.escape(''.join(CURRENCIES))}])( ?-)? ?({_AMOUNT})")

_AMOUNT_PART = re.compile(f"({NUMBER})([{SCALES}]*)")
_WITH_CENTS = re.compile(r"([0-9,]+)\.([0-9]{1,2})")


def read_money(found: re.Match[str], context: Context) -> list[Piece]:
    """The sign is written first and said last: $5 is 오 달러."""
    text, end = context.text, found.end()
    pieces = [Piece(found.start(), found.start(3), ("마이너스 " if found[2] else "",))]
    for part in _AMOUNT_PART.finditer(text, *found.span(3)):
        pieces.append(Piece(*part.span(1), say(part[1], SINO, scale_of_one(text, part.start(), part[2][:1]))))
    names = CURRENCIES[found[1]]
    if not text.startswith((*names, *(f" {name}" for name in names)), end):
        last = pieces.pop()
        readings = tuple(f"{said}{text[last.end : end]} {name}" for said in last.readings for name in names)
        pieces.append(with_particle(Piece(last.start, end, readings + in_cents(found[3], found[1])), text))
    return pieces


def in_cents(amount: str, sign: str) -> Choices:
    """$12.75 as 십이 달러 칠십오 센트, $0.99 as 구십구 센트, and $3.00 as 삼 달러. Empty for any other amount."""
    found = _WITH_CENTS.fullmatch(amount)
    if not found or sign not in CENTS:
        return ()
    whole, cents = found[1], found[2].ljust(2, "0")
    wholes = [f"{said} {name}" for said in say(whole) for name in CURRENCIES[sign]]
    if cents == "00":
        return tuple(wholes)
    parts = [f"{say(cents)[0]} {name}" for name in CENTS[sign]]
    return (*(parts if whole == "0" else ()), *(f"{said} {part}" for said in wholes for part in parts))
