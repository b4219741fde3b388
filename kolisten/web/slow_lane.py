"""Keeps answers that are costly to score from holding up everyone else's."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from kolisten.evaluation.scoring.folding import folded_length

_LONGEST_USUAL = 2  # times the sentence's length
_USUAL_SECONDS = 0.001
_REST = 30  # times the work, so the lane takes about 3% of the server's time, and a 95th percentile hardly moves
_LONGEST_REST = 0.3  # seconds; a garbage collection that falls in an answer's turn is not that answer's cost


class SlowLane:
    """Answers that are much longer than their sentence take turns, with a rest after each costly one."""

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
            if (work := time.thread_time() - start) > _USUAL_SECONDS:
                await asyncio.sleep(min(_REST * work, _LONGEST_REST))
