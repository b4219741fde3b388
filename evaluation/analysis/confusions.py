"""Which syllables, and which of their sounds, are heard as which."""

import unicodedata
from collections import Counter
from typing import Any

import pandas as pd
from rapidfuzz.distance import Levenshtein

MOST_CONFUSIONS = 10  # of syllables, and of their parts, for each system
_PARTS = ("initial", "vowel", "final")
_SWAP = ["part", "expected", "heard"]

_Swap = tuple[str, str, str]


def confusions(rows: pd.DataFrame) -> pd.DataFrame:
    """Each system's commonest substitutions, with their `count` of votes and of `sentences`. None is withheld.

    `part` is "syllable", or the part of a Hangul syllable where the two differ in that part alone.
    """
    shown = (rows["errors"] > 0) & rows["scored"].notna() & ~rows["withheld"]
    wrong = rows.loc[shown, ["system", "sentence", "heard", "reference", "scored"]]
    if wrong.empty:
        return pd.DataFrame(columns=["system", *_SWAP, "count", "sentences"])
    answers = wrong.groupby(["system", "sentence", "reference", "heard"])["scored"].agg(["first", "size"])
    counts: Counter[tuple[str, str, str, str]] = Counter()
    for (system, sentence, *_), score, votes in answers.itertuples():
        for expected, heard in _substitutions(*score.spoken):
            counts[system, sentence, expected, heard] += votes
    swaps = {pair: _swaps(*pair) for pair in {key[2:] for key in counts}}
    found = [(*key[:2], *swap, votes) for key, votes in counts.items() for swap in swaps[key[2:]]]
    by_clip = pd.DataFrame(found, columns=["system", "sentence", *_SWAP, "count"])
    table = by_clip.groupby(["system", *_SWAP], as_index=False).agg(
        count=("count", "sum"), sentences=("sentence", "nunique")
    )
    table = table.sort_values(["count", "sentences"], ascending=False)
    return table.groupby([table["system"], table["part"] == "syllable"]).head(MOST_CONFUSIONS).reset_index(drop=True)


def _substitutions(said: str, heard: str) -> list[tuple[str, str]]:
    edits: list[Any] = Levenshtein.editops(said, heard).as_list()
    return [(said[at], heard[heard_at]) for tag, at, heard_at in edits if tag == "replace"]


def _swaps(expected: str, heard: str) -> list[_Swap]:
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
