"""How often a study of a given size shows a difference that is truly there."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import numpy as np
import pandas as pd

from evaluation.analysis.intervals import ALPHA
from evaluation.analysis.measures import Measures
from evaluation.simulation.panel import Panel, Scenario, deal

_RUNS_PER_DEAL = 100  # dealing costs more than answering, and one deal is much like another


@dataclass(frozen=True, slots=True)
class Power:
    """For the first two systems, by measure: the share of runs that named the better, and the median half-width."""

    listeners: int
    votes: int
    found: dict[str, float]
    margin: dict[str, float]


def power(scenario: Scenario, listeners: int, runs: int, step: Callable[[], None] = lambda: None) -> Power:
    """The scenario's first system is the better one. `step` is called after each run."""
    better, other = list(scenario.truths)[:2]
    rng, dealer_rng = np.random.default_rng([scenario.seed, listeners]), Random(scenario.seed)
    outcomes = []
    for run in range(runs):
        if run % _RUNS_PER_DEAL == 0:
            panel = Panel(deal(scenario, listeners, dealer_rng), scenario.truths)
        votes = panel.answer(rng)
        measures = Measures(votes.assign(errors=votes["errors"].where(votes["first_hearing"])))
        for measure, sign in (("score", 1), ("cer", -1)):
            outcomes.append((measure, *_outcome(measures.estimates(measure).differences(), better, other, sign)))
        step()
    by_measure = pd.DataFrame(outcomes, columns=["measure", "found", "margin"]).groupby("measure")
    found, margin = by_measure["found"].mean(), by_measure["margin"].median()
    return Power(listeners, len(votes), dict(found), dict(margin))


def _outcome(pairs: pd.DataFrame, better: str, other: str, sign: int) -> tuple[bool, float]:
    for a, b, difference, low, high, p in pairs.to_numpy().tolist():
        if {a, b} == {better, other}:
            lead = difference * sign * (1 if a == better else -1)
            return p < ALPHA and lead > 0, (high - low) / 2
    return False, np.nan  # too few votes to reach both
