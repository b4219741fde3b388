"""Which syllables, and which of their sounds, are heard as which."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from evaluation.analysis.distinct import distinct_rows

_COLUMNS = ["system", "part", "expected", "heard", "count", "sentences"]
_PARTS = ("initial", "vowel", "final")


def confusions(rows: pd.DataFrame) -> pd.DataFrame:
    """`system`, `part`, `expected`, `heard`, `count` and `sentences`, commonest first.

    `part` is "syllable", or the part of a Hangul syllable where the two differ in that part alone.
    """
    wrong = rows.loc[rows["errors"] > 0, ["system", "sentence", "scored"]]
    codes, answers = distinct_rows(wrong[wrong["scored"].notna()])
    votes: Counter[tuple[str, ...]] = Counter()
    sentences: Counter[tuple[str, ...]] = Counter()
    by_clip = sorted(zip(answers, np.bincount(codes).tolist(), strict=True), key=_clip_of)
    for (system, _), own in groupby(by_clip, _clip_of):
        swaps = [((system, *swap), count) for (*_, score), count in own for swap in _substitutions(*score.spoken)]
        for swap, count in swaps:
            votes[swap] += count
        sentences.update({swap for swap, _ in swaps})
    commonest = sorted(votes, key=lambda swap: (-votes[swap], -sentences[swap], swap))
    return pd.DataFrame([(*swap, votes[swap], sentences[swap]) for swap in commonest], columns=_COLUMNS)


def _clip_of(counted: tuple[tuple[Any, ...], int]) -> tuple[Any, ...]:
    return counted[0][:2]


def _substitutions(said: str, heard: str) -> Iterator[tuple[str, str, str]]:
    for tag, at, heard_at in Levenshtein.editops(said, heard).as_list():  # type: ignore[misc]  # wrong stub
        if tag == "replace":
            yield from _swaps(said[at], heard[heard_at])


@lru_cache(maxsize=2**14)
def _swaps(expected: str, heard: str) -> list[tuple[str, str, str]]:
    swaps = [("syllable", expected, heard)]
    if "가" <= expected <= "힣" and "가" <= heard <= "힣":
        parts = [trio for trio in zip(_PARTS, _letters(expected), _letters(heard), strict=True) if trio[1] != trio[2]]
        if len(parts) == 1:
            swaps += parts
    return swaps


def _letters(syllable: str) -> list[str]:
    """Initial, vowel and final ("" if none), as the letters that are written alone."""
    names = (unicodedata.name(jamo).split()[-1] for jamo in unicodedata.normalize("NFD", syllable))
    return [*(unicodedata.lookup(f"HANGUL LETTER {name}") for name in names), ""][:3]
