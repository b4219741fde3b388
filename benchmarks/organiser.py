"""The organiser's page beside release a3ef5ef: a refresh after a new vote, and a download, on a real server.

python -m benchmarks.organiser [VOTES]
"""

import json
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from tests.helpers import ROOT
from tests.release import release_tree, run_release
from tests.running import API, Listener, Server, fetch

VOTES = 20_000
ROUNDS = 7
FILES = ("page.html", "skips.csv", "votes.csv")
LEAST_SPEED_UP = 10
MOST_DOWNLOAD_COST = 1.5  # in units of `kolisten export` writing the same file
PASSWORD = "benchmark"
# The store refuses simulated votes, so these lose their mark. They never leave the temporary folder.
FILL = """
import sys
from pathlib import Path
from kolisten.evaluation.analysis.simulation.panel import Scenario, truths_for
from kolisten.evaluation.analysis.simulation.typed import simulated_votes
from kolisten.environment import Environment
from kolisten.storage.database import Database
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


@contextmanager
def serving(tree, folder, votes):
    """Gives a function that casts a vote and then times the wait for a file."""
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

        yield wait_for
    finally:
        server.kill()


def own_export(folder):
    from kolisten.storage.database import Database
    from kolisten.storage.export import write_export

    with Database(folder / "data") as database:
        return seconds(lambda: write_export(folder / "votes.csv", database))


def in_turns(*timers):
    """Each timer's median. They alternate, so that a busy spell slows them all. The first round starts the workers."""
    rounds = [[timer() for timer in timers] for _ in range(ROUNDS + 1)]
    return [median(times) for times in zip(*rounds[1:], strict=True)]


def main(votes):
    old, new = {}, {}
    with (
        tempfile.TemporaryDirectory() as name,
        serving(release_tree(), Path(name, "old"), votes) as old_wait,
        serving(ROOT, Path(name, "new"), votes) as new_wait,
    ):
        for file in FILES:
            old[file], new[file] = in_turns(partial(old_wait, file), partial(new_wait, file))
        download, export = in_turns(partial(new_wait, "votes.csv"), partial(own_export, Path(name, "new")))
    download_cost = download / export
    for file in old:
        print(f"{file}: {old[file]:.2f} s then, {new[file]:.3f} s now, {old[file] / new[file]:.1f} times as fast")
    print(f"Downloading votes.csv takes {download_cost:.2f} times as long as writing that export alone.")
    met = old["page.html"] / new["page.html"] >= LEAST_SPEED_UP and download_cost <= MOST_DOWNLOAD_COST
    sys.exit(0 if met else "A target is missed.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else VOTES)
