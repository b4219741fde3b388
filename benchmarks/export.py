"""`kolisten export` beside pandas on the same database, at two sizes: its memory must not grow with the votes.

Run it from the project's root as `python -m benchmarks.export [VOTES]`. It exits with 1 if a target is missed.
"""

import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from kolisten.environment import SHIPPED_STUDY
from kolisten.evaluation.building.loading import load_study
from kolisten.storage.database import Database
from tests.helpers import ROOT, clean_environment, make_vote

SITTING, SENTENCES, SYSTEMS = 20, 2000, 10
SMALL_SHARE = 10
MOST_GROWTH = 1.25  # in memory, for ten times the votes
# What a user would write without kolisten. It works out none of the table's further columns.
PANDAS = """
import json, sqlite3, sys, pandas as pd
bodies = sqlite3.connect("votes.sqlite3").execute("SELECT body FROM records")
votes = pd.DataFrame(json.loads(body) for (body,) in bodies).sort_values("time")
path = sys.argv[1]
votes.to_csv(path) if path.endswith(".csv") else votes.to_json(path, orient="records", lines=True, force_ascii=False)
print(f"Wrote {len(votes):,} votes")
"""
PROGRAMS = (["-m", "kolisten", "export"], ["-c", PANDAS])


class Cost(NamedTuple):
    seconds: float  # of CPU time
    megabytes: float


def store_votes(folder: Path, votes: int) -> None:
    """Made-up votes on 20,000 clips, with the shipped study's texts."""
    clips, start = load_study(SHIPPED_STUDY).clips, datetime(2026, 1, 1, tzinfo=UTC)
    with Database(folder) as database:
        database.add(
            make_vote(
                listener=f"L-{number // SITTING:016x}",
                position=number % SITTING + 1,
                time=start + timedelta(seconds=number),
                system=f"system-{number // SENTENCES % SYSTEMS}",
                sentence=f"s{number % SENTENCES}",
                reference=(clip := clips[number % SENTENCES % len(clips)]).text,
                heard=clip.text,
                variants=clip.variants,
                entities=clip.entities,
            )
            for number in range(votes)
        )


def export(program: list[str], folder: Path, suffix: str, votes: int) -> Cost:
    command = [sys.executable, *program, f"votes{suffix}"]
    environment = clean_environment(EVAL_DATA_DIR=folder)
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True)
    _, _, usage = os.wait4(process.pid, 0)
    assert f"Wrote {votes:,} votes" in process.communicate()[0]
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def main(votes: int = 200_000) -> int:
    sizes, missed = (votes // SMALL_SHARE, votes), False
    with TemporaryDirectory() as root:
        for size in sizes:
            # In a process of its own, because a child's peak memory starts from its parent's.
            code = f"import sys, pathlib, benchmarks.export as e; e.store_votes(pathlib.Path(sys.argv[1]), {size})"
            subprocess.run([sys.executable, "-c", code, Path(root, str(size))], cwd=ROOT, check=True)
        for suffix in (".csv", ".jsonl"):
            memory = []
            for size in sizes:
                ours, peer = (export(program, Path(root, str(size)), suffix, size) for program in PROGRAMS)
                memory.append(ours.megabytes)
                print(
                    f"{suffix:6} {size:>8,} votes: {ours.seconds:5.1f} s and {ours.megabytes:4.0f} MB; "
                    f"pandas {peer.seconds:5.1f} s and {peer.megabytes:4.0f} MB"
                )
            growth = memory[1] / memory[0]
            missed |= growth > MOST_GROWTH
            print(f"{suffix:6} memory grew {growth:.2f} times (target: at most {MOST_GROWTH})")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
