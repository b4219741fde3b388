"""Whether automatic measures order clips and systems as people do."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.analyse import Results
from kolisten.evaluation.asr.clips import CLIP
from kolisten.evaluation.stats.columns import Codes, Floats, Mask, floats
from kolisten.evaluation.stats.distinct import numbered
from kolisten.evaluation.stats.groups import Groups
from kolisten.evaluation.stats.intervals import Estimates
from kolisten.evaluation.stats.standard_errors import Layout

FEWEST_POINTS = 5

_HUMAN = ("human_wer", "human_cer", "score")
_CLIP_COLUMNS = ["name", "kind", "against", "system", "clips", "rho", "rho_low", "rho_high"]
_SYSTEM_COLUMNS = ["name", "kind", "against", "order", "human_order", "pairs", "agreed", "settled", "settled_agreed"]


def clip_correlations(points: pd.DataFrame) -> pd.DataFrame:
    """Spearman's rho over all clips (`system` is None) and within each system.

    `points` has a row for each measure (`name`, `kind`) and clip, with its `value` beside people's figures.
    """
    found, systems, sentences = [], Groups.of(points, "system"), numbered(points["sentence"])
    for labels, places in _pairings(points):
        values, people = floats(points["value"]), floats(points[labels[2]])
        own, _ = systems.take(places).without_empty()
        within = [(system, places[rows]) for (system,), rows in zip(own.keys, own.rows, strict=True)]
        for system, some in [(None, places), *(within if len(within) > 1 else [])]:
            found.append((*labels, system, len(some), *spearman(values[some], people[some], sentences[some])))
    return pd.DataFrame(found, columns=_CLIP_COLUMNS, dtype=object)


def system_orders(points: pd.DataFrame, analysis: Results, counted: Mapping[str, Mask]) -> pd.DataFrame:
    """The systems, best first, by each measure and by people on the same clips, and the pairs ordered alike.

    `counted` says which votes count for each kind of measure. A pair is `settled` where they tell its systems apart.
    """
    found, systems, voted = [], Groups.of(points, "system"), Groups.of(analysis.rows, CLIP)
    clip, value, weight = voted.find(points), floats(points["value"]), floats(points["weight"])
    for (name, kind, against), places in _pairings(points):
        own, _ = systems.take(places).without_empty()
        if len(own) < 2:
            continue
        sign = -1 if points["lower_is_better"].to_numpy()[places].any() else 1
        means = own.ratio((value * weight)[places], weight[places]).round(9)
        merit = {system: sign * mean for (system,), mean in zip(own.keys, means, strict=True)}
        votes = counted[kind] & np.isin(voted.of_row, clip[places])
        people, measure = analysis if votes.all() else analysis.without(~votes), against.removeprefix("human_")
        direction = 1 if against == "score" else -1
        pairs = people.pairs_on(measure)
        difference = floats(pairs["difference"]).round(9)
        known = ~np.isnan(difference)
        a, b = (np.array([merit[system] for system in pairs[side].array[known]]) for side in ("system_a", "system_b"))
        agreed, settled = (
            np.sign(a - b) == np.sign(direction * difference[known]),
            pairs["better"].notna().to_numpy()[known],
        )
        orders = _best_first(merit), _best_first((direction * people.systems[measure].dropna()).to_dict())
        found.append((name, kind, against, *orders, len(agreed), agreed.sum(), settled.sum(), (agreed & settled).sum()))
    return pd.DataFrame(found, columns=_SYSTEM_COLUMNS)


def spearman(x: Floats, y: Floats, sentences: Codes) -> tuple[float, float, float]:
    """Rho and its 95% interval. The variance sums each clip's influence by sentence, and is used on Fisher's scale."""
    if len(x) < FEWEST_POINTS or not np.ptp(x) or not np.ptp(y):
        return np.nan, np.nan, np.nan
    a, b = ((ranks - ranks.mean()) / ranks.std() for ranks in (floats(pd.Series(each).rank()) for each in (x, y)))
    rho = float(np.clip((a * b).mean(), -1, 1))
    if math.isclose(abs(rho), 1, rel_tol=1e-5):
        return rho, np.nan, np.nan
    together = Layout(Groups.named("system", np.zeros(len(x), np.intp), np.array([""])), [sentences])
    reach = Estimates.of(together, a * b - rho * (a**2 + b**2) / 2).spread.margin[0] / (1 - rho**2)
    return rho, float(np.tanh(np.arctanh(rho) - reach)), float(np.tanh(np.arctanh(rho) + reach))


def _pairings(points: pd.DataFrame) -> Iterator[tuple[tuple[str, str, str], Codes]]:
    """Each measure against each of people's figures, and the places of the points that have both."""
    measures = Groups.of(points, ["kind", "name"])
    known = {against: points[against].notna().to_numpy() for against in _HUMAN if against in points}
    for (kind, name), places in zip(measures.keys, measures.rows, strict=True):
        for against, has in known.items():
            if has[places].any():
                yield (name, kind, against), places[has[places]]


def _best_first(merit: Mapping[Any, float]) -> list[str]:
    return sorted(merit, key=lambda system: -merit[system])
