"""Held-out sentences: a recogniser that has learnt the public ones does worse on those that it cannot have seen."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from evaluation.analysis.intervals import LISTENERS_AND_SENTENCES, SENTENCES, Rates


def held_out_gaps(transcripts: pd.DataFrame, votes: pd.DataFrame) -> list[dict[str, Any]]:
    """For each recogniser, and for listeners (`recogniser` is None): CER on each part, and held-out minus public."""
    gaps = [
        {"recogniser": name, **gap} for name, rows in transcripts.groupby("recogniser") for gap in _gap(rows, SENTENCES)
    ]
    held_out = votes["sentence"].isin(transcripts["sentence"][transcripts["held_out"]])
    dictations = votes.assign(held_out=held_out).dropna(subset="errors")
    return gaps + [{"recogniser": None, **gap} for gap in _gap(dictations, LISTENERS_AND_SENTENCES)]


def _gap(rows: pd.DataFrame, clusters: Sequence[str]) -> Iterator[dict[str, Any]]:
    if rows["held_out"].nunique() < 2:
        return
    parts = rows.assign(part=rows["held_out"].map({True: "held_out", False: "public"}))
    rates = Rates(parts, "errors", "length", "part", clusters)
    found: dict[str, Any] = {}
    for part, (value, low, high, count) in zip(rates.groups, rates.table.itertuples(index=False), strict=True):
        found |= {part: value, f"{part}_low": low, f"{part}_high": high, f"{part}_count": count}
    gap = rates.differences().iloc[0]
    yield found | {"gap": gap["difference"], "gap_low": gap["low"], "gap_high": gap["high"]}
