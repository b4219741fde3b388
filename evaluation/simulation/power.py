"""How often a study of a given size shows a difference that is truly there, or passes a margin."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

import numpy as np
import pandas as pd
from scipy import special

from kolisten.evaluation.analysis.comparisons import fit_systems
from kolisten.evaluation.analysis.gate import Loss
from kolisten.evaluation.analysis.measures import is_score
from kolisten.evaluation.analysis.rules import Rules
from kolisten.evaluation.simulation.opinions import EFFECTS, NOISE, Opinions, centre_for
from kolisten.evaluation.simulation.panel import Panel, deal
from kolisten.evaluation.simulation.scenario import Scenario, placeholder_clips, truths_for
from kolisten.evaluation.stats.differences import POWER, pair_places
from kolisten.evaluation.stats.fits import Fit
from kolisten.evaluation.stats.standard_errors import ALPHA, FEWEST_CLUSTERS
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.tracking import Track, untracked
from kolisten.evaluation.trials import trial_kind_of

MOST_LISTENERS = 2000
_LOST_BY_CHOOSING = 1.4  # a choice tells less than a graded comparison does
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
    return *trial_kind_of(settings.test).measures, *["cer"] * settings.dictates


def simulated_fit(votes: pd.DataFrame, settings: Settings, measure: str) -> Fit:
    """The report's estimates for a panel's votes, without the cost of a whole analysis."""
    counted = votes[votes["first_hearing"]] if measure == "cer" else votes
    fit = fit_systems(counted, Rules(settings.test), measure)
    assert fit is not None
    return fit


def listeners_needed(settings: Settings, systems: int, sentences: int, difference: float | None = None) -> int | None:
    """About how many listeners show a difference 80% of the time, by the model's variances and with no simulation.

    The difference is a tenth of the scale unless it is given. None means that more sentences are needed.
    """
    kind, opinions, systems = trial_kind_of(settings.test), Opinions.of(settings), max(systems, 2)
    difference = difference or (opinions.scale.high - opinions.scale.low) / 10
    clips, listeners = placeholder_clips(systems, 1, 1), np.arange(FEWEST_CLUSTERS, MOST_LISTENERS + 1)
    best, other = (truth.score for truth in list(truths_for(clips, difference, 0, 0, settings=settings).values())[:2])
    pairs = systems - 1 if settings.baseline else systems * (systems - 1) / 2
    items = pairs if kind.relative else systems if kind.rates_each_clip else 1  # of one sentence
    votes = listeners * min(settings.sitting, items * sentences) / items  # on each system, or on the pair
    if kind.seeks_faults:
        size, variance = difference, (best * (1 - best) + other * (1 - other)) / np.minimum(votes, sentences)
    else:
        size = centre_for(opinions, best) - centre_for(opinions, other)
        noise = NOISE**2 * (_LOST_BY_CHOOSING if settings.listening_test.is_choice else 1) + 1 / 12 / opinions.unit**2
        shared = EFFECTS["listener", "system"] ** 2 / listeners + EFFECTS["sentence", "system"] ** 2 / sentences
        variance = 2 * opinions.unit**2 * (shared + noise / votes)
    freedom = np.maximum(np.minimum(listeners, sentences) - 1, 1)
    t = special.stdtrit(freedom, POWER) - special.stdtrit(freedom, ALPHA / 2 / pairs)
    enough = listeners[size >= t * np.sqrt(variance)]
    return int(enough[0]) if len(enough) and sentences >= FEWEST_CLUSTERS else None


def _loss_of_second(votes: pd.DataFrame, scenario: Scenario, measure: str, margin: float) -> tuple[Loss, float]:
    fit = simulated_fit(votes, scenario.settings, measure)
    places = fit.systems.get_indexer(pd.Index(list(scenario.truths)[:2]))
    if places.min() < 0:  # too few votes to reach both
        return Loss(measure, margin), np.nan
    pair = pair_places(places.min(), places.max(), len(fit.systems))
    difference, low, high, p = (float(estimates[pair]) for estimates in (fit.pairs.difference, *fit.pairs.test()))
    sign = 1 if (places[0] < places[1]) == is_score(measure) else -1
    low, high = sorted((sign * low, sign * high))
    return Loss(measure, margin, sign * difference, low, high), p
