"""`kolisten export` beside the first release, at two sizes: its memory must not grow with the votes.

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
from kolisten.evaluation.study.manifest import load_study
from kolisten.storage.database import Database
from tests.helpers import ROOT, clean_environment, make_vote
from tests.release import release_tree

SITTING, SENTENCES, SYSTEMS = 20, 2000, 10
SMALL_SHARE = 10
MOST_GROWTH = 1.25  # in memory, for ten times the votes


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


def export(tree: Path, folder: Path, suffix: str, votes: int) -> Cost:
    command = [sys.executable, "-P", "-m", "kolisten", "export", f"votes{suffix}"]
    environment = clean_environment(PYTHONPATH=tree, EVAL_DATA_DIR=folder)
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
                now, before = (export(tree, Path(root, str(size)), suffix, size) for tree in (ROOT, release_tree()))
                memory.append(now.megabytes)
                print(
                    f"{suffix:6} {size:>8,} votes: {now.seconds:5.1f} s and {now.megabytes:4.0f} MB; "
                    f"the release {before.seconds:5.1f} s and {before.megabytes:4.0f} MB"
                )
            growth = memory[1] / memory[0]
            missed |= growth > MOST_GROWTH
            print(f"{suffix:6} memory grew {growth:.2f} times (target: at most {MOST_GROWTH})")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
