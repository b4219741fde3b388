"""Scores every dictation again from its texts, so that a better scorer improves old votes."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from evaluation.analysis.selection import has_dictation
from evaluation.analysis.votes import STORED_COUNTS, source_of
from evaluation.problems import InputError
from evaluation.scoring.languages import scorer_for
from evaluation.scoring.result import Score
from evaluation.scoring.scorer import is_numeric

LONGEST_TEXT = 10_000  # characters
DETAILED_COUNTS = ("variant_errors", "word_errors", "word_length", "sound_errors", "sound_length")

Progress = Callable[[int, int], None]  # done, of how many


def score_rows(table: pd.DataFrame, progress: Progress | None = None) -> pd.DataFrame:
    """A tidy table with `errors`, `length`, `raw_errors` and `raw_length` counted afresh, and each Score in `scored`.

    The counts are NaN, and `scored` is None, where a row does not count for CER: a repeat, or no dictation.
    A row whose texts were withheld keeps its stored counts and has no Score. Equal answers share one Score.
    """
    counted = (table["first_hearing"] & has_dictation(table)).to_numpy()
    typed = counted & (table["reference"] != "").to_numpy()
    answers = table.loc[typed, ["reference", "heard", "variants", "readings"]]
    codes, distinct = pd.factorize(pd.Series(list(zip(*(answers[name].tolist() for name in answers), strict=True))))
    scores = np.full(len(distinct), None)
    for code, answer in enumerate(distinct):
        try:
            scores[code] = _score(*answer)
        except InputError as error:
            raise InputError(f"{source_of(table)}, row {answers.index[codes == code][0]}: {error}") from None
        if progress and code % 1000 == 0:
            progress(code, len(distinct))

    scored = np.full(len(table), None)
    scored[typed] = scores[codes]
    counts = {name: np.where(counted, table[name], np.nan) for name in STORED_COUNTS}
    for name, column in counts.items():
        column[typed] = np.array([getattr(score, name) for score in scores], float)[codes]
    return table.assign(scored=scored, **counts)


def with_details(rows: pd.DataFrame) -> pd.DataFrame:
    """Scored rows with the counts that take longer (`DETAILED_COUNTS`), `perfect` as 1 or 0, and `numeric`."""
    codes, scores = distinct_scores(rows)
    counts = {
        name: np.array([*(getattr(score, name) for score in scores), np.nan], float)[codes] for name in DETAILED_COUNTS
    }
    numeric = cache(is_numeric)
    return rows.assign(
        perfect=(rows["errors"] == 0).astype(float).where(rows["errors"].notna()),
        numeric=np.array(list(map(numeric, rows["reference"].tolist(), rows["variants"], rows["tags"])), bool),
        **counts,
    )


def distinct_scores(rows: pd.DataFrame) -> tuple["np.ndarray", list[Score]]:
    """Each different Score once, and for each row its place among them (-1 for none)."""
    places: dict[int, int] = {}
    scores: list[Score] = []
    codes = np.full(len(rows), -1)
    for row, score in enumerate(rows["scored"].tolist()):
        if score is not None:
            codes[row] = places.setdefault(id(score), len(scores))
            if codes[row] == len(scores):
                scores.append(score)
    return codes, scores


def _score(reference: str, heard: str, variants: tuple[str, ...], readings: str) -> Score:
    if max(map(len, (reference, heard, *variants))) > LONGEST_TEXT:
        raise InputError(f"a text is longer than {LONGEST_TEXT:,} characters. Is a closing quote missing?")
    score = scorer_for(readings).score(reference, heard, variants)
    if not score.length:
        raise InputError(
            f"the reference {reference[:40]!r} has no letters to compare with. Correct it or remove the row."
        )
    return score
