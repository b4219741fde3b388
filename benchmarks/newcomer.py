"""A ninth system joins a leaderboard of eight, and is heard by a more lenient panel.

Run it from the project's root as `python -m benchmarks.newcomer [STUDIES]`. It exits with 1 if a target is missed.
The dealer and the analysis are the real ones. Dealing does not depend on scores, so one dealing serves many studies.
"""

import sys
from statistics import fmean, median

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.comparisons import verdicts
from kolisten.evaluation.analysis.counted import count_votes
from kolisten.evaluation.analysis.options import Options
from kolisten.evaluation.analysis.systems import systems_table
from kolisten.evaluation.simulation.opinions import EFFECTS, NOISE
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.votes.importers.reading import tidy_votes
from kolisten.storage.frames import votes_frame
from tests.listening.simulated import Room, make_clips, make_study

OLDER = {name: 3.25 + 0.5 * place for place, name in enumerate("abcdefgh")}
NEW, LENIENCE, SENTENCES, FIRST_PANEL = "new", 0.7, 100, 150
SETTINGS = {"test": "mos", "scale": "0-10"}
SIZES = (10, 15, 20, 30, 40, 50, 60, 80, 100, 120, 150, 200)  # of the panel that hears the ninth system
DEALINGS, NARROW, STUDIES_FOR_SIZE = 3, 3, 40


def dealt(first_panel: int, seed: int) -> tuple[Study, pd.DataFrame]:
    """The table of votes, with `turn` counting the second panel's listeners from 1. The first panel's have 0."""
    room = Room(make_clips(SENTENCES, OLDER), seed, **SETTINGS)
    for number in range(first_panel):
        room.sit(f"L-0-{number}")
    room.now += 30 * 24 * 3600
    room.restart(make_study(make_clips(SENTENCES, [*OLDER, NEW]), **SETTINGS))
    for turn in range(1, SIZES[-1] + 1):
        room.sit(f"L-{turn}-0")
    table = tidy_votes(votes_frame(room.records))
    return room.study, table.assign(turn=table["listener"].str.split("-").str[1].astype(int))


def answered(table: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, int]:
    """The table with new opinions, and the ninth system's true rank. Its quality lies anywhere among the others'."""
    rng = np.random.default_rng(seed)
    quality = rng.uniform(min(OLDER.values()), max(OLDER.values()))
    opinion = table["system"].map(OLDER | {NEW: quality}).to_numpy(float) + LENIENCE * (table["turn"] > 0)
    opinion += rng.normal(0, 10 * NOISE, len(table))
    for columns, deviation in EFFECTS.items():
        groups = table.groupby(list(columns)).ngroup().to_numpy()
        opinion += rng.normal(0, 10 * deviation, groups.max() + 1)[groups]
    return table.assign(score=opinion.round().clip(0, 10)), 1 + sum(older > quality for older in OLDER.values())


def ranks(study: Study, table: pd.DataFrame, listeners: int) -> range:
    """The ninth system's range of ranks, as the leaderboard gives it. While it is provisional, it may have any."""
    heard = table[table["turn"] <= listeners].drop(columns="turn")
    counted = count_votes(heard, Options(study, watched=True))
    systems = systems_table(counted.rows, counted.rules, {"score": verdicts(counted.rows, counted.rules, "score")}, [])
    best, worst = systems.loc[NEW, ["rank_best", "rank_worst"]]
    return range(1, len(OLDER) + 2) if pd.isna(best) else range(int(best), int(worst) + 1)


def until_narrow(study: Study, table: pd.DataFrame) -> tuple[int, range]:
    """An owner looks at each size, and stops once the range is narrow. Gives that size, and the range."""
    for size in SIZES:
        if len(found := ranks(study, table, size)) <= NARROW:
            break
    return size, found


def main(studies: int = 200) -> int:
    sizes, joined = {}, [dealt(FIRST_PANEL, seed) for seed in range(DEALINGS)]
    for name, dealings in (("added to eight", joined), ("a fresh test of nine", [dealt(0, 0)])):
        stops = []
        for seed in range(min(studies, STUDIES_FOR_SIZE)):
            study, table = dealings[seed % len(dealings)]
            stops.append(until_narrow(study, answered(table, seed)[0])[0])
        sizes[name] = median(stops)
        print(f"{name}: a median of {sizes[name]:g} listeners narrow its range to {NARROW} places")
    added, fresh = sizes.values()
    held = []
    for seed in range(studies):
        study, table = joined[seed % DEALINGS]
        table, truth = answered(table, STUDIES_FOR_SIZE + seed)
        held.append(truth in ranks(study, table, round(added)))
    print(f"That is {added / fresh:.2f} times the listeners; the aim is at most 0.5.")
    print(f"With {added:g} listeners, the range holds the true rank in {fmean(held):.1%} of {studies}; target: 93%.")
    return 0 if fmean(held) >= 0.93 and added <= fresh / 2 else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
