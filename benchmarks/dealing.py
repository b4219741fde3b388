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

from kolisten.evaluation.listening.dealer import Dealer
from kolisten.evaluation.listening.keyring import Keyring
from kolisten.evaluation.study.model import Clip, Study, System
from kolisten.evaluation.votes.records import Vote
from kolisten.storage.database import Database
from kolisten.web.store import Store
from tests.helpers import make_vote

SIZES = [(200, 2_000), (2_000, 20_000), (20_000, 200_000)]  # clips, votes
SYSTEMS, SITTING, ROUNDS, LISTENERS_A_ROUND = "abcd", 20, 7, 50
KEYRING = Keyring(["benchmark"])


@dataclass
class Started:
    dealer: Dealer
    seconds: float
    megabytes: float


def make_study(clips: int) -> Study:
    def clip(number: int, system: str) -> Clip:
        digest = hashlib.sha256(f"{system}{number}".encode()).hexdigest()
        return Clip(system, f"s{number}", f"{number}번 창구에서 접수를 도와 드리겠습니다", Path(), digest, 3.0)

    made = tuple(clip(number, system) for number in range(clips // len(SYSTEMS)) for system in SYSTEMS)
    return Study("tones", "", made, {name: System(name) for name in SYSTEMS}, Path())


def sitting(dealer: Dealer, listener: str, spent: list[float]) -> Iterator[Vote]:
    """Adds the seconds of each deal, and of counting its vote, to `spent`."""
    for position in range(1, SITTING + 1):
        start = time.perf_counter()
        clip = dealer.stock.clips_of(dealer.deal(listener)[1][0])[0]
        dealing = time.perf_counter() - start
        names = {"system": clip.system, "sentence": clip.sentence, "clip_sha256": clip.sha256, "reference": clip.text}
        vote = make_vote(listener=listener, position=position, **names)
        start = time.perf_counter()
        dealer.apply(vote)
        spent.append(dealing + time.perf_counter() - start)
        yield vote
    dealer.deal(listener)


def new_dealer(study: Study) -> Dealer:
    return Dealer(study, KEYRING, time.monotonic, Random(0))


def start_up(study: Study, database: Database) -> Dealer:
    dealer = new_dealer(study)
    Store(database, dealer, KEYRING, None, on_space=False).catch_up()
    return dealer


def started_with(clips: int, votes: int) -> Started:
    study = make_study(clips)
    with TemporaryDirectory() as folder, Database(Path(folder)) as database:
        earlier = new_dealer(study)
        database.add(vote for number in range(votes // SITTING) for vote in sitting(earlier, f"L-{number}", []))
        del earlier
        start = time.process_time()
        start_up(study, database)
        seconds = time.process_time() - start
        tracemalloc.start()
        dealer = start_up(study, database)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return Started(dealer, seconds, peak / 1e6)


def deal_microseconds(dealer: Dealer, round_number: int) -> float:
    spent: list[float] = []
    for number in range(LISTENERS_A_ROUND):
        list(sitting(dealer, f"new-{round_number}-{number}", spent))
    return 1e6 * sum(spent) / len(spent)


def main() -> int:
    runs = [started_with(*size) for size in SIZES]
    # The sizes take turns, and the best round counts, so that a busy moment favours none.
    rounds = [[deal_microseconds(run.dealer, number) for run in runs] for number in range(ROUNDS)]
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
