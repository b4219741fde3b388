"""Which syllables, and which of their sounds, are heard as which."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import pandas as pd
from rapidfuzz.distance import Levenshtein

from evaluation.analysis.scored import distinct_scores

_PARTS = ("initial", "vowel", "final")


def confusions(rows: pd.DataFrame) -> pd.DataFrame:
    """`system`, `part`, `expected`, `heard`, `count` and `sentences`, commonest first.

    `part` is "syllable", or the part of a Hangul syllable where the two differ in that part alone.
    """
    wrong = rows.loc[rows["errors"] > 0, ["system", "sentence", "scored"]]
    codes, scores = distinct_scores(wrong)
    swaps = pd.DataFrame(
        [(code, *swap) for code, score in enumerate(scores) for swap in _substitutions(*score.spoken)],
        columns=["code", "part", "expected", "heard"],
    ).astype({"code": int})
    heard = wrong[["system", "sentence"]].assign(code=codes).merge(swaps, on="code")
    counts = heard.groupby(["system", "part", "expected", "heard"]).agg(
        count=("code", "size"), sentences=("sentence", "nunique")
    )
    return counts.sort_values(["count", "sentences"], ascending=False, kind="stable").reset_index()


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
