"""Whether a new system is no worse than an old one by more than a margin: a test of non-inferiority."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from kolisten.evaluation.analysis.comparisons import PAIR, undisputed_verdicts, widest_difference
from kolisten.evaluation.analysis.doubts import doubtful_groups
from kolisten.evaluation.analysis.measures import is_score
from kolisten.evaluation.analysis.results import Results
from kolisten.evaluation.analysis.rules import Rules
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.settings import ERROR_RATES

Outcome = Literal["within", "worse", "undecided"]


@dataclass(frozen=True, slots=True)
class Loss:
    """How much worse the new system is on one measure, with its 95% interval. NaN where the votes do not say."""

    measure: str
    margin: float
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    sequential: bool = False  # the interval holds however often one looks
    apart: bool = False  # no listeners or times link the two systems
    unheard: bool = False  # too many clips of one of them lack votes
    disputed: bool = False  # without some doubtful group, the other listeners contradict the outcome

    @property
    def outcome(self) -> Outcome:
        if self.disputed:
            return "undecided"
        return "within" if self.high < self.margin else "worse" if self.low > self.margin else "undecided"

    def is_contradicted_by(self, rest: "Loss") -> bool:
        """By an interval that settles the opposite, or that leaves the outcome open and rules out all of this one."""
        disjoint = rest.low > self.high or rest.high < self.low
        return self.outcome != "undecided" and rest.outcome != self.outcome and disjoint


@dataclass(frozen=True, slots=True)
class GateResult:
    losses: tuple[Loss, ...]

    @property
    def outcome(self) -> Outcome:
        outcomes = {loss.outcome for loss in self.losses}
        return "worse" if "worse" in outcomes else "undecided" if "undecided" in outcomes else "within"


def decide_gate(results: Results, new: str, old: str, measures: Iterable[str]) -> GateResult:
    """On each of these measures, against the results' margin for it."""
    losses = []
    for measure in measures:
        _require_margin(results, measure)
        loss = _loss(results.rows, results.rules, measure, new, old)
        rests = (results.rows[~votes] for _, votes in doubtful_groups(results.rows))
        without = (_loss(rest, results.rules, measure, new, old) for rest in rests)
        losses.append(replace(loss, disputed=any(map(loss.is_contradicted_by, without))))
    return GateResult(tuple(losses))


def _loss(rows: pd.DataFrame, rules: Rules, measure: str, new: str, old: str) -> Loss:
    pairs, margin = undisputed_verdicts(rows, rules, measure).pairs, rules.margins[measure]
    for pair in pairs[pairs[PAIR].isin([new, old]).all(axis="columns")].to_dict("records"):
        sign = 1 if (pair["system_a"] == old) == is_score(measure) else -1
        low, high = sorted((sign * pair["low"], sign * pair["high"]))
        apart, unheard = (pair["state"] == state for state in ("apart", "unheard"))
        return Loss(measure, margin, sign * pair["difference"], low, high, pair["bound"], apart, unheard)
    return Loss(measure, margin, sequential=rules.looks.sequential)


def _require_margin(results: Results, name: str) -> None:
    margin, rules = results.margins[name], results.rules
    if results.rows.empty:
        return
    measured = dict.fromkeys([*rules.measures, *(rate for rate in ERROR_RATES if rules.error_measure)])
    if name not in measured:
        raise InputError(
            f"`margins={{{name!r}: {margin:g}}}`: these votes have no such measure. Choose from {', '.join(measured)}."
        )
    if margin >= (widest_difference(results.rows, rules, name) if is_score(name) else 1):
        hint = "Give a smaller one." if is_score(name) else f"For 2 points, write {name}=0.02 or {name}=2%."
        raise InputError(f"`margins={{{name!r}: {margin:g}}}` would let any system pass. {hint}")
