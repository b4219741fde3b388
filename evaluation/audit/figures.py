"""Figures as other people wrote them down, and how closely they must agree with ours."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation

from kolisten.evaluation.files import cells

TOLERANCE = 1e-4
_FLOAT_NOISE = 1e-12


def read_figure(cell: str) -> float:
    """Reads 12.5% as 0.125, and an empty cell as NaN. Raises ValueError for anything but a number."""
    cell = re.sub("^0,", "0.", cell.strip())  # the comma of 0,125 cannot mark thousands
    if cell.casefold() in ("inf", "infinity", "–", "—"):
        return math.nan
    return cells.number(cell[:-1]) / 100 if cell.endswith("%") else cells.number(cell)


def agree(stated: float, recomputed: float, tolerance: float = TOLERANCE) -> bool:
    return abs(stated - recomputed) <= tolerance + _FLOAT_NOISE


def rounding_of(written: Iterable[str], fewest_decimals: int) -> float:
    """How far rounding may have moved a column's figures. The longest decides, since 0.50 is often written 0.5."""
    return 0.5 * 10.0 ** -max([fewest_decimals, *map(_decimals, set(written))])


def shown(value: object) -> str:
    if value is None or value != value:
        return "empty"
    return f"{value:.9g}" if isinstance(value, float) else str(value)


def _decimals(cell: str) -> int:
    try:
        exponent = Decimal(cell.removesuffix("%").replace(",", ".")).as_tuple().exponent
    except InvalidOperation:
        return 0
    return min(-exponent + 2 * cell.endswith("%"), 20) if isinstance(exponent, int) else 0
