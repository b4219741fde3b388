"""What one sender of costly answers does to everyone else's wait, on the shipped study.

Run it from the project's root as `python -m benchmarks.serving_costly`. It exits with 1 if the target is missed.
"""

import asyncio
import secrets
import sys
import time
from collections import defaultdict
from random import Random
from statistics import median, quantiles

from aiohttp import ClientSession

from benchmarks.serving import ANSWERS, SITTING, running
from tests.running import API

LISTENERS, ROUNDS, LONGEST_PAUSE = 10, 5, 0.2
NOBODY, ORDINARY = "no sender", "an ordinary answer"
# The costliest that a search over 38 repeated patterns found, at the length limit and at about a sentence's length.
COSTLY = {
    "㎯ × 200 (refused)": "㎯" * 200,
    "㎯ × 33": "㎯" * 33,
    "1- × 100": "1-" * 100,
    "1a × 100": "1a" * 100,
    "1- × 15": "1-" * 15,
}


class Voter:
    def __init__(self, web: ClientSession) -> None:
        self._web, self._key, self._held = web, "", list[str]()

    async def vote(self, heard: str) -> float:
        """The seconds that the vote took. After a sitting or a refusal, the voter comes back under a new key."""
        if not self._held:
            self._key = secrets.token_hex(16)
            await self._send("deal")
        start = time.perf_counter()
        await self._send("vote", trial=self._held[0], heard=heard, scores=[7], plays=1, seconds=9)
        return time.perf_counter() - start

    async def _send(self, path: str, **body: object) -> None:
        async with self._web.post(f"{API}/{path}", json={"key": self._key, "held": self._held, **body}) as response:
            reply = await response.json()
        if reply.get("error") not in (None, "too_long"):
            raise RuntimeError(reply["message"])
        self._held = [trial["token"] for trial in reply.get("trials", ())]


async def listen(web: ClientSession, rng: Random) -> list[float]:
    voter, waits = Voter(web), []
    for _ in range(SITTING):
        await asyncio.sleep(rng.uniform(0, LONGEST_PAUSE))
        waits.append(await voter.vote(rng.choice(ANSWERS)))
    return waits


async def keep_sending(web: ClientSession, heard: str | None) -> None:
    voter, rng = Voter(web), Random(0)
    while heard:
        # A new first letter each time, so that no cache can help the server.
        await voter.vote(chr(rng.randint(ord("가"), ord("힣"))) + heard[1:])


async def others_p95(web: ClientSession, heard: str | None, seed: int) -> float:
    sender = asyncio.create_task(keep_sending(web, heard))
    sittings = await asyncio.gather(*(listen(web, Random(f"{seed}/{number}")) for number in range(LISTENERS)))
    if not sender.cancel():
        sender.result()
    return quantiles((wait for sitting in sittings for wait in sitting), n=20)[-1]


async def measure(address: str) -> dict[str, float]:
    """The senders take turns, and the median round counts, so that a busy moment favours none."""
    rounds = defaultdict(list)
    async with ClientSession(address) as web:
        for seed in range(ROUNDS):
            for name, heard in {NOBODY: None, ORDINARY: ANSWERS[0], **COSTLY}.items():
                rounds[name].append(await others_p95(web, heard, seed))
    return {name: median(waits) for name, waits in rounds.items()}


def main() -> int:
    with running() as server:
        p95 = asyncio.run(measure(server.url))
    print(f"{'p95, ms':>8}{'ratio':>7}  while one client sends, without a pause")
    for name, wait in p95.items():
        print(f"{1000 * wait:8.1f}{wait / p95[NOBODY]:7.2f}  {name}")
    print("Target: no costly answer takes the ratio above 2.")
    return 0 if all(p95[name] <= 2 * p95[NOBODY] for name in COSTLY) else 1


if __name__ == "__main__":
    sys.exit(main())
