"""Whether a new system is no worse than an old one by more than a margin: a test of non-inferiority."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from kolisten.evaluation.analysis.analyse import Results
from kolisten.evaluation.analysis.measures import is_score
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
    bound: bool = False  # the interval holds however often one looks

    @property
    def outcome(self) -> Outcome:
        return "within" if self.high < self.margin else "worse" if self.low > self.margin else "undecided"


def losses(analysis: Results, new: str, old: str, measures: Iterable[str]) -> list[Loss]:
    """On each of these measures, against the analysis's margin for it."""
    return [_loss(analysis, new, old, measure) for measure in measures]


def outcome_of(found: Iterable[Loss]) -> Outcome:
    outcomes = {loss.outcome for loss in found}
    return "worse" if "worse" in outcomes else "undecided" if "undecided" in outcomes else "within"


def _loss(analysis: Results, new: str, old: str, name: str) -> Loss:
    margin = analysis.margins[name]
    if analysis.selection.rows.empty:
        return Loss(name, margin)
    measured = dict.fromkeys([*analysis.verdict_measures, *(ERROR_RATES if analysis.error_measure else ())])
    if name not in measured:
        raise InputError(f"--margin {name}: these votes have no such measure. Choose from {', '.join(measured)}.")
    measure = analysis.measure(name)
    if margin >= (analysis.widest_gap(name) if is_score(name) else 1):
        hint = "Give a smaller one." if is_score(name) else f"For 2 points, write {name}=0.02 or {name}=2%."
        raise InputError(f"--margin {name}={margin:g} would let any system pass. {hint}")
    pairs = analysis.pairs_on(name)
    for pair in pairs[pairs["system_a"].isin([new, old]) & pairs["system_b"].isin([new, old])].to_dict("records"):
        sign = 1 if (pair["system_a"] == old) == measure.higher_is_better else -1
        low, high = sorted((sign * pair["low"], sign * pair["high"]))
        return Loss(name, margin, sign * pair["difference"], low, high, pair["bound"])
    return Loss(name, margin)
