"""A comparison's answer as one number, which is above zero where system_b was better."""

import math

import pandas as pd

from kolisten.evaluation.files import cells
from kolisten.evaluation.files.text import loose
from kolisten.evaluation.study.listening_tests import TESTS
from kolisten.evaluation.votes.importers.sheet import Sheet

SIDES = {
    **dict.fromkeys(["a", "systema", "modela", "aisbetter", "first", "left", "첫번째"], -1.0),
    **dict.fromkeys(["b", "systemb", "modelb", "bisbetter", "second", "right", "두번째"], 1.0),
    **dict.fromkeys(["tie", "draw", "same", "equal", "both", "neither", "none", "nopreference", "neutral", "np"], 0.0),
    **dict.fromkeys(["bothbad", "bothgood", "botharebad", "botharegood", "tiebothbad", "tiebothgood"], 0.0),
    **dict.fromkeys(["둘다", "둘다나쁨", "둘다좋음", "둘다별로", "nodifference", "aboutthesame"], 0.0),
    **dict.fromkeys(["차이없음", "선호없음", "없음", "같음", "비슷함", "동일", "무승부"], 0.0),
}


def by_winner(sheet: Sheet) -> bool:
    """Whether the answers are to be read from `winner`. A table that also has scores must say which it means."""
    if not sheet.has("winner") or not sheet.has("score"):
        return sheet.has("winner")
    return bool(sheet.declared.test and TESTS[sheet.declared.test].is_choice)


def winners_as_scores(sheet: Sheet) -> "pd.Series[float]":
    """A winner is a system's name, or else its side."""
    winners, firsts, seconds = (sheet.text(name).tolist() for name in ("winner", "system_a", "system_b"))
    named = [
        next((side for side, system in zip((-1.0, 1.0), systems, strict=True) if winner and _same(system, winner)), 0.0)
        for winner, *systems in zip(winners, firsts, seconds, strict=True)
    ]
    declared = dict(zip(map(str.casefold, sheet.listed("sides")), (-1.0, 1.0, 0.0), strict=False))
    sides = [declared.get(winner.casefold(), SIDES.get(loose(winner), math.nan)) for winner in winners]
    by_side = bool(declared) or _means_sides(
        sheet, {loose(name) for name in {*firsts, *seconds}} & set(SIDES), named, sides
    )
    scores = [side if by_side or not name else name for name, side in zip(named, sides, strict=True)]
    unknown: dict[str, object] = {}
    for row, winner, score in zip(sheet.table.index, winners, scores, strict=True):
        if math.isnan(score) and not cells.is_missing(winner):
            unknown.setdefault(winner, row)
    if unknown:
        raise sheet.unclear(
            "write a system's name, a, b or tie, or declare as sides the words for the first, the second and a tie.",
            [
                f"{sheet.source}, row {row}: winner {w[:40]!r} is neither of the row's systems."
                for w, row in unknown.items()
            ],
            columns={} if any(named) else _likeliest_sides(sorted(unknown)),
        )
    return pd.Series(scores, sheet.table.index, dtype=float)


def _likeliest_sides(words: list[str]) -> dict[str, str]:
    """Sample A comes before Sample B, and 1 before 2. Among three numbers, 0 is more often a tie than a side."""
    if len(words) == 3 and "0" in words:
        words = [*(word for word in words if word != "0"), "0"]
    return {"sides": ",".join(words)} if len(words) in (2, 3) else {}


def _means_sides(sheet: Sheet, alike: set[str], named: list[float], sides: list[float]) -> bool:
    """Where systems are called like sides, as A and B are, the whole column must be read in one way."""
    if not alike:
        return False
    rows = list(zip(sheet.table.index, named, sides, strict=True))
    only_side = next((row for row, name, side in rows if abs(side) == 1 and not name), None)
    only_name = next((row for row, name, side in rows if name and math.isnan(side)), None)
    words = " or ".join(sorted(alike))
    if only_side is not None and only_name is not None:
        raise sheet.error(
            f"the winner is a side in row {only_side} and a system's name in row {only_name}, so {words} could be "
            "either. Write names in every row, or first and second."
        )
    if only_side is None:
        sheet.tell(f"a winner called {words} is read as the system of that name, not as a side.")
    else:
        sheet.tell(f"a winner called {words} is read as a side, not as a system's name, as row {only_side} requires.")
    return only_side is not None


def _same(system: str, winner: str) -> bool:
    return cells.name(system).casefold() == cells.name(winner).casefold()


def centred_on_b(table: pd.DataFrame, sheet: Sheet) -> pd.DataFrame:
    """Another tool's scores, moved so that 0 means equal and turned so that a positive one favours system_b."""
    if sheet.declared.positive not in ("a", "b"):
        raise sheet.unclear(
            "tools disagree on the sign of a comparison's score. Give `positive='a'` if a higher score means that "
            "system_a was better, or `positive='b'` if it means system_b.",
            positive="b",
        )
    middle = (table["scale_low"] + table["scale_high"]) / 2
    sign = 1 if sheet.declared.positive == "b" else -1
    ends = {end: table[end] - middle for end in ("scale_low", "scale_high")}
    return table.assign(score=sign * (table["score"] - middle) + 0.0, **ends)
