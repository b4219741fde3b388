"""Spacing is not scored, even inside a number: 38. 5도 may be 38.5도, and 17 800원 may be 17800원."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import replace
from math import prod

from kolisten.evaluation.scoring.korean.context import Context
from kolisten.evaluation.scoring.lattice import Choices, distinct, joined
from kolisten.evaluation.scoring.utterance import Piece

_GAP = re.compile(r"[0-9][.,:]? [ .,:]*[0-9]")
_ANY_GAPS = re.compile(r"(?<![0-9])[0-9]++(?:[.,:][0-9]++)*+(?:(?: +[.,:]? *|[.,:] +)[0-9]++(?:[.,:][0-9]++)*+)+")
# The author of a sentence who writes 1 2 means two numbers.
_LIKE_ONE_NUMBER = re.compile(r"[0-9]{1,3}(?:,? ?[0-9]{3})*(?: ?\. ?[0-9]+)?")
_MOST_READINGS = 100  # more are a phone number or a list, whose digits are read one by one anyway


def with_numbers_closed_up(read: Callable[[Context], list[Piece]], context: Context) -> list[Piece]:
    """The pieces that `read` finds, where digits with spaces between them may also be read without the spaces."""
    text, pieces = context.text, read(context)
    if not _GAP.search(text):
        return pieces
    runs = [run.span() for run in _ANY_GAPS.finditer(text) if context.is_answer or _LIKE_ONE_NUMBER.fullmatch(run[0])]
    gaps = {at for run in runs for at in range(*run) if text[at] == " "}
    kept = [at for at in range(len(text) + 1) if at not in gaps]
    closed_text = "".join(text[at] for at in kept[:-1])
    closed = [
        Piece(kept[start], kept[end], readings)
        for start, end, readings in read(replace(context, text=closed_text, ambiguities=None))
    ]
    for run in runs:
        start, end = _widened(_widened(run, closed), pieces)
        if _widened((start, end), closed) != (start, end):
            continue
        ways = [_readings(found[_inside(found, start, end)], text, start, end) for found in (pieces, closed)]
        if all(ways):
            pieces[_inside(pieces, start, end)] = [Piece(start, end, distinct(ways[0] + ways[1]))]
    return pieces


def _inside(pieces: list[Piece], start: int, end: int) -> slice:
    """The pieces that overlap a span."""
    return slice(bisect_right(pieces, start, key=lambda p: p.end), bisect_left(pieces, end, key=lambda p: p.start))


def _widened(span: tuple[int, int], pieces: list[Piece]) -> tuple[int, int]:
    inside = pieces[_inside(pieces, *span)]
    return (min(span[0], inside[0].start), max(span[1], inside[-1].end)) if inside else span


def _readings(pieces: list[Piece], text: str, start: int, end: int) -> Choices:
    """Of a span as a whole. It is empty if there are too many."""
    slots: list[Choices] = []
    for piece in (*pieces, Piece(end, end, ("",))):
        slots += ("".join(filter(str.isalpha, text[start : piece.start])),), piece.readings
        start = piece.end
    return joined(*slots) if prod(map(len, slots)) <= _MOST_READINGS else ()
