"""The part of the calibration benchmark that covers MOS, SMOS, MUSHRA, CMOS and A/B.

python -m benchmarks.calibration_tests [RUNS]
"""

import sys
from itertools import combinations
from random import Random

import numpy as np
import pandas as pd
from scipy import optimize

from kolisten.evaluation.simulation.opinions import ORDER_EFFECT, Opinions, centre_for
from kolisten.evaluation.simulation.panel import Panel, deal
from kolisten.evaluation.simulation.power import simulated_fit
from kolisten.evaluation.simulation.scenario import Scenario, Truth, placeholder_clips
from kolisten.evaluation.study.settings import Settings

LOWEST, HIGHEST = 0.93, 0.97
SENTENCES = 100
DESIGNS = [(15, 20), (30, 20), (60, 20), (30, 60)]  # listeners, trials each
# The true score of each system. In a comparison it is the mean result against the first.
TRUTHS = {
    "mos": (4.5, 3.8, 3.4),
    "smos": (3.9, 3.5, 2.0),
    "mushra": (80, 60, 55),
    "cmos": (0, -0.3, -1.2),
    "ab": (0, -0.15, -0.6),
}
RATINGS, COMPARISONS = ("mos", "smos", "mushra"), ("cmos", "ab")


def scenario_of(test, trials_each, seed=0, **settings):
    truths = {f"system {number}": Truth(score) for number, score in enumerate(TRUTHS[test], 1)}
    clips = placeholder_clips(len(truths), SENTENCES, 20)
    return Scenario(clips, truths, trials_each, seed, Settings(test=test, **settings))


def panels(scenario, listeners, runs):
    panel = Panel(deal(scenario, listeners, Random(scenario.seed)), scenario)
    rng = np.random.default_rng([scenario.seed, listeners, scenario.clips_each, *scenario.settings.test.encode()])
    return (panel.answer(rng) for _ in range(runs))


def holds(low, high, truth):
    return np.mean((np.asarray(low) <= truth) & (truth <= np.asarray(high)))


def rating_coverage(test, listeners, trials_each, runs):
    scenario = scenario_of(test, trials_each)
    means = np.array(TRUTHS[test])
    differences = [a - b for a, b in combinations(means, 2)]
    outcomes = []
    for votes in panels(scenario, listeners, runs):
        fit = simulated_fit(votes[votes["system"].isin(scenario.truths)], scenario.settings, "score")
        low, high = fit.low, fit.high
        outcomes.append(
            {
                "best mean": holds(low[0], high[0], means[0]),
                "other means": holds(low[1:], high[1:], means[1:]),
                "differences": holds(*fit.pairs.test()[:2], differences),
            }
        )
    return pd.DataFrame(outcomes).mean()


def comparison_coverage(test, listeners, trials_each, runs):
    scenario = scenario_of(test, trials_each)
    choices = scenario.settings.listening_test.is_choice
    pairs, values, order = comparison_truths(scenario.settings, choices)
    against_first = panels(scenario_of(test, trials_each, baseline="system 1"), listeners, runs)
    outcomes = []
    for votes, with_baseline in zip(panels(scenario, listeners, runs), against_first, strict=True):
        fit = simulated_fit(votes, scenario.settings, "score")
        (low, high, _), effect = fit.pairs.test(), fit.order_effect
        implied = simulated_fit(with_baseline, scenario.settings, "score").pairs.test()
        outcomes.append(
            {
                "close pair": holds(low[0], high[0], pairs[0]),
                "distant pairs": holds(low[1:], high[1:], pairs[1:]),
                "pair through a baseline": holds(implied[0][2], implied[1][2], pairs[2]),
                "ranking": holds(fit.low, fit.high, values),
                "order effect": holds(effect.low, effect.high, order),
            }
        )
    return pd.DataFrame(outcomes).mean()


def comparison_truths(settings, choices):
    """Each pair's mean, the ranking and the order effect that endless votes would give, worked out from the model."""
    opinions = Opinions.of(settings)
    centres = [centre_for(opinions, score) for score in TRUTHS[settings.test]]
    leads = np.array([[opinions.mean_result(a - b) for b in centres] for a in centres])
    link = (lambda gap: np.tanh(gap / 2)) if choices else (lambda gap: gap)

    def unexplained(values):
        return (leads - link(values[:, None] - values)).sum(axis=1) + values.sum()

    second = [opinions.mean_score(b - a + ORDER_EFFECT) for a in centres for b in centres if a != b]
    return leads[np.triu_indices(len(centres), 1)], optimize.fsolve(unexplained, centres), np.mean(second)


def print_tables(runs):
    """Gives the targets that were missed."""
    missed = []
    for tests, coverage in ((RATINGS, rating_coverage), (COMPARISONS, comparison_coverage)):
        print(f"\nPer cent of {runs} runs. 3 systems, {SENTENCES} sentences.\n")
        for number, (test, design) in enumerate((test, design) for test in tests for design in DESIGNS):
            shares = coverage(test, *design, runs)
            if not number:
                print(f"| test | listeners | trials each | {' | '.join(shares.index)} |")
            print(f"| {' | '.join([test, *map(str, design), *(f'{100 * x:.1f}' for x in shares)])} |", flush=True)
            missed += [f"{test} {name} at {design}" for name in shares.index[~shares.between(LOWEST, HIGHEST)]]
    return missed


if __name__ == "__main__":
    missed = print_tables(int(sys.argv[1]) if sys.argv[1:] else 2000)
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)
