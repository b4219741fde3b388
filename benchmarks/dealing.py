"""How dealing, start-up and memory grow with a study and its votes.

Run it from the project's root as `python -m benchmarks.dealing`. It exits with 1 if a target is missed.
The votes are made up, and are kept only in a temporary folder.
"""

import hashlib
import sys
import time
import tracemalloc
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from kolisten.evaluation.listening.dealer import Surroundings
from kolisten.evaluation.listening.programme import Programme
from kolisten.evaluation.listening.sittings import Sittings
from kolisten.evaluation.listening.voting import Ballot
from kolisten.evaluation.study.model import Clip, Study, System
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.trials.response import Answer, Response
from kolisten.storage.database import Database
from kolisten.web.store import Store

SIZES = [(200, 2_000), (2_000, 20_000), (20_000, 200_000)]  # clips, votes
SYSTEMS, SITTING, ROUNDS, LISTENERS_A_ROUND = "abcd", 20, 7, 50


@dataclass
class Started:
    sittings: Sittings
    seconds: float
    megabytes: float


def make_study(clips: int) -> Study:
    def clip(number: int, system: str) -> Clip:
        digest = hashlib.sha256(f"{system}{number}".encode()).hexdigest()
        return Clip(system, f"s{number}", f"{number}번 창구에서 접수를 도와 드리겠습니다", Path(), digest, 3.0)

    made = tuple(clip(number, system) for number in range(clips // len(SYSTEMS)) for system in SYSTEMS)
    return Study("tones", "", made, {name: System(name) for name in SYSTEMS}, Path(), Settings(test="mos"))


def sitting(sittings: Sittings, listener: str, spent: list[float]) -> Iterator[Response]:
    """Adds the seconds of each deal, and of counting its vote, to `spent`."""
    [dealer] = sittings.dealers
    ballot = Ballot(dealer.kind)
    for _ in range(SITTING):
        start = time.process_time()
        trial = sittings.deal(listener).trials[0]
        dealing = time.process_time() - start
        clips, progress = dealer.pool.clips_of(trial), dealer.tally.progress(listener)
        vote, _ = ballot.record(trial, clips, Answer(scores=(4,)), progress, sittings.now())
        start = time.process_time()
        sittings.apply(vote)
        spent.append(dealing + time.process_time() - start)
        yield vote
    sittings.deal(listener)


def new_sittings(study: Study) -> Sittings:
    return Sittings(Programme([study]), Surroundings(rng=Random(0)))


def start_up(study: Study, database: Database) -> Sittings:
    sittings = new_sittings(study)
    Store(database, sittings, None, on_space=False).catch_up()
    return sittings


def started_with(clips: int, votes: int) -> Started:
    study = make_study(clips)
    with TemporaryDirectory() as folder, Database(Path(folder)) as database:
        earlier = new_sittings(study)
        database.add(vote for number in range(votes // SITTING) for vote in sitting(earlier, f"L-{number}", []))
        del earlier
        start = time.process_time()
        start_up(study, database)
        seconds = time.process_time() - start
        tracemalloc.start()
        sittings = start_up(study, database)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return Started(sittings, seconds, peak / 1e6)


def deal_microseconds(sittings: Sittings, round_number: int) -> float:
    spent: list[float] = []
    for number in range(LISTENERS_A_ROUND):
        list(sitting(sittings, f"new-{round_number}-{number}", spent))
    return 1e6 * sum(spent) / len(spent)


def main() -> int:
    runs = [started_with(*size) for size in SIZES]
    # The sizes take turns, and the best round counts, so that a busy moment favours none.
    rounds = [[deal_microseconds(run.sittings, number) for run in runs] for number in range(ROUNDS)]
    deals = [min(costs) for costs in zip(*rounds, strict=True)]
    print(f"{'clips':>8}{'votes':>9}{'deal, µs':>10}{'start-up, s':>13}{'memory, MB':>12}")
    for (clips, votes), run, deal in zip(SIZES, runs, deals, strict=True):
        print(f"{clips:8,}{votes:9,}{deal:10.0f}{run.seconds:13.2f}{run.megabytes:12.1f}")
    seconds, memory = runs[2].seconds / runs[1].seconds, runs[2].megabytes / runs[1].megabytes
    print(f"A deal at the largest size costs {deals[2] / deals[0]:.2f} times one at the smallest; target: at most 2.")
    print(f"Ten times the data takes {seconds:.1f} times the start-up and {memory:.1f} times the memory; target: 10,")
    print("with a fifth allowed for noise.")
    return 0 if deals[2] <= 2 * deals[0] and max(seconds, memory) <= 12 else 1


if __name__ == "__main__":
    sys.exit(main())
