"""Whether automatic measures order clips and systems as people do."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from evaluation.analysis.analyse import Analysis
from evaluation.analysis.intervals import SENTENCES, Estimates
from evaluation.analysis.spread import Mask
from evaluation.asr.clips import CLIP

FEWEST_POINTS = 5

_HUMAN = ("human_wer", "human_cer", "score")
_CLIP_COLUMNS = ["name", "kind", "against", "system", "clips", "rho", "rho_low", "rho_high"]
_SYSTEM_COLUMNS = ["name", "kind", "against", "order", "human_order", "pairs", "agreed", "settled", "settled_agreed"]


def clip_correlations(points: pd.DataFrame) -> pd.DataFrame:
    """Spearman's rho over all clips (`system` is None) and within each system.

    `points` has a row for each measure (`name`, `kind`) and clip, with its `value` beside people's figures.
    """
    found = []
    for labels, clips in _pairings(points):
        within = list(clips.groupby("system")) if clips["system"].nunique() > 1 else []
        for system, some in [(None, clips), *within]:
            found.append((*labels, system, len(some), *spearman(some["value"], some[labels[2]], some["sentence"])))
    return pd.DataFrame(found, columns=_CLIP_COLUMNS, dtype=object)


def system_orders(points: pd.DataFrame, analysis: Analysis, counted: Mapping[str, Mask]) -> pd.DataFrame:
    """The systems, best first, by each measure and by people on the same clips, and the pairs ordered alike.

    `counted` says which votes count for each kind of measure. A pair is `settled` where they tell its systems apart.
    """
    found, heard = [], pd.MultiIndex.from_frame(analysis.rows[CLIP])
    for (name, kind, against), clips in _pairings(points):
        if clips["system"].nunique() < 2:
            continue
        sums = clips.assign(value=clips["value"] * clips["weight"]).groupby("system")[["value", "weight"]].sum()
        merit = (sums["value"] / sums["weight"]).round(9) * (-1 if clips["lower_is_better"].any() else 1)
        votes = counted[kind] & heard.isin(pd.MultiIndex.from_frame(clips[CLIP]))
        people, measure = analysis if votes.all() else analysis.without(~votes), against.removeprefix("human_")
        direction = 1 if against == "score" else -1
        pairs = people.pairs_on(measure).dropna(subset="difference")
        lead = merit[pairs["system_a"]].to_numpy() - merit[pairs["system_b"]].to_numpy()
        agreed = np.sign(lead) == np.sign(direction * pairs["difference"].round(9))
        settled = pairs["better"].notna()
        orders = _best_first(merit), _best_first(direction * people.systems[measure].dropna())
        found.append((name, kind, against, *orders, len(pairs), agreed.sum(), settled.sum(), (agreed & settled).sum()))
    return pd.DataFrame(found, columns=_SYSTEM_COLUMNS)


def spearman(x: "pd.Series[float]", y: "pd.Series[float]", sentences: "pd.Series[str]") -> tuple[float, float, float]:
    """Rho and its 95% interval. The variance sums each clip's influence by sentence, and is used on Fisher's scale."""
    if len(x) < FEWEST_POINTS or x.nunique() < 2 or y.nunique() < 2:
        return np.nan, np.nan, np.nan
    a, b = ((ranks - ranks.mean()) / ranks.std(ddof=0) for ranks in (x.rank(), y.rank()))
    rho = float(np.clip((a * b).mean(), -1, 1))
    if np.isclose(abs(rho), 1):
        return rho, np.nan, np.nan
    influence = pd.DataFrame({"system": "", "sentence": sentences, "value": a * b - rho * (a**2 + b**2) / 2})
    reach = Estimates(influence, "value", clusters=SENTENCES).spread.margin[0] / (1 - rho**2)
    return rho, float(np.tanh(np.arctanh(rho) - reach)), float(np.tanh(np.arctanh(rho) + reach))


def _pairings(points: pd.DataFrame) -> Iterator[tuple[tuple[str, str, str], pd.DataFrame]]:
    for (kind, name), measured in points.groupby(["kind", "name"]):
        for against in _HUMAN:
            if against in measured and len(clips := measured.dropna(subset=against)):
                yield (str(name), str(kind), against), clips


def _best_first(merit: "pd.Series[float]") -> list[str]:
    return list(merit.sort_values(ascending=False, kind="stable").index)
