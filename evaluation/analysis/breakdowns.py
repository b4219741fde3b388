"""The systems' figures for parts of the sentence set."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evaluation.analysis.measures import DICTATION_MEASURES, RATE_COLUMNS, Measures, score_measures

_ROWS_AT_ONCE = 50_000


def breakdowns(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Tables indexed by (group, system), for those of `category`, `tag`, `numbers` and `held_out` that apply."""
    scores = score_measures(rows)
    brief, full = [*scores, "cer", "cer_raw"], [*scores, *DICTATION_MEASURES]
    # Clusters are only told apart, which is quicker with numbers than with names.
    clusters = {name: pd.factorize(rows[name])[0] for name in ("listener", "sentence")}
    figures = rows[["system", *scores, "scale_low", "scale_high", *RATE_COLUMNS]].assign(**clusters)
    # Without its text, a sentence is known to be numeric only from its tag.
    numbers = rows["numeric"].map({True: "with numbers", False: "without numbers"})
    groupings = {
        "category": (rows["category"], brief, True),
        "tag": (rows["tags"].explode().dropna(), brief, True),
        "numbers": (numbers[rows["numeric"] | (rows["reference"] != "")], full, rows["numeric"].any()),
        "held_out": (rows["held_out"].map({True: "held out", False: "public"}), full, rows["held_out"].any()),
    }
    tables = {}
    for name, (groups, measures, applies) in groupings.items():
        groups = groups[groups != ""]
        if applies and len(groups):
            tables[name] = pd.concat([_table(figures, part, measures) for part in _parts(groups)])
    return tables


def _parts(groups: "pd.Series[str]") -> Iterator["pd.Series[str]"]:
    """Whole groups, a few at a time. A vote counts once for each of its tags, so all at once would take much memory."""
    codes, _ = pd.factorize(groups, sort=True)
    parts = (np.bincount(codes).cumsum() // _ROWS_AT_ONCE)[codes]
    return (groups[parts == part] for part in np.unique(parts))


def _table(figures: pd.DataFrame, groups: "pd.Series[str]", measures: list[str]) -> pd.DataFrame:
    grouped = figures.loc[groups.index].assign(group=groups.astype("str").array).reset_index(drop=True)
    table = Measures(grouped, by=("group", "system")).table(measures)
    table.insert(1, "sentences", grouped.groupby(["group", "system"])["sentence"].nunique())
    return table
