"""How the systems stood on earlier days, from the votes' own times."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.comparisons import undisputed_verdicts
from kolisten.evaluation.analysis.measures import RATIOS, ranked_by
from kolisten.evaluation.analysis.results import Results
from kolisten.evaluation.analysis.rules import COLUMNS_READ
from kolisten.evaluation.analysis.systems import systems_table

MOST_DATES = 12
_COLUMNS = ["date", "system", "value", "rank", "rank_best", "rank_worst"]


def standings(results: Results) -> pd.DataFrame:
    """Each ranked system's `value` on the main measure, its `rank` and its range of ranks, at the end of some days.

    The days are in UTC, and the last is that of the latest vote.
    """
    rules, main = replace(results.rules, unheard=frozenset()), results.main_measure
    rows = results.rows.filter(sorted({*COLUMNS_READ, *rules.measures}))
    day = rows["time"].dt.floor("D")
    days = day.dropna().drop_duplicates().sort_values().tolist()
    places, tables = np.linspace(0, len(days) - 1, min(len(days), MOST_DATES)).round().astype(int), []
    for date in (days[place] for place in places):
        table = results.measures
        if date != days[-1]:
            so_far = rows[day <= date]
            found = {main: undisputed_verdicts(so_far, rules, main)}
            table = systems_table(so_far, rules, found, [main] if main in RATIOS else [])
        ranked = table.dropna(subset="rank_best").reset_index()
        tables.append(ranked.assign(date=date.date(), value=ranked[ranked_by(main)], rank=ranked.index + 1)[_COLUMNS])
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_COLUMNS)
