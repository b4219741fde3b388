"""How often someone who looks after every listener is shown a winner between two equal systems.

python -m benchmarks.watching [RUNS [vcc2020_quality.csv]]
"""

import sys
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd

from kolisten.evaluation.simulation.panel import Panel, deal
from kolisten.evaluation.simulation.power import simulated_fit, simulated_measures
from kolisten.evaluation.simulation.scenario import Scenario, placeholder_clips, truths_for
from kolisten.evaluation.stats.standard_errors import ALPHA, FEWEST_CLUSTERS
from kolisten.evaluation.study.listening_tests import TESTS
from kolisten.evaluation.study.settings import Settings

LISTENERS, SENTENCES, TRIALS_EACH = 60, 100, 20
MOST_FALSE_WINNERS = 0.06
COLUMNS = ["ordinary test at every look", "sequential at every look", "one final test", "sequential, then final"]


def simulated_studies(test, runs, listeners=LISTENERS):
    settings, clips = Settings(test=test), placeholder_clips(2, SENTENCES, 20)
    scenario = Scenario(clips, truths_for(clips, 0, 0.03, 0, settings=settings), TRIALS_EACH, 0, settings)
    panel, rng = Panel(deal(scenario, listeners, Random(0)), scenario), np.random.default_rng(list(test.encode()))
    for _ in range(runs):
        votes = panel.answer(rng)
        yield votes[votes["system"].isin([*scenario.truths, ""])]


def split_by_chance(path, runs):
    """Each system of a real test in turn. A coin gives each rating one of two names, and listeners are shuffled."""
    rng, systems = np.random.default_rng(0), [votes for _, votes in pd.read_csv(path).groupby("system")]
    for run in range(runs):
        votes = systems[run % len(systems)]
        codes, listeners = pd.factorize(votes["listener"])
        names = rng.choice(["system 1", "system 2"], len(votes))
        yield votes.assign(listener=rng.permutation(len(listeners))[codes], system=names).sort_values("listener")


def false_winners(votes, settings, measure):
    """For each of COLUMNS, whether it named a winner. `votes` are in order of their listeners, numbered from 0."""
    ends = np.bincount(votes["listener"]).cumsum()
    looks = [simulated_fit(votes.iloc[:end], settings, measure).pairs for end in ends[FEWEST_CLUSTERS - 1 :]]
    ordinary, sequential = ([(pairs.test(each)[2] < ALPHA).any() for pairs in looks] for each in (False, True))
    return any(ordinary), any(sequential), ordinary[-1], any(sequential) or ordinary[-1]


def shares(studies, settings, measure="score"):
    return pd.DataFrame([false_winners(votes, settings, measure) for votes in studies], columns=COLUMNS).mean()


def main(runs=200, real_ratings=None):
    cases = [
        (f"{test}, {measure}", simulated_studies(test, runs), Settings(test=test), measure, runs)
        for test in TESTS
        for measure in simulated_measures(Settings(test=test))
    ]
    if real_ratings:
        cases.append(
            (Path(real_ratings).name, split_by_chance(real_ratings, runs), Settings(test="mos"), "score", runs)
        )
    print(f"Per cent of studies with a false winner. Simulated: {SENTENCES} sentences, up to {LISTENERS} listeners.\n")
    print(f"| test | studies | {' | '.join(COLUMNS)} |")
    results = []
    for name, studies, settings, measure, count in cases:
        found = shares(studies, settings, measure)
        results.append((name, found.iloc[-1], count))
        print(f"| {name} | {count} | {' | '.join(f'{100 * share:.1f}' for share in found)} |", flush=True)
    overall = sum(share * count for _, share, count in results) / sum(count for *_, count in results)
    print(f"\nOver all of them, the sequential and then the final test named a false winner in {overall:.1%}.")
    # One row may pass the target by two of its standard errors, which is chance. All the rows together may not.
    limit = MOST_FALSE_WINNERS
    missed = [name for name, share, count in results if share > limit + 2 * (limit * (1 - limit) / count) ** 0.5]
    sys.exit(f"Missed: {', '.join(missed) or 'overall'}" if missed or overall > limit else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:3])
