"""A ninth system joins a leaderboard of eight, and is heard by a more lenient panel.

Run `python -m benchmarks.newcomer [STUDIES [FIRST_PANEL]]` in the project's root. It exits with 1 on a missed target.
The dealer and the analysis are the real ones. Dealing does not depend on scores, so one dealing serves many studies.
The ninth system's quality is spread evenly over the others' range.
"""

import sys
from statistics import fmean

import numpy as np

from kolisten.evaluation.analysis.comparisons import verdicts
from kolisten.evaluation.analysis.counted import CountedVotes, count_votes
from kolisten.evaluation.analysis.options import Options
from kolisten.evaluation.analysis.systems import systems_table
from kolisten.evaluation.simulation.opinions import EFFECTS, NOISE
from kolisten.evaluation.votes.importers.reading import tidy_votes
from kolisten.storage.votes import votes_frame
from tests.listening.simulated import Room, make_clips, make_study

OLDER = {name: 3.25 + 0.5 * place for place, name in enumerate("abcdefgh")}
NEW, LENIENCE, SENTENCES = "new", 0.7, 100
SETTINGS = {"test": "mos", "scale": "0-10"}
SIZES = (20, 50, 80, 120, 180, 260)  # of the panel that hears the ninth system
NARROW = 3  # places


def dealt(first_panel: int, seed: int) -> dict[int, CountedVotes]:
    """The votes that count, at each size of the second panel."""
    room = Room(make_clips(SENTENCES, OLDER), seed, **SETTINGS)
    for number in range(first_panel):
        room.sit(f"L-first-{number}")
    room.now += 30 * 24 * 3600
    room.restart(make_study(make_clips(SENTENCES, [*OLDER, NEW]), **SETTINGS))
    ends = {}
    for number in range(1, SIZES[-1] + 1):
        room.sit(f"L-second-{number}")
        ends[number] = len(room.records)
    table = tidy_votes(votes_frame(room.records))
    return {size: count_votes(table[: ends[size]], Options(room.study, watched=True)) for size in SIZES}


def ranks(counted: CountedVotes, quality: float, seed: int) -> range:
    """The ninth system's range of ranks, as the leaderboard gives it, for new opinions on the same dealing."""
    rng, rows = np.random.default_rng(seed), counted.rows
    opinion = rows["system"].map(OLDER | {NEW: quality}).to_numpy(float)
    opinion = opinion + LENIENCE * rows["listener"].str.contains("second") + rng.normal(0, 10 * NOISE, len(rows))
    for columns, deviation in EFFECTS.items():
        groups = rows.groupby(list(columns)).ngroup().to_numpy()
        opinion += rng.normal(0, 10 * deviation, groups.max() + 1)[groups]
    rows = rows.assign(score=opinion.round().clip(0, 10))
    systems = systems_table(rows, counted.rules, {"score": verdicts(rows, counted.rules, "score")}, [])
    return range(int(systems.loc[NEW, "rank_best"]), int(systems.loc[NEW, "rank_worst"]) + 1)


def measure(name: str, first_panel: int, studies: int) -> tuple[float, float]:
    """The listeners with which half of the studies have a narrow range, and the lowest coverage at any size."""
    qualities = np.linspace(min(OLDER.values()), max(OLDER.values()), 2 * studies + 1)[1::2]
    truths = [1 + sum(older > quality for older in OLDER.values()) for quality in qualities]
    narrow, held = [], []
    for size, counted in dealt(first_panel, 0).items():
        found = [ranks(counted, quality, seed) for seed, quality in enumerate(qualities)]
        narrow.append(fmean(len(each) <= NARROW for each in found))
        held.append(fmean(truth in each for truth, each in zip(truths, found, strict=True)))
        print(f"{name:22}{size:10}{fmean(map(len, found)):8.1f}{narrow[-1]:8.0%}{held[-1]:8.1%}", flush=True)
    return float(np.interp(0.5, np.maximum.accumulate(narrow), SIZES, right=np.nan)), min(held)


def main(studies: int = 60, first_panel: int = 150) -> int:
    print(f"{f'{studies} studies a row':22}{'listeners':>10}{'places':>8}{'narrow':>8}{'holds':>8}")
    added, held = measure("added to eight", first_panel, studies)
    fresh, _ = measure("a fresh test of nine", 0, studies)
    print(f"The range holds the true rank in at least {held:.1%} of studies; target: 93%.")
    print(
        f"Half of the ranges have at most {NARROW} places with {added:.0f} listeners, and {fresh:.0f} in a fresh test."
    )
    print(f"That is {added / fresh:.2f} times as many; the aim is at most 0.5.")
    return 0 if held >= 0.93 and added <= fresh / 2 else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
