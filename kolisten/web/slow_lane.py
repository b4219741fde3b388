"""Keeps answers that are costly to score from holding up everyone else's."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from evaluation.scoring.folding import folded_length

_LONGEST_USUAL = 1.5  # times the sentence's length
_REST = 30  # times the work, so the lane takes about 3% of the server's time, and a 95th percentile hardly moves


class SlowLane:
    """Answers that are much longer than their sentence take turns, with a rest after each. They are still stored."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()

    @asynccontextmanager
    async def scoring(self, heard: str | None, sentence: str) -> AsyncIterator[None]:
        if not heard or folded_length(heard) <= _LONGEST_USUAL * len(sentence):
            yield
            return
        async with self._turn:
            start = time.thread_time()
            yield
            await asyncio.sleep(_REST * (time.thread_time() - start))
