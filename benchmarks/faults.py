"""A thousand kills, wiped disks and Hub faults against the real server and the real Hub client.

Run it from the project's root as `python -m benchmarks.faults [FAULTS [SEED [MINUTES]]]`. It exits with 1 if any
acknowledged record is lost, doubled or changed, if a withdrawn one stays in the repo or its history, or if the faults
did not fit into the minutes.
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest import MonkeyPatch

from tests.loopback_hub import LoopbackHub
from tests.storage.endurance import Run


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common())


def show_progress(run: Run) -> None:
    if run.faults.total() % 50 == 0:
        print(f"{run.faults.total():,} faults, {len(run.ledger):,} records, {len(run.problems)} problems", flush=True)


def main(faults: int = 1000, seed: int = 1, minutes: int = 55) -> int:
    with TemporaryDirectory() as folder, MonkeyPatch.context() as patch:
        hub = LoopbackHub()
        hub.serve_this_process(patch)
        patch.setenv("EVAL_DATA_DIR", str(Path(folder, "organiser")))
        patch.delenv("EVAL_DATASET_REPO", raising=False)
        run = Run(Path(folder), hub, seed)
        problems = run.endure(faults, show_progress, 60 * minutes)
        hub.close()
    print(f"Faults (seed {seed}): {listed(run.faults)}")
    print(f"Acknowledged {len(run.ledger):,} records: {listed(Counter(r.identity[0] for r in run.ledger.values()))}")
    print(f"Withdrew {len(run.withdrawn):,} listeners in {run.squashes:,} squashes. Stored: {listed(run.stored)}")
    print(*problems or ["No record was lost, doubled or changed."], sep="\n")
    if unfinished := run.faults.total() < faults:
        print(f"Only {run.faults.total():,} of the {faults:,} faults fitted into {minutes} minutes.")
    return int(bool(problems) or unfinished)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
