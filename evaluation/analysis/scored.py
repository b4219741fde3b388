"""Scores every dictation again from its texts, so that a better scorer improves old votes."""

from functools import lru_cache
from operator import attrgetter, itemgetter

import numpy as np
import pandas as pd

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, scorer_for
from kolisten.evaluation.scoring.result import Score, capped
from kolisten.evaluation.scoring.scorer import is_numeric
from kolisten.evaluation.stats.columns import Floats, floats, is_filled
from kolisten.evaluation.tracking import Track, untracked
from kolisten.evaluation.votes.columns import STORED_COUNTS, rows_where, source_of
from kolisten.evaluation.votes.selection import has_dictation

LONGEST_TEXT = 10_000  # characters
_ANSWER = ["reference", "heard", "variants", "readings", "language"]
_KEPT_SCORES = 200_000  # different answers; a process that analyses again after each new vote scores only that vote


def score_rows(table: pd.DataFrame, track: Track = untracked, *, by_people: bool = False) -> pd.DataFrame:
    """A tidy table with `errors`, `length`, `raw_errors` and `raw_length` counted afresh, and each Score in `scored`.

    `errors` are capped at the sentence's length, and `uncapped_errors` are not. The counts are NaN, and `scored` is
    None, where a row does not count for CER: a repeat, or no dictation. A row whose texts were withheld keeps its
    stored counts and has no Score. In answers `by_people`, `heard` is what a wrong keyboard layout was meant to spell.
    """
    counted = table["first_hearing"].to_numpy() & has_dictation(table)
    typed = counted & is_filled(table["reference"])
    codes = table.loc[typed, _ANSWER].groupby(_ANSWER, sort=False).ngroup().to_numpy(np.intp)
    answers = table.loc[typed, _ANSWER].iloc[np.unique(codes, return_index=True)[1]]
    scores = np.full(len(answers), None)
    # Answers to one sentence are scored together, because a scorer keeps only so many prepared sentences.
    for code, answer in track(
        sorted(enumerate(answers.to_numpy(object).tolist()), key=itemgetter(1)), "Scoring the answers"
    ):
        try:
            scores[code] = kept_score(*answer, by_people)
        except InputError as error:
            raise InputError(f"{source_of(table)}, row {answers.index[code]}: {error}") from None

    scored = np.full(len(table), None)
    scored[typed] = scores[codes]
    counts = {
        name: np.where(typed, _counts(scored, name), np.where(counted, table[name], np.nan)) for name in STORED_COUNTS
    }
    meant = np.array([score.heard for score in scores], object)
    if (retyped := (meant != answers["heard"].to_numpy(object))[codes]).any():
        table = table.copy(deep=False)
        table.iloc[np.flatnonzero(typed)[retyped], list(table).index("heard")] = meant[codes][retyped]
    return table.assign(
        scored=scored,
        **counts | {"errors": capped(counts["errors"], counts["length"]), "uncapped_errors": counts["errors"]},
    )


def with_details(rows: pd.DataFrame) -> pd.DataFrame:
    """Scored rows with the counts that take longer, `perfect` as 1 or 0, and whether the sentence is `numeric`."""
    scored = rows["scored"].to_numpy()
    words, sounds = _counts(scored, "word_length"), _counts(scored, "sound_length")
    return rows.assign(
        variant_errors=_counts(scored, "variant_errors"),
        word_errors=capped(_counts(scored, "word_errors"), words),
        word_length=words,
        sound_errors=capped(_counts(scored, "sound_errors"), sounds),
        sound_length=sounds,
        perfect=1 - np.sign(floats(rows["errors"])),
        numeric=rows_where(rows, ["reference", "variants", "tags"], is_numeric),
    )


def _counts(scored: np.ndarray, name: str) -> Floats:
    counts, known = np.full(len(scored), np.nan), pd.notna(scored)
    counts[known] = list(map(attrgetter(name), scored[known]))
    return counts


@lru_cache(maxsize=_KEPT_SCORES)
def kept_score(
    reference: str, heard: str, variants: tuple[str, ...], readings: str, language: str, by_people: bool
) -> Score:
    if max(map(len, (reference, heard, *variants))) > LONGEST_TEXT:
        raise InputError(f"a text is longer than {LONGEST_TEXT:,} characters. Is a closing quote missing?")
    scorer = scorer_for(readings, language or DEFAULT_LANGUAGE)
    score = scorer.score(reference, scorer.as_meant(heard, reference, variants) if by_people else heard, variants)
    if not score.length:
        raise InputError(
            f"the reference {reference[:40]!r} has no letters to compare with. Correct it or remove the row."
        )
    return score
