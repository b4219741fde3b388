"""The systems' plain means and rates for parts of the sentence set."""

import pandas as pd

from kolisten.evaluation.analysis.measures import COUNTS, DICTATION_MEASURES, measure_table, score_measures
from kolisten.evaluation.analysis.rules import Rules
from kolisten.evaluation.stats.columns import is_filled

_BY = ["group", "system"]


def breakdowns(rows: pd.DataFrame, rules: Rules) -> dict[str, pd.DataFrame]:
    """By (group, system), for those of `category`, `tag`, `speaker`, `numbers` and `held_out` that apply.

    A vote on a pair is of no one system, and a share of steered answers is no rate, so those tests have none.
    """
    rows = rows.loc[is_filled(rows["system"]) & rows["fault"].isna()].reset_index(drop=True)
    scores = score_measures(rows)
    brief, full = [*scores, "cer", "cer_raw"], [*scores, *DICTATION_MEASURES]
    held_out = rows["held_out"].map({False: "public", True: "held out"})
    groupings = {
        "category": (rows["category"], brief, True),
        "tag": (rows["tags"].explode().dropna(), brief, True),
        "speaker": (rows["speaker"], brief, True),
        "numbers": (rows["numbers"], full, (rows["numbers"] == "with numbers").any()),
        "held_out": (held_out, full, rows["held_out"].any()),
    }
    tables = {}
    for name, (groups, measures, applies) in groupings.items():
        if applies and len(groups := groups[groups != ""]):
            columns = [
                "listener",
                "system",
                "sentence",
                "speaker",
                *scores,
                *(COUNTS if measures is full else COUNTS[:4]),
            ]
            part = rows.loc[groups.index, columns].assign(group=groups.astype("str").array)
            counts = part.groupby(_BY).agg(votes=("sentence", "size"), sentences=("sentence", "nunique"))
            clusters = ("listener", "sentence") if name == "speaker" else rules.setup.clusters
            tables[name] = counts.join(measure_table(part, measures, _BY, clusters, rules.scale))
    return tables
