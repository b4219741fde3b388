"""The organiser's page on a real server: a refresh after a new vote beside a fresh `report`, and a download beside
`export`. It exits with 1 if either takes longer than its command.

python -m benchmarks.organiser [VOTES]
"""

import json
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from kolisten.environment import Environment
from kolisten.evaluation.simulation.scenario import Scenario, truths_for
from kolisten.evaluation.simulation.typed import simulated_votes
from kolisten.storage.database import Database
from tests.helpers import run_kolisten
from tests.running import API, Listener, Server, fetch

VOTES, SITTING, ROUNDS = 20_000, 20, 3
PASSWORD = "benchmark"


def fill(data_dir, study, count):
    """The store refuses simulated votes, so these lose their mark. They never leave the temporary folder."""
    clips = study.clips_to_deal("test")
    truths = truths_for(clips, difference=1, cer=0.03, cer_difference=0.04)
    votes = simulated_votes(study, Scenario(clips, truths, SITTING, 0), count // SITTING)
    with Database(data_dir) as database:
        database.add(vote.model_copy(update={"simulated": False}) for vote in votes)


def wait_for_file(server, session, name):
    Listener(server).vote()
    start = time.perf_counter()
    status, content = fetch(f"{server.url}{API}/organiser/files/{name}", headers={"x-organiser-session": session})
    if status != 200:
        sys.exit(content.decode())
    return time.perf_counter() - start


def wait_for_command(server, *arguments):
    start = time.perf_counter()
    run_kolisten(*arguments, cwd=server.folder).check_returncode()
    return time.perf_counter() - start


def main(votes):
    with TemporaryDirectory() as folder:
        server = Server(Path(folder), EVAL_ORGANISER_PASSWORD=PASSWORD)
        fill(server.data, Environment.read().open_study(), votes)
        try:
            server.start()
            session = json.loads(fetch(f"{server.url}{API}/organiser/sign-in", {"password": PASSWORD})[1])["session"]
            page, command = partial(wait_for_file, server, session), partial(wait_for_command, server)
            for name in ("page.html", "votes.csv"):
                page(name)  # starts its worker
            # They take turns, so that a busy spell slows them all.
            rounds = [
                (page("page.html"), command("report"), page("votes.csv"), command("export", f"votes-{number}.csv"))
                for number in range(ROUNDS)
            ]
        finally:
            server.kill()
    refresh, report, download, export = map(median, zip(*rounds, strict=True))
    print(f"Seconds at {votes:,} simulated votes.\n{'':12}{'page':>8}{'command':>9}{'ratio':>7}  target")
    for name, ours, fresh in [("report", refresh, report), ("votes.csv", download, export)]:
        print(f"{name:12}{ours:8.2f}{fresh:9.2f}{ours / fresh:7.2f}  below 1")
    return 0 if refresh < report and download < export else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else VOTES))
