"""The speed of the intervals, beside a bootstrap over listeners and sentences of the same simulated votes.

python -m benchmarks.analysis
"""

import sys
import time
from random import Random

import numpy as np
import pandas as pd

from kolisten.evaluation.simulation.panel import Panel, deal
from kolisten.evaluation.simulation.power import simulated_fit
from kolisten.evaluation.simulation.scenario import Scenario, placeholder_clips, truths_for
from kolisten.evaluation.study.settings import Settings

SIZES = (20_000, 200_000)
LEAST_SPEED_UP = 5
DRAWS = 1000


def clustered(rows):
    """The intervals of each system and pair, for score and CER. Gives the half-widths of the scores."""
    *_, scores = [simulated_fit(rows, Settings(), measure) for measure in ("cer", "score")]
    return (scores.high - scores.low) / 2


def bootstrap(rows):
    """Plain means and rates alone, with weights in place of copies to make it as quick as it can be."""
    rng = np.random.default_rng(0)
    listener, sentence, system = (pd.factorize(rows[name], sort=True)[0] for name in ("listener", "sentence", "system"))
    score, errors, length = (rows[name].to_numpy() for name in ("score", "errors", "length"))

    def drawn(codes):
        count = codes.max() + 1
        return np.bincount(rng.integers(count, size=count), minlength=count).astype(float)[codes]

    draws = []
    for _ in range(DRAWS):
        weight = drawn(listener) * drawn(sentence)
        votes, scores, wrong, typed = (np.bincount(system, weight * column) for column in (1, score, errors, length))
        estimates = np.array([scores / votes, wrong / typed])
        draws.append(np.column_stack([estimates, estimates[:, 0] - estimates[:, 1]]))
    low, high = np.percentile(draws, [2.5, 97.5], axis=0)
    return (high - low)[0, :2] / 2


def timed(function, rows):
    start = time.process_time()
    result = function(rows)
    return time.process_time() - start, result.round(3)


def main():
    clips, speed_ups = placeholder_clips(2, 100, 20), []
    scenario = Scenario(clips, truths_for(clips, difference=1, cer=0.03, cer_difference=0.04), clips_each=20, seed=0)
    for votes in SIZES:
        rows = Panel(deal(scenario, votes // scenario.clips_each, Random(0)), scenario).answer(np.random.default_rng(0))
        clustered(rows.head(1000))  # so that imports are not timed
        (ours, widths), (theirs, drawn_widths) = timed(clustered, rows), timed(bootstrap, rows)
        speed_ups.append(theirs / ours)
        print(f"{votes:,} votes: {1000 * ours:.0f} ms, {speed_ups[-1]:.0f} times the bootstrap's speed")
        print(f"  half-widths of the scores: {widths}; by bootstrap {drawn_widths}")
    sys.exit("The target is missed." if min(speed_ups) < LEAST_SPEED_UP else 0)


if __name__ == "__main__":
    main()
