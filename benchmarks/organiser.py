"""The organiser's page beside release a3ef5ef: a refresh after a new vote, and a download, on a real server.

python -m benchmarks.organiser [VOTES]
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.helpers import ROOT
from tests.release import release_tree, run_release
from tests.running import API, Listener, Server, fetch

VOTES = 20_000
ROUNDS = 3
LEAST_SPEED_UP = 10
MOST_DOWNLOAD_COST = 1.5  # in units of `kolisten export` writing the same file
PASSWORD = "benchmark"
# The store refuses simulated votes, so these lose their mark. They never leave the temporary folder.
FILL = """
import sys
from pathlib import Path
from evaluation.analysis.simulation.panel import Scenario, truths_for
from evaluation.analysis.simulation.typed import simulated_votes
from kolisten.environment import Environment
from storage.database import Database
study = Environment.read().open_study()
clips = study.clips_to_deal("test")
scenario = Scenario(clips, truths_for(clips, difference=1, cer=0.03, cer_difference=0.04), clips_each=20, seed=0)
with Database(Path("data")) as database:
    votes = simulated_votes(study, scenario, int(sys.argv[1]) // 20)
    database.add(vote.model_copy(update={"simulated": False}) for vote in votes)
"""


def seconds(step):
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


def waits(tree, folder, votes):
    """The median wait for each file after a new vote. The first request, which starts a worker, is not counted."""
    variables = {"EVAL_ORGANISER_PASSWORD": PASSWORD, "PYTHONPATH": tree}
    server = Server(folder, command=[sys.executable, tree / "app.py"], **variables)
    run_release("-c", FILL, votes, cwd=folder).check_returncode()
    try:
        server.start()
        session = json.loads(fetch(f"{server.url}{API}/organiser/sign-in", {"password": PASSWORD})[1])["session"]

        def wait_for(name):
            Listener(server).vote()
            address, headers = f"{server.url}{API}/organiser/files/{name}", {"x-organiser-session": session}
            return seconds(lambda: fetch(address, headers=headers)[0] == 200 or sys.exit(f"{name} failed in {tree}."))

        names = ("page.html", "skips.csv", "votes.csv")
        return {name: median([wait_for(name) for _ in range(ROUNDS + 1)][1:]) for name in names}
    finally:
        server.kill()


def own_export(folder):
    from storage.database import Database
    from storage.export import write_export

    with Database(folder / "data") as database:
        return median(seconds(lambda: write_export(folder / "votes.csv", database)) for _ in range(ROUNDS))


def main(votes):
    with tempfile.TemporaryDirectory() as name:
        old, new = waits(release_tree(), Path(name, "old"), votes), waits(ROOT, Path(name, "new"), votes)
        download_cost = new["votes.csv"] / own_export(Path(name, "new"))
    for file in old:
        print(f"{file}: {old[file]:.2f} s then, {new[file]:.3f} s now, {old[file] / new[file]:.1f} times as fast")
    print(f"Downloading votes.csv takes {download_cost:.2f} times as long as writing that export alone.")
    met = old["page.html"] / new["page.html"] >= LEAST_SPEED_UP and download_cost <= MOST_DOWNLOAD_COST
    sys.exit(0 if met else "A target is missed.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else VOTES)
