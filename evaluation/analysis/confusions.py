"""Which syllables, and which of their sounds, are heard as which."""

import unicodedata
from collections import Counter
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from evaluation.analysis.distinct import distinct_rows

_Swap = tuple[str, str, str]  # part, expected, heard

_COLUMNS = ["system", "part", "expected", "heard", "count", "sentences"]
_PARTS = ("initial", "vowel", "final")


def confusions(rows: pd.DataFrame) -> pd.DataFrame:
    """`system`, `part`, `expected`, `heard`, `count` and `sentences`, commonest first.

    `part` is "syllable", or the part of a Hangul syllable where the two differ in that part alone.
    """
    wrong = rows.loc[rows["errors"] > 0, ["system", "sentence", "scored"]]
    codes, answers = distinct_rows(wrong[wrong["scored"].notna()])
    votes: Counter[tuple[str, _Swap]] = Counter()
    sentences: Counter[tuple[str, _Swap]] = Counter()
    by_clip = sorted(zip(answers, np.bincount(codes).tolist(), strict=True), key=_clip_of)
    for (system, _), own in groupby(by_clip, _clip_of):
        swaps = [(system, swap) for (_, _, score), count in own for swap in _substitutions(*score.spoken) * count]
        votes.update(swaps)
        sentences.update(set(swaps))
    found = [(system, *swap, count, sentences[system, swap]) for (system, swap), count in votes.items()]
    counts = pd.DataFrame(found, columns=_COLUMNS)
    return counts.sort_values(
        ["count", "sentences", *_COLUMNS[:4]], ascending=[False] * 2 + [True] * 4, ignore_index=True
    )


def _clip_of(counted: tuple[tuple[Any, ...], int]) -> tuple[Any, ...]:
    return counted[0][:2]


def _substitutions(said: str, heard: str) -> list[_Swap]:
    edits: list[Any] = Levenshtein.editops(said, heard).as_list()
    return [swap for tag, at, heard_at in edits if tag == "replace" for swap in _swaps(said[at], heard[heard_at])]


@lru_cache(maxsize=2**14)
def _swaps(expected: str, heard: str) -> list[_Swap]:
    swaps = [("syllable", expected, heard)]
    if "가" <= expected <= "힣" and "가" <= heard <= "힣":
        parts = [trio for trio in zip(_PARTS, _letters(expected), _letters(heard), strict=True) if trio[1] != trio[2]]
        if len(parts) == 1:
            swaps += parts
    return swaps


@cache
def _letters(syllable: str) -> list[str]:
    """Initial, vowel and final ("" if none), as the letters that are written alone."""
    names = (unicodedata.name(jamo).split()[-1] for jamo in unicodedata.normalize("NFD", syllable))
    return [*(unicodedata.lookup(f"HANGUL LETTER {name}") for name in names), ""][:3]
