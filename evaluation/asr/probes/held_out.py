"""Held-out sentences: a recogniser that has learnt the public ones does worse on those that it cannot have seen."""

from collections.abc import Sequence

import pandas as pd

from kolisten.evaluation.stats.intervals import pair_tests, rate
from kolisten.evaluation.stats.standard_errors import LISTENERS_AND_SENTENCES, SENTENCES


def held_out_gaps(transcripts: pd.DataFrame, votes: pd.DataFrame) -> pd.DataFrame:
    """For each recogniser, and for listeners (`recogniser` is None): CER on each part, and held-out minus public."""
    held_out = votes["sentence"].isin(transcripts["sentence"][transcripts["held_out"]])
    hearers = [
        *((name, rows, SENTENCES) for name, rows in transcripts.groupby("recogniser")),
        (None, votes.assign(held_out=held_out).dropna(subset="errors"), LISTENERS_AND_SENTENCES),
    ]
    gaps = [{"recogniser": name, **_gap(rows, by)} for name, rows, by in hearers if rows["held_out"].nunique() > 1]
    return pd.DataFrame(gaps, dtype=object)


def _gap(rows: pd.DataFrame, clusters: Sequence[str]) -> dict[str, float]:
    parts = rows.assign(part=rows["held_out"].map({True: "held_out", False: "public"}))
    gap = pair_tests(parts, "errors", "length", by="part", clusters=clusters).iloc[0]
    found = {"gap": gap["difference"], "gap_low": gap["low"], "gap_high": gap["high"]}
    for part, value, low, high, count in rate(parts, "errors", "length", by="part", clusters=clusters).itertuples():
        found |= {part: value, f"{part}_low": low, f"{part}_high": high, f"{part}_count": count}
    return found
