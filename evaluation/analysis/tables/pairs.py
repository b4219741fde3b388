"""A comparison's answer as one number, which is above zero where system_b was better."""

import math

import pandas as pd

from evaluation.analysis.tables.sheet import Sheet
from evaluation.files import cells
from evaluation.files.text import loose
from evaluation.problems import refuse
from evaluation.study.listening_tests import TESTS

_SIDES = {
    **dict.fromkeys(["a", "systema", "modela", "first", "left", "첫번째"], -1.0),
    **dict.fromkeys(["b", "systemb", "modelb", "second", "right", "두번째"], 1.0),
    **dict.fromkeys(["tie", "draw", "same", "equal", "both", "neither", "none", "nopreference", "neutral", "np"], 0.0),
    **dict.fromkeys(["tiebothbad", "차이없음", "선호없음", "없음", "같음", "비슷함", "동일", "무승부"], 0.0),
}


def by_winner(sheet: Sheet) -> bool:
    """Whether the answers are to be read from `winner`. A table that also has scores must say which it means."""
    if not sheet.has("winner") or not sheet.has("score"):
        return sheet.has("winner")
    return bool(sheet.declared.test and TESTS[sheet.declared.test].is_choice)


def winners_as_scores(sheet: Sheet) -> "pd.Series[float]":
    """A winner is a system's name, or else its side. So a system called B wins by "B" on whichever side it is."""
    scores, problems = [], []
    answers = zip(sheet.text("winner"), sheet.text("system_a"), sheet.text("system_b"), strict=True)
    for row, (winner, *systems) in zip(sheet.table.index, answers, strict=True):
        named = [side for side, system in zip((-1.0, 1.0), systems, strict=True) if _same(system, winner)]
        score = named[0] if named and winner else _SIDES.get(loose(winner), math.nan)
        if math.isnan(score) and not cells.is_missing(winner):
            problems.append(
                f"{sheet.source}, row {row}: winner {winner[:40]!r} is neither of the row's systems. "
                "Write a system's name, a, b or tie."
            )
        scores.append(score)
    refuse(problems)
    if alike := {loose(name) for side in ("system_a", "system_b") for name in sheet.text(side).unique()} & set(_SIDES):
        sheet.tell(f"a winner called {' or '.join(sorted(alike))} is read as the system of that name, not as a side.")
    return pd.Series(scores, sheet.table.index, dtype=float)


def _same(system: str, winner: str) -> bool:
    return cells.name(system).casefold() == cells.name(winner).casefold()


def centred_on_b(table: pd.DataFrame, sheet: Sheet) -> pd.DataFrame:
    """Another tool's scores, moved so that 0 means equal and turned so that a positive one favours system_b."""
    if sheet.declared.positive not in ("a", "b"):
        raise sheet.error(
            "tools disagree on the sign of a comparison's score. Give --positive a if a higher score means that "
            "system_a was better, or --positive b if it means system_b."
        )
    middle = (table["scale_low"] + table["scale_high"]) / 2
    sign = 1 if sheet.declared.positive == "b" else -1
    ends = {end: table[end] - middle for end in ("scale_low", "scale_high")}
    return table.assign(score=sign * (table["score"] - middle) + 0.0, **ends)
