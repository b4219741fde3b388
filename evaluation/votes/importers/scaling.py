"""Settles the test and the scale of each vote."""

import math

import numpy as np
import pandas as pd

from kolisten.evaluation.files import cells
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.problems import MOST_PROBLEMS
from kolisten.evaluation.stats.columns import Floats
from kolisten.evaluation.study.listening_tests import TESTS, ListeningTest
from kolisten.evaluation.study.scales import OVERALL, Scale
from kolisten.evaluation.trials import trial_kind_of
from kolisten.evaluation.votes.columns import is_own
from kolisten.evaluation.votes.importers.pairs import by_winner, centred_on_b
from kolisten.evaluation.votes.importers.scores import also_missing
from kolisten.evaluation.votes.importers.sheet import Ends, Sheet

_ENDS = ["scale_low", "scale_high"]
_RATING_SCALES: tuple[Ends, ...] = ((1, 5), (0, 10), (0, 100))
_SEVEN_POINTS, _FEWEST_SEVENS = (1, 7), 10
_COMPARISON_SCALES: tuple[Ends, ...] = ((-3, 3), (-5, 5), (-50, 50), (-100, 100))
# A 99 or a -1 among scores of 1 to 5 is a code or a slip. A 0 or a 6 may be real, so far fewer of those are set aside.
_MOST_FAR, _MOST_NEAR = 0.05, 0.005
_CODES = (0, 9, 77, 88, 97, 98, 99, 999, 9999, -1, -9, -77, -88, -99, -999)  # what surveys write for "no answer"
_FEWEST_TO_MISS_POINTS = 10  # scores; in fewer, it says nothing that a 9 comes without a 6, a 7 or an 8


def with_scale(table: pd.DataFrame, sheet: Sheet) -> pd.DataFrame:
    """Adds `scale_source` and `stray`, and fills in `test` and the scale's ends."""
    table = _without_missing(table, sheet).assign(stray=np.nan)
    unnamed = is_own(table) & ~table["test"].isin(TESTS)  # format 1 does not name the usual dictation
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
        table = _out_of_range_set_aside(table, sheet, Scale(low, high))
    is_relative = test and trial_kind_of(test.name).relative
    return centred_on_b(table, sheet) if is_relative and not by_winner(sheet) else table


def _without_missing(table: pd.DataFrame, sheet: Sheet) -> pd.DataFrame:
    """Empties the scores that the user declared to mean "no answer"."""
    if not (codes := [code for code in map(cells.number_if_any, sheet.listed("missing")) if not math.isnan(code)]):
        return table
    missing = _scores(table).isin(codes)
    sheet.tell(f"scores of {some_of(_listed(np.array(codes)))} count as no answer: {missing.to_numpy().sum():,}.")
    return table.assign(**{str(name): table[name].mask(mask) for name, mask in missing.items()})


def _declared_part(table: pd.DataFrame, sheet: Sheet) -> pd.DataFrame:
    """A study may have changed its test or scale. A declaration then picks the votes to read."""
    declared, kept = sheet.declared, pd.Series(True, table.index)
    if declared.test:
        kept &= table["test"] == declared.test
    if declared.scale:
        kept &= (table[_ENDS] == list(declared.scale)).all(axis="columns")
    if kept.all():
        return table
    held = table.loc[~kept, ["test", *_ENDS]].drop_duplicates().itertuples(index=False)
    others = some_of([f"{test} on {Scale(low, high)}" for test, low, high in held])
    if not kept.any():
        raise sheet.unclear(
            f"the app recorded these votes as {others}. Leave out `test` and `scale`.", test=None, scale=None
        )
    sheet.tell(f"{(~kept).sum():,} votes of another test or scale are left out: {others}.")
    return table[kept]


def _test_of(table: pd.DataFrame, sheet: Sheet) -> ListeningTest | None:
    declared = sheet.declared
    compares = bool((table["system_a"] != "").any())
    usual = (
        ("ab" if by_winner(sheet) else "cmos") if compares else "mushra" if declared.hidden_reference else sheet.test
    )
    if declared.test and declared.test not in TESTS:
        raise sheet.unclear(f'"{declared.test}" is not a test. Choose from {", ".join(TESTS)}.', test=None)
    if declared.positive and not compares:
        raise sheet.unclear("`positive` is for comparisons, and the table has no system_a and system_b.", positive=None)
    if not (test := TESTS.get(declared.test or usual)):
        return None
    kind = trial_kind_of(test.name)
    if compares != kind.relative:
        has = "has system_a and system_b, so it holds comparisons" if compares else "has no system_a and system_b"
        raise sheet.unclear(f"`test={test.name!r}` does not fit, as the table {has}.", test=None)
    if compares and by_winner(sheet) and not test.is_choice:
        raise sheet.unclear(f"`test={test.name!r}` needs a score column, and the table has only a winner.", test="ab")
    if "score" not in kind.measures:
        raise sheet.unclear(f"`test={test.name!r}` can be read only from this app's own votes.", test=None)
    return test


def _ends_of(table: pd.DataFrame, sheet: Sheet, test: ListeningTest | None) -> tuple[Ends, str]:
    if sheet.declared.scale and not by_winner(sheet):
        low, high = sheet.declared.scale
        if not (np.isfinite([low, high]).all() and low < high):
            raise sheet.unclear(f"{sheet.declared.scale} is not a scale. Give its lowest score first.", scale=None)
        return (low, high), "declared"
    scores = _scores(table).to_numpy().ravel()
    scores = scores[~np.isnan(scores)]
    kind = trial_kind_of(test.name if test else "")
    if test and (test.is_choice or kind.slides):
        if kind.slides and len(scores) >= _FEWEST_TO_MISS_POINTS and scores.max() <= OVERALL.high:
            problem = f"{test.title} runs from {test.scale}, but no score is above {scores.max():g}. Give the `scale`."
            raise sheet.unclear(problem, scale=_assumed_ends(scores, _RATING_SCALES, sheet))
        return (test.scale.low, test.scale.high), "declared"
    if not len(scores):
        return (OVERALL.low, OVERALL.high), "assumed"
    if not (test and kind.relative):
        if not sheet.usual_scales and _has_seven_points(scores):
            return _SEVEN_POINTS, "assumed"
        return _assumed_ends(scores, sheet.usual_scales or _RATING_SCALES, sheet), "assumed"
    if scores.min() >= 0 and scores.max() > test.scale.high:
        low, high = min(math.floor(scores.min()), 1), math.ceil(scores.max())
        raise sheet.unclear(
            f"the scores run from {scores.min():g} to {scores.max():g}, so it is not clear which one means "
            '"about the same". Give the ends of the `scale`. Its middle is then taken as equal.',
            scale=(low, high + (high - low) % 2) if high <= OVERALL.high else (0, max(high, 100)),
        )
    return _assumed_ends(scores, _COMPARISON_SCALES, sheet), "assumed"


def _has_seven_points(scores: Floats) -> bool:
    """On a scale up to 10, so many sevens would have come with an eight."""
    return bool(np.isin(scores, range(1, 8)).all() and (scores == 7).sum() >= _FEWEST_SEVENS and len(set(scores)) > 3)


def _assumed_ends(scores: Floats, usual: tuple[Ends, ...], sheet: Sheet) -> Ends:
    """The narrowest of the `usual` scales that holds nearly every score, else the scores' own range.

    It asks where a wider scale would be needed only for scores that look like codes.
    """
    for (low, high), wider in zip(usual, (*usual[1:], usual[-1]), strict=True):
        outside = scores[(scores < low) | (scores > high)]
        near = (outside >= wider[0]) & (outside <= min(wider[1], 2 * high))
        if len(outside) <= _MOST_FAR * len(scores) and near.sum() <= _MOST_NEAR * len(scores):
            return low, high
        is_code = np.isin(outside, _CODES) & (~near | (len(scores) >= _FEWEST_TO_MISS_POINTS))
        stand_apart = 3 * len(outside) < len(scores) and (is_code | (np.abs(outside) > 4 * high)).mean() > 0.9
        if stand_apart or (is_code.all() and len(outside) < len(scores)):
            # A scale that starts at 0 and never reaches 5 more likely counts its points from 0.
            from_zero = not outside.any() and scores.max() < high
            raise sheet.unclear(
                f"{len(outside) / len(scores):.0%} of the scores are {some_of(_listed(outside))}, and the rest lie "
                f"within {Scale(low, high)}. Give the `scale`, and declare as missing any number that means no answer.",
                scale=(0, high - 1) if from_zero else (low, high),
                columns={} if from_zero else also_missing(_listed(outside), sheet),
            )
    if scores.min() < 0:
        reach = math.ceil(np.abs(scores).max())
        return -reach, reach
    return 0, math.ceil(scores.max())


def _listed(scores: Floats) -> list[str]:
    return [cells.as_text(score) for score in np.unique(scores)]


def _scores(table: pd.DataFrame) -> pd.DataFrame:
    return table.filter(regex="^score(?:_|$)")


def _outside(table: pd.DataFrame) -> pd.DataFrame:
    scores = _scores(table)
    return scores.lt(table["scale_low"], axis="index") | scores.gt(table["scale_high"], axis="index")


def _refuse_outside(table: pd.DataFrame, sheet: Sheet, called: str) -> None:
    outside = _outside(table)
    faults = [
        f"{sheet.source}, row {row}: {name} {score:g} is outside {called} of {Scale(low, high)}."
        for name, rows in outside.items()
        for row, score, low, high in table.loc[rows, [str(name), *_ENDS]].head(MOST_PROBLEMS).itertuples()
    ]
    if not faults:
        return
    scores = _scores(table).to_numpy()[outside.to_numpy()]
    advice = "correct these scores, give another `scale`, or declare as missing a number that means no answer."
    if len(np.unique(scores)) <= MOST_PROBLEMS and (np.isin(scores, _CODES).all() or not sheet.declared.scale):
        raise sheet.unclear(advice, faults, columns=also_missing(_listed(scores), sheet))
    raise sheet.unclear(advice, faults, scale=None)


def _out_of_range_set_aside(table: pd.DataFrame, sheet: Sheet, scale: Scale) -> pd.DataFrame:
    outside = _outside(table)
    stray = _scores(table).where(outside).max(axis="columns")
    note = f"the scale is assumed to be {scale}. Declare it with `scale`."
    if outside.any(axis=None):
        listed = [f"{score:g} (row {row})" for row, score in stray.dropna().items()]
        note += f" These scores are outside it, and are left out: {some_of(listed, 20)}."
    if scale.low < 0 and not sheet.has("system_a"):
        note += " If these scores compare two systems, the table needs the columns system_a and system_b."
    sheet.tell(note)
    return table.assign(stray=stray, **{str(name): table[name].mask(mask) for name, mask in outside.items()})
