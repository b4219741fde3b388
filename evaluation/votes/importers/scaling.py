"""Settles the test, the scale and the language of each vote."""

import numpy as np
import pandas as pd

from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.problems import MOST_PROBLEMS, refuse
from kolisten.evaluation.stats.columns import Mask, is_filled
from kolisten.evaluation.study.listening_tests import TESTS, ListeningTest
from kolisten.evaluation.study.scales import OVERALL, Scale
from kolisten.evaluation.votes.importers.pairs import by_winner, centred_on_b
from kolisten.evaluation.votes.importers.ranges import COMPARISON_SCALES, RATING_SCALES, Ends, assumed_ends
from kolisten.evaluation.votes.importers.sheet import Sheet

_ENDS = ["scale_low", "scale_high"]


def is_own(table: pd.DataFrame) -> Mask:
    """Which votes were cast in this app, so that their question and scale are known."""
    return is_filled(table["vote_id"]) & is_filled(table["reveal"])


def with_scale(table: pd.DataFrame, sheet: Sheet) -> pd.DataFrame:
    """Adds `scale_source` and `stray`, and fills in `test` and the scale's ends."""
    table = table.assign(stray=np.nan)
    unnamed = is_own(table) & ~table["test"].isin(TESTS)  # the first release had one test, and did not name it
    table.loc[unnamed, ["test", *_ENDS]] = "dictation", OVERALL.low, OVERALL.high
    recorded = table["test"].isin(TESTS) & table[_ENDS].notna().all(axis="columns")
    if recorded.all():
        table = _declared_part(table, sheet).assign(scale_source="recorded")
        _refuse_outside(table, sheet, "the app's scale")
        return table
    test = _test_of(table, sheet)
    (low, high), source = _ends_of(table, sheet, test)
    table = table.assign(
        test=test.name if test else "", scale_low=float(low), scale_high=float(high), scale_source=source
    )
    if source == "declared":
        _refuse_outside(table, sheet, "the scale")
    elif table["score"].notna().any():
        table = _strays_set_aside(table, sheet, Scale(low, high))
    return centred_on_b(table, sheet) if test and test.trial == "comparison" and not by_winner(sheet) else table


def _declared_part(table: pd.DataFrame, sheet: Sheet) -> pd.DataFrame:
    """A study may have changed its test or scale. A declaration then picks the votes to read."""
    declared, kept = sheet.declared, pd.Series(True, table.index)
    if declared.test:
        kept &= table["test"] == declared.test
    if declared.scale:
        kept &= (table[_ENDS] == declared.scale).all(axis="columns")
    if kept.all():
        return table
    held = table.loc[~kept, ["test", *_ENDS]].drop_duplicates().itertuples(index=False)
    others = some_of([f"{test} on {Scale(low, high)}" for test, low, high in held])
    if not kept.any():
        raise sheet.error(f"the app recorded these votes as {others}. Leave out --test and --scale.")
    sheet.tell(f"{(~kept).sum():,} votes of another test or scale are left out: {others}.")
    return table[kept]


def _test_of(table: pd.DataFrame, sheet: Sheet) -> ListeningTest | None:
    declared = sheet.declared
    compares = bool((table["system_a"] != "").any())
    usual = ("ab" if by_winner(sheet) else "cmos") if compares else "mushra" if declared.hidden_reference else ""
    if declared.test and declared.test not in TESTS:
        raise sheet.error(f'"{declared.test}" is not a test. Choose from {", ".join(TESTS)}.')
    test = TESTS.get(declared.test or usual)
    if test and compares != (test.trial == "comparison"):
        has = "has system_a and system_b, so it holds comparisons" if compares else "has no system_a and system_b"
        raise sheet.error(f"--test {test.name} does not fit, as the table {has}.")
    if test and by_winner(sheet) and compares and not test.is_choice:
        raise sheet.error(f"--test {test.name} needs a score column, and the table has only a winner. Give --test ab.")
    if declared.positive and not compares:
        raise sheet.error("--positive is for comparisons, and the table has no system_a and system_b.")
    return test


def _ends_of(table: pd.DataFrame, sheet: Sheet, test: ListeningTest | None) -> tuple[Ends, str]:
    if sheet.declared.scale and not by_winner(sheet):
        low, high = sheet.declared.scale
        if not (np.isfinite([low, high]).all() and low < high):
            raise sheet.error(f"{sheet.declared.scale} is not a scale. Give its lowest score, then its highest.")
        return (low, high), "declared"
    if test and (test.is_choice or test.trial == "mushra"):
        return (test.scale.low, test.scale.high), "declared"
    scores = _scores(table).to_numpy().ravel()
    scores = scores[~np.isnan(scores)]
    if not len(scores):
        return (OVERALL.low, OVERALL.high), "assumed"
    if test is None or test.trial == "rating":
        return assumed_ends(scores, RATING_SCALES), "assumed"
    if scores.min() >= 0 and scores.max() > test.scale.high:
        raise sheet.error(
            f"the scores run from {scores.min():g} to {scores.max():g}, so it is not clear which one means "
            '"about the same". Give the ends of the scale, as in --scale 1-7. Its middle is then taken as equal.'
        )
    return assumed_ends(scores, COMPARISON_SCALES), "assumed"


def _scores(table: pd.DataFrame) -> pd.DataFrame:
    return table.filter(regex="^score")


def _outside(table: pd.DataFrame) -> pd.DataFrame:
    scores = _scores(table)
    return scores.lt(table["scale_low"], axis="index") | scores.gt(table["scale_high"], axis="index")


def _refuse_outside(table: pd.DataFrame, sheet: Sheet, called: str) -> None:
    refuse(
        [
            f"{sheet.source}, row {row}: {name} {score:g} is outside {called} of {Scale(low, high)}. "
            "Correct it, or empty the cell."
            for name, outside in _outside(table).items()
            for row, score, low, high in table.loc[outside, [str(name), *_ENDS]].head(MOST_PROBLEMS + 1).itertuples()
        ]
    )


def _strays_set_aside(table: pd.DataFrame, sheet: Sheet, scale: Scale) -> pd.DataFrame:
    outside = _outside(table)
    stray = _scores(table).where(outside).max(axis="columns")
    note = f"the scale is assumed to be {scale}. Declare it with --scale."
    if outside.any(axis=None):
        listed = [f"{score:g} (row {row})" for row, score in stray.dropna().items()]
        note += f" These scores are outside it, and are left out: {some_of(listed, 20)}."
    if scale.low < 0 and not sheet.has("system_a"):
        note += " If these scores compare two systems, the table needs the columns system_a and system_b."
    sheet.tell(note)
    return table.assign(stray=stray, **{str(name): table[name].mask(mask) for name, mask in outside.items()})
