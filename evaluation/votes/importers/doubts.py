"""What can be read in a file of votes, but may not be what its author meant."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from kolisten.evaluation.files import cells
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_doubt
from kolisten.evaluation.votes.columns import ABOUT, is_own
from kolisten.evaluation.votes.importers.sheet import IDS, PAIR, Sheet

_SENTENCES_LOOKED_AT = 500


def doubts(sheet: Sheet, tidy: pd.DataFrame) -> Iterator[str]:
    if tidy.empty:
        return
    yield from _unused_columns(sheet, tidy)
    language, source = tidy.iloc[0][["language", "language_source"]]
    declared = language if source == "declared" or language != DEFAULT_LANGUAGE else None
    if doubt := language_doubt(tidy["reference"].unique()[:_SENTENCES_LOOKED_AT], declared):
        yield doubt
    if ((tidy["reference"] != "") & ~is_own(tidy)).any() and (tidy["heard"] == "").all():
        yield "heard is empty in every row, which counts as a CER of 100%. If nothing was typed, remove that column."
    for column in (*IDS, *PAIR):
        if alike := _lookalikes(tidy[column]):
            kind = "system" if column in PAIR else column
            yield f"these {kind}s look alike but count as different: {some_of(alike)}. If they are one, respell them."
    if unread := _unread(sheet, tidy, "seconds"):
        yield f"these seconds are not plain numbers, so their votes are not checked for speed: {some_of(unread)}."
    if unread := _unread(sheet, tidy, "time"):
        yield f"these times are not written as 2030-01-31 14:00, so they are not used: {some_of(unread, 3)}."


def _unread(sheet: Sheet, tidy: pd.DataFrame, name: str) -> list[str]:
    """The filled cells of a column that gave no value."""
    if not sheet.has(name) or tidy[name].notna().all():
        return []
    given = sheet.text(name)[sheet.table.index.isin(tidy.index[tidy[name].isna()])]
    return [repr(cell) for cell in given.unique() if not cells.is_missing(cell)]


def _unused_columns(sheet: Sheet, tidy: pd.DataFrame) -> Iterator[str]:
    """A misnamed column must not quietly turn a test into half of one."""
    has_score, has_texts = tidy["score"].notna().any() or tidy["stray"].notna().any(), sheet.has("reference", "heard")
    unused = [name for name in ("reference", "heard") if sheet.has(name) and not has_texts]
    unused += [name.removeprefix(ABOUT) for name in tidy.columns if name.startswith(ABOUT)]
    if not (has_score and has_texts) and unused and not tidy["test"].iloc[0]:
        lacking = "CER needs columns called reference and heard" if has_score else "scores need a column called score"
        yield f"{lacking}. Not used: {some_of(unused)}."


def _lookalikes(names: "pd.Series[str]") -> list[str]:
    """They are not joined, because ids that a program made may well differ in letter case alone."""
    spellings = defaultdict(list)
    for name in names.unique():
        spellings["".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")].append(repr(name))
    return [" and ".join(alike) for alike in spellings.values() if len(alike) > 1]
