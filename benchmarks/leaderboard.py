"""A vote's wait with and without 50 readers of the leaderboard. It exits with 1 if they raise its 95th percentile by
more than a half.

python -m benchmarks.leaderboard [SECONDS_A_ROUND]
"""

import asyncio
import secrets
import shutil
import sys
import time
from pathlib import Path
from random import Random
from statistics import quantiles
from tempfile import TemporaryDirectory

from aiohttp import ClientSession, TCPConnector

from benchmarks.organiser import fill
from kolisten.environment import SHIPPED_STUDY, Environment
from kolisten.evaluation.building.configure import configure_study
from tests.running import API, Server, fetch

EARLIER_VOTES, LISTENERS, READERS, ROUNDS, SECONDS_A_ROUND, TARGET = 2_000, 50, 50, 3, 10, 1.5
# The mean seconds between a listener's votes, and between a reader's reloads. People take many times as long.
PAUSES = {"once a second": 1.0, "without a pause": 0.0}


async def listen(web, answers, pause, until, waits):
    rng, key, trials = Random(), "", []

    async def send(path, **body):
        async with web.post(f"{API}/{path}", json={"key": key, **body}) as response:
            return (await response.json())["trials"]

    while time.perf_counter() < until:
        await asyncio.sleep(rng.uniform(0, 2 * pause))
        if not trials:
            key = secrets.token_hex(16)
            trials = await send("deal")
        async with web.get(f"{API}/{trials[0]['clips'][0]}") as response:
            await response.read()
        start = time.perf_counter()
        trials = await send("vote", trial=trials[0]["token"], heard=rng.choice(answers), scores=[7], plays=1, seconds=9)
        waits.append(time.perf_counter() - start)


async def read(web, pause, until):
    rng = Random()
    while time.perf_counter() < until:
        await asyncio.sleep(rng.uniform(0, 2 * pause))
        async with web.get(rng.choice(["/leaderboard", "/leaderboard.json"]), auto_decompress=False) as response:
            await response.read()


async def percentiles(address, answers, pause, seconds):
    """Without readers and with them. The two take turns, so that a busy spell slows both."""
    waits = {0: [], READERS: []}
    connector = TCPConnector(limit=0, keepalive_timeout=2)
    async with ClientSession(address, connector=connector, raise_for_status=True) as web:
        for readers in [*waits] * ROUNDS:
            until = time.perf_counter() + seconds
            listeners = [listen(web, answers, pause, until, waits[readers]) for _ in range(LISTENERS)]
            await asyncio.gather(*listeners, *(read(web, pause, until) for _ in range(readers)))
    return [quantiles(each, n=20)[-1] for each in waits.values()]


def main(seconds):
    with TemporaryDirectory() as name:
        folder = shutil.copytree(SHIPPED_STUDY, Path(name, "study"))
        configure_study(folder, {"leaderboard": True, "drop_hasty": False})
        study, server = Environment.read().open_study(str(folder)), Server(Path(name), EVAL_STUDY=folder)
        answers = [clip.text for clip in study.clips]
        fill(server.data, study, EARLIER_VOTES)
        try:
            if fetch(f"{server.start().url}/leaderboard")[0] != 200:
                sys.exit(server.log)
            found = {key: asyncio.run(percentiles(server.url, answers, each, seconds)) for key, each in PAUSES.items()}
        finally:
            server.kill()
    print(f"The 95th percentile of a vote's wait in ms, for {LISTENERS} listeners. Target: at most {TARGET} times.")
    print(f"{'each sends':18}{'no readers':>12}{f'{READERS} readers':>12}{'ratio':>7}")
    for name, (alone, watched) in found.items():
        print(f"{name:18}{1000 * alone:12.1f}{1000 * watched:12.1f}{watched / alone:7.2f}")
    return 0 if all(watched <= TARGET * alone for alone, watched in found.values()) else 1


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else SECONDS_A_ROUND))
