"""Whether automatic measures order clips and systems as people do."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from evaluation.analysis.intervals import ALPHA, SENTENCES, Estimates
from evaluation.analysis.measures import Measures

FEWEST_POINTS = 5

_HUMAN = {"human_cer": "cer", "score": "score"}  # and what the votes' own analysis calls them
_CLIP_COLUMNS = ["name", "kind", "against", "system", "clips", "rho", "rho_low", "rho_high"]
_SYSTEM_COLUMNS = ["name", "kind", "against", "order", "human_order", "pairs", "agreed", "settled", "settled_agreed"]


def clip_correlations(points: pd.DataFrame) -> pd.DataFrame:
    """Spearman's rho over all clips (`system` is None) and within each system.

    `points` has a row for each measure (`name`, `kind`) and clip, with its `value`, `human_cer` and `score`.
    """
    found = []
    for labels, clips in _pairings(points):
        within = list(clips.groupby("system")) if clips["system"].nunique() > 1 else []
        for system, some in [(None, clips), *within]:
            found.append((*labels, system, len(some), *spearman(some["value"], some[labels[2]], some["sentence"])))
    return pd.DataFrame(found, columns=_CLIP_COLUMNS, dtype=object)


def system_orders(points: pd.DataFrame, votes: pd.DataFrame) -> pd.DataFrame:
    """The systems, best first, by each measure and by people on the same clips, and the pairs ordered alike.

    A pair is `settled` where the votes tell its two systems apart. An imported metric is taken as higher is better.
    """
    found = []
    for (name, kind, against), clips in _pairings(points):
        if clips["system"].nunique() < 2:
            continue
        sums = clips.assign(value=clips["value"] * clips["weight"]).groupby("system")[["value", "weight"]].sum()
        merit = (sums["value"] / sums["weight"]).round(9) * (-1 if kind == "asr" else 1)
        people = Measures(votes.merge(clips[["system", "sentence"]])).estimates(_HUMAN[against])
        direction = 1 if against == "score" else -1
        pairs = people.differences()
        lead = merit[pairs["a"]].to_numpy() - merit[pairs["b"]].to_numpy()
        agreed = np.sign(lead) == np.sign(direction * pairs["difference"].round(9))
        settled = pairs["p"] < ALPHA
        orders = _best_first(merit), _best_first(direction * people.table["value"])
        found.append((name, kind, against, *orders, len(pairs), agreed.sum(), settled.sum(), (agreed & settled).sum()))
    return pd.DataFrame(found, columns=_SYSTEM_COLUMNS)


def spearman(x: "pd.Series[float]", y: "pd.Series[float]", sentences: "pd.Series[str]") -> tuple[float, float, float]:
    """Rho and its 95% interval: each clip's influence, clustered by sentence, on Fisher's scale."""
    if len(x) < FEWEST_POINTS or x.nunique() < 2 or y.nunique() < 2:
        return np.nan, np.nan, np.nan
    a, b = ((ranks - ranks.mean()) / ranks.std(ddof=0) for ranks in (x.rank(), y.rank()))
    rho = float(np.clip((a * b).mean(), -1, 1))
    if np.isclose(abs(rho), 1):
        return rho, np.nan, np.nan
    influence = pd.DataFrame({"system": "", "sentence": sentences, "value": a * b - rho * (a**2 + b**2) / 2})
    reach = Estimates(influence, "value", clusters=SENTENCES).spread.margin[0] / (1 - rho**2)
    return rho, float(np.tanh(np.arctanh(rho) - reach)), float(np.tanh(np.arctanh(rho) + reach))


def _pairings(points: pd.DataFrame) -> Iterator[tuple[tuple[Any, Any, str], pd.DataFrame]]:
    for (kind, name), measured in points.groupby(["kind", "name"]):
        for against in _HUMAN:
            if len(clips := measured.dropna(subset=against)):
                yield (name, kind, against), clips


def _best_first(merit: "pd.Series[float]") -> list[str]:
    return list(merit.sort_values(ascending=False, kind="stable").index)
