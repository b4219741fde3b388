import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

from kolisten.web.slow_lane import SlowLane


def test_a_long_answer_waits_for_a_costly_one_and_a_usual_one_does_not():
    async def arrive():
        lane, scored = SlowLane(), []

        async def score(heard):
            async with lane.scoring(heard, "약은 세 번 드세요"):
                scored.append(heard)
                start = time.thread_time()
                while time.thread_time() - start < 0.002:
                    pass

        await asyncio.gather(*map(score, ["1-" * 100, "㎯" * 5, "약은 3번 드세요", None]))
        return scored

    # In a thread of its own, since Playwright may have a loop running in this one.
    with ThreadPoolExecutor() as thread:
        assert thread.submit(asyncio.run, arrive()).result() == ["1-" * 100, "약은 3번 드세요", None, "㎯" * 5]
