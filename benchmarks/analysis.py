"""How the report's time and memory grow with the votes, and the intervals' speed against a bootstrap.

python -m benchmarks.analysis
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from kolisten.environment import SHIPPED_STUDY, Environment
from kolisten.evaluation.analysis.analyse import analyse
from kolisten.evaluation.analysis.measures import Measures
from kolisten.evaluation.simulation.scenario import Scenario, truths_for
from kolisten.evaluation.simulation.typed import simulated_votes
from kolisten.evaluation.votes.importers.reading import read_votes
from kolisten.evaluation.votes.records import Vote
from kolisten.report.build import Request, report_on
from kolisten.report.loading import Origin
from kolisten.report.render import write_report
from kolisten.storage.export import write_records

SIZES = (20_000, 200_000)
MOST_GROWTH = 13  # for ten times the votes
LEAST_SPEED_UP = 20
DRAWS = 1000


def shipped_study():
    return Environment.read().open_study(str(SHIPPED_STUDY))


def write_sample(path, votes):
    study = shipped_study()
    clips = study.clips_to_deal("test")
    scenario = Scenario(clips, truths_for(clips, difference=1, cer=0.03, cer_difference=0.04), clips_each=20, seed=0)
    write_records(path, Vote, simulated_votes(study, scenario, votes // scenario.clips_each))


def whole_report(path):
    """Processor seconds, and megabytes above those that the imports took."""
    before, start = peak_megabytes(), time.process_time()
    write_report(report_on(read_votes(path), shipped_study(), Origin(), Request()), path.with_suffix(""))
    return time.process_time() - start, peak_megabytes() - before


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def clustered(rows):
    """The intervals of each system and pair, for score and CER. Gives the half-widths of the scores."""
    estimates = [Measures.of(rows).estimates(measure) for measure in ("cer", "score")]
    tables = [(each.table, each.differences()) for each in estimates]
    return ((tables[1][0]["high"] - tables[1][0]["low"]) / 2).to_numpy()


def bootstrap(rows):
    """The same by drawing listeners and sentences, with weights in place of copies to make it as quick as it can be."""
    rng = np.random.default_rng(0)
    listener, sentence, system = (pd.factorize(rows[name], sort=True)[0] for name in ("listener", "sentence", "system"))
    score, errors, length = (rows[name].fillna(0).to_numpy() for name in ("score", "errors", "length"))

    def drawn(codes):
        count = codes.max() + 1
        return np.bincount(rng.integers(count, size=count), minlength=count).astype(float)[codes]

    draws = []
    for _ in range(DRAWS):
        weight = drawn(listener) * drawn(sentence)
        votes, scores, wrong, typed = (np.bincount(system, weight * column) for column in (1, score, errors, length))
        figures = np.array([scores / votes, wrong / typed])
        draws.append(np.column_stack([figures, figures[:, 0] - figures[:, 1]]))
    low, high = np.percentile(draws, [2.5, 97.5], axis=0)
    return (high - low)[0, :2] / 2


def quickest(function, rows):
    seconds = []
    for _ in range(3):
        start = time.process_time()
        result = function(rows)
        seconds.append(time.process_time() - start)
    return min(seconds), result.round(3)


def main():
    costs, speed_ups = [], []
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"{votes}.csv" for votes in SIZES]
        # A child starts from its parent's peak of memory, so this process stays small until they are done.
        for votes, path in zip(SIZES, paths, strict=True):
            in_fresh_process(write_sample, path, votes)
            costs.append(in_fresh_process(whole_report, path))
            print(f"{votes:,} votes, from CSV to report: {costs[-1][0]:.1f} s, {costs[-1][1]:.0f} MB", flush=True)
        for votes, path in zip(SIZES, paths, strict=True):
            rows = analyse(read_votes(path)).rows
            (ours, widths), (theirs, drawn_widths) = quickest(clustered, rows), quickest(bootstrap, rows)
            speed_ups.append(theirs / ours)
            print(f"{votes:,} votes, intervals: {1000 * ours:.0f} ms, {speed_ups[-1]:.0f} times the bootstrap's speed")
            print(f"  half-widths of the scores: {widths}; by bootstrap {drawn_widths}")
    growth = np.divide(costs[1], costs[0])
    print(f"Ten times the votes take {growth[0]:.1f} times the time and {growth[1]:.1f} times the memory.")
    sys.exit("A target is missed." if growth.max() > MOST_GROWTH or min(speed_ups) < LEAST_SPEED_UP else 0)


if __name__ == "__main__":
    main()
