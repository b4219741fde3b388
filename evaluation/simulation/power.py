"""How often a study of a given size shows a difference that is truly there, or passes a margin."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.gate import Loss
from kolisten.evaluation.analysis.like_with_like import Lineups, like_gaps
from kolisten.evaluation.analysis.measures import Measures, measure_of
from kolisten.evaluation.analysis.paired import Paired
from kolisten.evaluation.simulation.panel import Panel, deal
from kolisten.evaluation.simulation.scenario import Scenario
from kolisten.evaluation.stats.differences import PairDifferences, pair_places
from kolisten.evaluation.stats.standard_errors import ALPHA
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.tracking import Track, untracked

_RUNS_PER_DEAL = 100  # dealing costs more than answering, and one deal is much like another


@dataclass(frozen=True, slots=True)
class Power:
    """For the scenario's first two systems, by measure. `found` and `passed` are shares of the runs."""

    listeners: int
    votes: int
    found: dict[str, float]  # the first was named as the better
    passed: dict[str, float]  # the second was shown to be within the margin of the first
    half_width: dict[str, float]  # of the interval of their difference; the median


def power(
    scenario: Scenario, listeners: int, runs: int, margins: Mapping[str, float] | None = None, track: Track = untracked
) -> Power:
    rng, dealer_rng = np.random.default_rng([scenario.seed, listeners]), Random(scenario.seed)
    outcomes = []
    for run in track(range(runs), f"Simulating {listeners} listeners"):
        if run % _RUNS_PER_DEAL == 0:
            panel = Panel(deal(scenario, listeners, dealer_rng), scenario)
        votes = panel.answer(rng)
        for measure in simulated_measures(scenario.settings):
            loss, p = _loss_of_second(votes, scenario, measure, (margins or {}).get(measure, 0))
            outcomes.append((measure, p < ALPHA and loss.value > 0, loss.outcome == "within", loss.high - loss.low))
    by_measure = pd.DataFrame(outcomes, columns=["measure", "found", "passed", "width"]).groupby("measure")
    shares, widths = by_measure[["found", "passed"]].mean(), by_measure["width"].median()
    return Power(listeners, len(votes), dict(shares["found"]), dict(shares["passed"]), dict(widths / 2))


def simulated_measures(settings: Settings) -> tuple[str, ...]:
    return ("score", "cer") if settings.dictates else ("score",)


def simulated_gaps(votes: pd.DataFrame, settings: Settings, measure: str) -> tuple[PairDifferences, pd.Index]:
    """The report's differences for a panel's votes, and their systems, without the cost of a whole analysis."""
    if settings.listening_test.trial == "comparison":
        paired = Paired(votes, choices=settings.listening_test.is_choice)
        return paired.gaps, paired.systems
    counted = votes if measure == "score" else votes[votes["first_hearing"]]
    estimates = Measures.of(counted).estimates(measure)
    return like_gaps(estimates, Lineups(np.zeros(len(counted), np.intp), [None])).gaps, estimates.groups


def _loss_of_second(votes: pd.DataFrame, scenario: Scenario, measure: str, margin: float) -> tuple[Loss, float]:
    gaps, systems = simulated_gaps(votes, scenario.settings, measure)
    places = systems.get_indexer(pd.Index(list(scenario.truths)[:2]))
    if places.min() < 0:  # too few votes to reach both
        return Loss(measure, margin), np.nan
    pair = pair_places(places.min(), places.max(), len(systems))
    difference, low, high, p = (float(figures[pair]) for figures in (gaps.difference, *gaps.test()))
    sign = 1 if (places[0] < places[1]) == measure_of(votes, measure).higher_is_better else -1
    low, high = sorted((sign * low, sign * high))
    return Loss(measure, margin, sign * difference, low, high), p
