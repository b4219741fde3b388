"""The results of a test whose trials compare two systems (CMOS and A/B)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.differences import PairDifferences, pair_places
from kolisten.evaluation.stats.intervals import Estimates
from kolisten.evaluation.stats.ranking import Ranking, rank


@dataclass(frozen=True, slots=True)
class OrderEffect:
    """The mean advantage of the clip that was heard second, whichever system made it."""

    value: float
    low: float
    high: float
    p: float
    votes: int


class Paired:
    """`rows` have `system_a`, which was heard first, `system_b`, and a `score` that is positive where b was better."""

    def __init__(self, rows: pd.DataFrame, *, choices: bool) -> None:
        codes, names = pd.factorize(pd.concat([rows["system_a"], rows["system_b"]]), sort=True)
        self.systems = pd.Index(np.asarray(names), name="system")
        first, second = codes[: len(rows)], codes[len(rows) :]
        # A system against itself says something about the order alone.
        self._all, self._differ = rows[["listener", "sentence", "score"]], first != second
        self._first, self._second, self._choices = first, second, choices
        pair = pair_places(np.minimum(first, second), np.maximum(first, second), len(names))
        self._all = self._all.assign(pair=np.where(self._differ, pair, -1), order=np.where(first > second, 1, -1))
        self._rows = self._all[self._differ].assign(lead=lambda rows: rows["score"] * rows["order"])

    @cached_property
    def ranking(self) -> Ranking:
        first, second = self._first[self._differ], self._second[self._differ]
        return rank(self._rows, self.systems, first, second, choices=self._choices)

    @cached_property
    def gaps(self) -> PairDifferences:
        """Every pair: the mean of its own votes, or what the ranking implies where it has none."""
        means = Estimates(self._rows, "lead", by="pair")
        gaps = PairDifferences.untested(np.full(len(self.tallies), np.nan))
        gaps.put(means.groups.to_numpy(np.intp), means.gaps_from_zero(), np.arange(len(means.groups)))
        if len(unheard := np.flatnonzero(gaps.votes == 0)):
            gaps.put(unheard, self.ranking.gaps, unheard)
        return gaps

    @cached_property
    def tallies(self) -> pd.DataFrame:
        """For every pair: `a_wins`, `b_wins`, `ties`, and whether it had any `direct` votes."""
        pairs, pair, lead = len(self.systems) * (len(self.systems) - 1) // 2, self._rows["pair"], self._rows["lead"]
        kinds = {"a_wins": lead > 0, "b_wins": lead < 0, "ties": lead == 0}
        counts = {name: np.bincount(pair[kind], minlength=pairs) for name, kind in kinds.items()}
        return pd.DataFrame({"direct": np.bincount(pair, minlength=pairs) > 0, **counts})

    @cached_property
    def order_effect(self) -> OrderEffect | None:
        """The intercept of a regression with a term for each pair, so that uneven orders do not bias it."""
        rows = self._all.assign(order=self._all["order"] * self._differ)
        pairs = rows["pair"]
        balance = rows["order"].groupby(pairs).transform("mean")
        weight = 1 - balance * rows["order"]  # zero for a pair that was played in one order only
        if not (weight > 0).any():
            return None
        effect = (weight * rows["score"]).sum() / weight.sum()
        lead = ((rows["score"] - effect) * rows["order"]).groupby(pairs).transform("mean")
        weighed = rows.assign(net=weight * (rows["score"] - lead * rows["order"]), weight=weight, everyone=0)
        gaps = Estimates(weighed[weight > 0], "net", "weight", by="everyone").gaps_from_zero(balanced=True)
        low, high, p = gaps.test()
        return OrderEffect(float(gaps.difference[0]), float(low[0]), float(high[0]), float(p[0]), int(gaps.votes[0]))
