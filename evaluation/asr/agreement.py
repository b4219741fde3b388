"""Whether automatic measures order clips and systems as people do.

`points` has a row for each measure (`name`, `kind`) and clip, with its `value` and `weight` beside people's figures.
"""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.results import Results
from kolisten.evaluation.analysis.systems import system_tables
from kolisten.evaluation.asr.clips import CLIP
from kolisten.evaluation.stats.columns import Floats, floats
from kolisten.evaluation.stats.intervals import mean
from kolisten.evaluation.stats.standard_errors import SENTENCES

FEWEST_POINTS = 5

_HUMAN = ("human_wer", "human_cer", "score")
_CLIP_COLUMNS = ["name", "kind", "against", "system", "clips", "rho", "rho_low", "rho_high"]
_SYSTEM_COLUMNS = ["name", "kind", "against", "order", "human_order", "pairs", "agreed", "settled", "settled_agreed"]


def clip_correlations(points: pd.DataFrame) -> pd.DataFrame:
    """Spearman's rho over all clips (`system` is None) and within each system."""
    found = []
    for name, kind, against, clips in _pairings(points):
        within = list(clips.groupby("system"))
        for system, some in [(None, clips), *(within if len(within) > 1 else [])]:
            rho = spearman(floats(some["value"]), floats(some[against]), some["sentence"].to_numpy())
            found.append((name, kind, against, system, len(some), *rho))
    return pd.DataFrame(found, columns=_CLIP_COLUMNS, dtype=object)


def system_orders(points: pd.DataFrame, votes: pd.DataFrame, results: Results) -> pd.DataFrame:
    """The systems, best first, by each measure and by these votes on the same clips, and the pairs ordered alike.

    A pair is `settled` where the votes tell its systems apart.
    """
    found = []
    for name, kind, against, clips in _pairings(points):
        merit, measure = merits(clips), against.removeprefix("human_")
        if len(merit) < 2:
            continue
        same_clips = votes.merge(clips[CLIP])
        people = results if len(same_clips) == len(results.rows) else system_tables(same_clips, results.rules)
        direction = 1 if against == "score" else -1
        pairs = people.comparisons[people.comparisons["measure"] == measure].dropna(subset="difference")
        lead = pairs["system_a"].map(merit) - pairs["system_b"].map(merit)
        agreed, settled = np.sign(lead) == np.sign(direction * pairs["difference"].round(9)), pairs["better"].notna()
        orders = best_first(merit), best_first(direction * people.measures[results.ranked_by(measure)].dropna())
        found.append((name, kind, against, *orders, len(agreed), agreed.sum(), settled.sum(), (agreed & settled).sum()))
    return pd.DataFrame(found, columns=_SYSTEM_COLUMNS)


def merits(points: pd.DataFrame) -> "pd.Series[float]":
    """One measure's weighted mean for each system, with its sign such that more is better."""
    sums = points.assign(total=points["value"] * points["weight"]).groupby("system")[["total", "weight"]].sum()
    return (sums["total"] / sums["weight"]).round(9) * (-1 if points["lower_is_better"].any() else 1)


def best_first(merit: "pd.Series[float]") -> list[str]:
    return merit.sort_values(ascending=False, kind="stable").index.tolist()


def spearman(x: Floats, y: Floats, sentences: np.ndarray) -> tuple[float, float, float]:
    """Rho and its 95% interval. The variance sums each clip's influence by sentence, and is used on Fisher's scale."""
    if len(x) < FEWEST_POINTS or not np.ptp(x) or not np.ptp(y):
        return np.nan, np.nan, np.nan
    a, b = ((ranks - ranks.mean()) / ranks.std() for ranks in (floats(pd.Series(each).rank()) for each in (x, y)))
    rho = float(np.clip((a * b).mean(), -1, 1))
    if math.isclose(abs(rho), 1, rel_tol=1e-5):
        return rho, np.nan, np.nan
    clips = pd.DataFrame({"influence": a * b - rho * (a**2 + b**2) / 2, "sentence": sentences, "system": ""})
    influence = mean(clips, "influence", clusters=SENTENCES).iloc[0]
    reach = (influence["high"] - influence["value"]) / (1 - rho**2)
    return rho, float(np.tanh(np.arctanh(rho) - reach)), float(np.tanh(np.arctanh(rho) + reach))


def _pairings(points: pd.DataFrame) -> Iterator[tuple[str, str, str, pd.DataFrame]]:
    """Each measure against each of people's figures, and the points that have both."""
    for (kind, name), clips in points.groupby(["kind", "name"]):
        for against in _HUMAN:
            if against in clips and clips[against].notna().any():
                yield str(name), str(kind), against, clips.dropna(subset=against)
