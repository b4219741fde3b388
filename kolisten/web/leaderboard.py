"""The public leaderboard. Readers are served a cached result, so that however many come, no vote waits for them."""

import asyncio
import logging
import time
from collections.abc import Sequence
from functools import partial

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from kolisten.environment import Environment
from kolisten.evaluation.study.model import Study
from kolisten.web.assets import Compressed
from kolisten.web.organiser import jobs
from kolisten.web.store import Store
from kolisten.worker import Worker

SHORTEST_PAUSE_SECONDS = 10
# A reader waits for a new result sooner than see one that was last checked this long ago.
OLDEST_SECONDS = 60
MOST_READS_A_SECOND = 200
_REST = 4  # times as long as the last result took, so that the leaderboard uses at most a fifth of one core

log = logging.getLogger("kolisten")


class Leaderboard:
    def __init__(self, studies: Sequence[Study], environment: Environment, store: Store) -> None:
        self._studies, self._store = [study for study in studies if study.settings.leaderboard], store
        self._worker = Worker(partial(jobs.start_reports, self._studies, environment.data_dir))
        settings = store.sittings.programme.settings
        # It is relative, so that it works under any path. A paid or invited test would turn a reader away.
        self._test_url = None if settings.crowd or settings.invited else "./"
        self._pages: dict[str, Compressed] = {}
        self._documents: dict[str, Compressed] = {}
        self._seq = -1
        self._due = 0.0
        self._queue = asyncio.Lock()
        self._update: asyncio.Task[None] | None = None

    def routes(self) -> list[BaseRoute]:
        """None, unless a study asks for them: the names of its systems can be secret."""
        endpoints = {"/leaderboard": self._page, "/leaderboard.json": self._document} if self._studies else {}
        return [Route(path, endpoint, include_in_schema=False) for path, endpoint in endpoints.items()]

    def close(self) -> None:
        self._worker.close()

    async def _page(self, request: Request) -> Response:
        await self._take_turn()
        await self._keep_fresh()
        asked = request.query_params.get("language") or request.headers.get("accept-language", "")
        page = self._pages.get("ko" if asked.startswith("ko") else "en")
        return page.response(request) if page else _unavailable()

    async def _document(self, request: Request) -> Response:
        study = request.query_params.get("study", self._studies[0].id)
        if all(each.id != study for each in self._studies):
            return PlainTextResponse("That study has no leaderboard here.", 404)
        await self._take_turn()
        await self._keep_fresh()
        return self._documents[study].response(request) if self._documents else _unavailable()

    async def _take_turn(self) -> None:
        """Even a cached reply takes the server's time, so a crowd of readers queues and votes go past it."""
        async with self._queue:
            await asyncio.sleep(1 / MOST_READS_A_SECOND)

    async def _keep_fresh(self) -> None:
        if self._store.missing_votes:
            return
        overdue = time.monotonic() - self._due
        if overdue >= 0 and (self._update is None or self._update.done()):
            self._update = asyncio.create_task(self._recompute())
        if self._update and (overdue > OLDEST_SECONDS or not self._pages):
            await asyncio.shield(self._update)  # it goes on for the others if this reader leaves

    async def _recompute(self) -> None:
        start, took = time.monotonic(), 0.0
        try:
            self._store.catch_up()
            if (seq := self._store.seq) != self._seq:
                boards = await self._worker.run(jobs.boards, seq, self._test_url)
                took = time.monotonic() - start if self._pages else 0  # the first also waited for its process
                self._pages = {key: Compressed.of("text/html", text) for key, text in boards.pages.items()}
                self._documents = {
                    key: Compressed.of("application/json", text) for key, text in boards.documents.items()
                }
                self._seq = seq
        except Exception as error:  # whatever it was, its words are for the organiser and not for the public
            log.error("The leaderboard could not be computed, and will be tried again: %r", error)
            self._pages, self._documents, self._seq = {}, {}, -1
        self._due = time.monotonic() + max(SHORTEST_PAUSE_SECONDS, _REST * took)


def _unavailable() -> Response:
    text = "순위표를 지금은 볼 수 없습니다. The leaderboard is not available just now."
    return PlainTextResponse(text, 503, {"retry-after": str(SHORTEST_PAUSE_SECONDS)})
