"""How often 95% intervals hold the truth in simulated studies, ours beside the usual 1.96·s/√n.

python -m benchmarks.calibration [RUNS]
"""

import sys
from dataclasses import replace
from random import Random

import numpy as np
import pandas as pd

from benchmarks import calibration_panels, calibration_tests
from kolisten.evaluation.simulation.panel import Panel, deal
from kolisten.evaluation.simulation.power import simulated_fit
from kolisten.evaluation.simulation.scenario import Scenario, Truth, placeholder_clips
from kolisten.evaluation.stats.standard_errors import ALPHA
from kolisten.evaluation.study.settings import Settings

SENTENCES, LENGTH = 100, 20
DESIGNS = [(10, 20), (20, 20), (40, 20), (60, 20), (10, 100), (30, 100), (60, 100)]  # listeners, clips each
UNEQUAL = {"system 1": Truth(score=7, cer=0.015), "system 2": Truth(score=6, cer=0.05)}
EQUAL = dict.fromkeys(UNEQUAL, Truth(score=7, cer=0.015))
IN_BAD_CLIPS = 0.8  # of all errors
CONCENTRATED = [(10, 20, 0.1), (60, 20, 0.1), (10, 100, 0.1), (10, 20, 0.05), (20, 20, 0.05), (60, 20, 0.05)]
TARGETS = {
    "score": (0.92, 0.98),
    "score difference": (0.92, 0.98),
    "cer": (0.91, 1),
    "higher cer": (0.91, 1),
    "cer difference": (0.91, 1),
    "score false alarm": (0, 0.07),
    "cer false alarm": (0, 0.07),
}


def calibrate(listeners, clips_each, runs, bad_clips=None, seed=0):
    """The share of runs, for `ours` and `naive`, in which each of TARGETS happened."""
    scenario = Scenario(placeholder_clips(2, SENTENCES, LENGTH), UNEQUAL, clips_each, seed)
    trials = deal(scenario, listeners, Random(seed))
    trials["clip"] = trials.groupby(["system", "sentence"]).ngroup()
    unequal, equal = Panel(trials, scenario), Panel(trials, replace(scenario, truths=EQUAL))
    rng = np.random.default_rng([seed, listeners, clips_each])
    outcomes = {"ours": [], "naive": []}
    for _ in range(runs):
        apart, alike = unequal.answer(rng), equal.answer(rng)
        if bad_clips:
            apart, alike = concentrated(apart, UNEQUAL, bad_clips, rng), concentrated(alike, EQUAL, bad_clips, rng)
        for name, method in (("ours", ours), ("naive", naive)):
            outcome = {}
            for measure in ("score", "cer"):
                first, second = (getattr(truth, measure) for truth in UNEQUAL.values())
                one, other, difference, _ = method(apart, measure)
                outcome[measure] = one[0] <= first <= one[1]
                outcome[f"higher {measure}"] = other[0] <= second <= other[1]
                outcome[f"{measure} difference"] = difference[0] <= first - second <= difference[1]
                outcome[f"{measure} false alarm"] = method(alike, measure)[3]
            outcomes[name].append(outcome)
    return pd.DataFrame({name: pd.DataFrame(found)[list(TARGETS)].mean() for name, found in outcomes.items()})


def concentrated(votes, truths, bad_clips, rng):
    """The votes with errors of another kind than the simulator's: a share of the clips holds most of them."""
    bad = rng.random(2 * SENTENCES) < bad_clips
    by_clip = np.where(bad, IN_BAD_CLIPS / bad_clips, (1 - IN_BAD_CLIPS) / (1 - bad_clips))
    by_listener = rng.gamma(4, 1 / 4, votes["listener"].max() + 1)
    rate = votes["system"].map({system: truth.cer for system, truth in truths.items()})
    return votes.assign(errors=rng.poisson(rate * LENGTH * by_clip[votes["clip"]] * by_listener[votes["listener"]]))


def ours(votes, measure):
    """The intervals of both systems and of their difference, and whether they are called different."""
    fit = simulated_fit(votes, Settings(), measure)
    low, high, p = fit.pairs.test()
    return *zip(fit.low, fit.high, strict=True), (low[0], high[0]), p[0] < ALPHA


def naive(votes, measure):
    values = (votes["score"] if measure == "score" else votes["errors"] / votes["length"]).to_numpy()
    first = (votes["system"] == "system 1").to_numpy()
    (a, a_error), (b, b_error) = ((x.mean(), x.std(ddof=1) / len(x) ** 0.5) for x in (values[first], values[~first]))
    figures = (a, a_error), (b, b_error), (a - b, np.hypot(a_error, b_error))
    intervals = [(value - 1.96 * error, value + 1.96 * error) for value, error in figures]
    return *intervals, not intervals[2][0] <= 0 <= intervals[2][1]


def print_table(titles, designs, names, runs):
    """Gives the targets that were missed."""
    print(f"| {' | '.join([*titles, *names])} |")
    missed = []
    for design in designs:
        shares = calibrate(*design[:2], runs, *design[2:]).loc[names]
        cells = [f"{100 * our:.1f} ({100 * usual:.0f})" for our, usual in shares.to_numpy()]
        print(f"| {' | '.join([*map(str, design), *cells])} |", flush=True)
        missed += [f"{n} at {design}" for n in names if not TARGETS[n][0] <= shares.loc[n, "ours"] <= TARGETS[n][1]]
    return missed


def main(runs=1000):
    print(f"Per cent of {runs} runs: ours (naive). 2 systems, {SENTENCES} sentences; CER 1.5% and 5%.\n")
    missed = print_table(["listeners", "clips each"], DESIGNS, list(TARGETS), runs)
    print(f"\nWith {IN_BAD_CLIPS:.0%} of the errors in a few bad clips:\n")
    rates = [name for name in TARGETS if "cer" in name]
    missed += print_table(["listeners", "clips each", "share of bad clips"], CONCENTRATED, rates, runs)
    missed += calibration_tests.print_tables(2 * runs)
    missed += calibration_panels.print_table(runs)
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
