"""What can be read in a file of votes, but may not be what its author meant."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd

from evaluation.files import cells
from evaluation.files.text import some_of


def doubts(given: pd.DataFrame, tidy: pd.DataFrame, ids: Sequence[str]) -> Iterator[str]:
    if tidy.empty:
        return
    yield from _unused_columns(given, tidy)
    if (tidy["reference"] != "").any() and (tidy["heard"] == "").all():
        yield "heard is empty in every row, which counts as a CER of 100%. If nothing was typed, remove that column."
    for column in ids:
        if alike := _lookalikes(tidy[column]):
            yield f"these {column}s look alike but count as different: {some_of(alike)}. If they are one, respell them."
    if "seconds" in given:
        untimed = given.loc[tidy.index[tidy["seconds"].isna()], "seconds"]
        if unread := [repr(cell) for cell in untimed.unique() if not cells.is_missing(cell)]:
            yield f"these seconds are not plain numbers, so their votes are not checked for speed: {some_of(unread)}."


def _unused_columns(given: pd.DataFrame, tidy: pd.DataFrame) -> Iterator[str]:
    """A misnamed column must not quietly turn a test into half of one."""
    texts = {"reference", "heard"}
    has_score, has_texts = tidy["score"].notna().any(), texts <= set(given.columns)
    used = set(tidy.columns) if has_texts else set(tidy.columns) - texts
    if not (has_score and has_texts) and (unused := [name for name in given.columns if name.lower() not in used]):
        lacking = "CER needs columns called reference and heard" if has_score else "scores need a column called score"
        yield f"{lacking}. Not used: {some_of(unused)}."


def _lookalikes(names: "pd.Series[str]") -> list[str]:
    """They are not joined, because ids that a program made may well differ in letter case alone."""
    spellings = defaultdict(list)
    for name in names.unique():
        spellings["".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")].append(repr(name))
    return [" and ".join(alike) for alike in spellings.values() if len(alike) > 1]
