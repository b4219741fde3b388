"""Which syllables, and which of their sounds, are heard as which."""

import unicodedata
from collections import Counter, defaultdict
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from kolisten.evaluation.scoring.result import Score
from kolisten.evaluation.stats.columns import Mask, floats
from kolisten.evaluation.stats.distinct import distinct_rows

_Swap = tuple[str, str, str]  # part, expected, heard

_PARTS = ("initial", "vowel", "final")


class Confusion(NamedTuple):
    system: str
    part: str  # "syllable", or the part of a Hangul syllable where the two differ in that part alone
    expected: str
    heard: str
    votes: int
    sentences: int


def confusions(rows: pd.DataFrame, among: Mask | bool = True) -> list[Confusion]:
    """Of all the rows, or those that are marked. The commonest come first."""
    wrong = (floats(rows["errors"]) > 0) & rows["scored"].notna().to_numpy() & among
    codes, answers = distinct_rows(rows, ["system", "sentence", "scored"], wrong)
    clips: defaultdict[tuple[str, str], list[tuple[Score, int]]] = defaultdict(list)
    for (system, sentence, score), count in zip(answers, np.bincount(codes).tolist(), strict=True):
        clips[system, sentence].append((score, count))
    votes, sentences = defaultdict[str, Counter[_Swap]](Counter), defaultdict[str, Counter[_Swap]](Counter)
    for (system, _), own in clips.items():
        swaps = [swap for score, count in own for swap in _substitutions(*score.spoken) * count]
        votes[system].update(swaps)
        sentences[system].update(set(swaps))
    found = [
        (-count, -sentences[system][swap], system, swap) for system in votes for swap, count in votes[system].items()
    ]
    return [Confusion(system, *swap, -count, -clips) for count, clips, system, swap in sorted(found)]


@lru_cache(maxsize=2**13)  # for a process that analyses again after each new vote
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
