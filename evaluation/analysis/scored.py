"""Scores every dictation again from its texts, so that a better scorer improves old votes."""

from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter

import numpy as np
import pandas as pd

from kolisten.evaluation.files.memory import release_memory
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, scorer_for
from kolisten.evaluation.scoring.result import Score
from kolisten.evaluation.scoring.scorer import is_numeric
from kolisten.evaluation.stats.columns import Codes, Floats, floats, is_filled
from kolisten.evaluation.stats.distinct import distinct_rows, distinct_values
from kolisten.evaluation.tracking import Track, untracked
from kolisten.evaluation.votes.importers.reading import STORED_COUNTS, source_of
from kolisten.evaluation.votes.selection import has_dictation

LONGEST_TEXT = 10_000  # characters
DETAILED_COUNTS = ("variant_errors", "word_errors", "word_length", "sound_errors", "sound_length")
_KEPT_SCORES = 200_000  # different answers; a process that analyses again after each new vote scores only that vote


def score_rows(table: pd.DataFrame, track: Track = untracked) -> pd.DataFrame:
    """A tidy table with `errors`, `length`, `raw_errors` and `raw_length` counted afresh, and each Score in `scored`.

    The counts are NaN, and `scored` is None, where a row does not count for CER: a repeat, or no dictation.
    A row whose texts were withheld keeps its stored counts and has no Score. Equal answers share one Score.
    """
    counted = table["first_hearing"].to_numpy() & has_dictation(table)
    typed = counted & is_filled(table["reference"])
    codes, distinct = distinct_rows(table, ["reference", "heard", "variants", "readings", "language"], typed)
    scores = np.full(len(distinct), None)
    release_memory()
    # Answers to one sentence are scored together, because a scorer keeps only so many prepared sentences.
    for code in track(sorted(range(len(distinct)), key=lambda code: distinct[code][0]), "Scoring the answers"):
        try:
            scores[code] = kept_score(*distinct[code])
        except InputError as error:
            raise InputError(f"{source_of(table)}, row {table.index[typed][codes == code][0]}: {error}") from None

    scored = np.full(len(table), None)
    scored[typed] = scores[codes]
    counts = {name: np.where(counted, table[name], np.nan) for name in STORED_COUNTS}
    for name, column in counts.items():
        column[typed] = _counts(scores.tolist(), name)[codes]
    return table.assign(scored=scored, **counts)


def with_details(rows: pd.DataFrame) -> pd.DataFrame:
    """Scored rows with the counts that take longer (`DETAILED_COUNTS`), `perfect` as 1 or 0, and `numeric`."""
    codes, sentences = distinct_rows(rows, ["reference", "variants", "tags"])
    return rows.assign(
        **counts_in(rows, DETAILED_COUNTS),
        perfect=1 - np.sign(floats(rows["errors"])),
        numeric=np.array([is_numeric(*sentence) for sentence in sentences], bool)[codes],
    )


def counts_in(rows: pd.DataFrame, names: Sequence[str]) -> dict[str, Floats]:
    """These counts of each row's Score."""
    codes, scores = _distinct_scores(rows)
    return {name: np.append(_counts(scores, name), np.nan)[codes] for name in names}


def _distinct_scores(rows: pd.DataFrame) -> tuple[Codes, list[Score]]:
    """Each different Score once, and for each row its place among them (-1 for none)."""
    codes, scores = distinct_values(rows["scored"])
    scored = pd.notna(scores)
    return np.where(scored, scored.cumsum() - 1, -1)[codes], scores[scored].tolist()


def _counts(scores: list[Score], name: str) -> Floats:
    return np.fromiter(map(attrgetter(name), scores), float, len(scores))


@lru_cache(maxsize=_KEPT_SCORES)
def kept_score(reference: str, heard: str, variants: tuple[str, ...], readings: str, language: str) -> Score:
    if max(map(len, (reference, heard, *variants))) > LONGEST_TEXT:
        raise InputError(f"a text is longer than {LONGEST_TEXT:,} characters. Is a closing quote missing?")
    score = scorer_for(readings, language or DEFAULT_LANGUAGE).score(reference, heard, variants)
    if not score.length:
        raise InputError(
            f"the reference {reference[:40]!r} has no letters to compare with. Correct it or remove the row."
        )
    return score
