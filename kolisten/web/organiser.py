"""The organiser's page. The page itself is an empty shell; every route that holds anything checks the session."""

import asyncio
import logging
import time

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Route

from evaluation.listening.records import Vote
from evaluation.problems import InputError
from evaluation.study.model import Study
from kolisten.environment import Environment
from kolisten.web.gate import Gate
from kolisten.web.http import Endpoint, call, route
from kolisten.web.protocol import RefusalError, Reply, SignIn
from kolisten.web.results import DOWNLOADS, PAGE, Results
from kolisten.web.routes import TEMPLATES
from kolisten.web.sound import clip_response
from kolisten.web.store import Store

# A header, since a Space's frame cannot rely on cookies and an address ends up in logs.
SESSION_HEADER = "x-organiser-session"

log = logging.getLogger("kolisten")


class Organiser:
    def __init__(self, study: Study, environment: Environment, store: Store) -> None:
        self._study, self._store = study, store
        self._gate = Gate(environment.organiser_password, time.monotonic)
        self._results = Results(study, environment.data_dir)

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/organiser", lambda _: FileResponse(TEMPLATES / "organiser.html"), include_in_schema=False),
            call("/organiser/sign-in", SignIn, self._sign_in),
            route("/organiser/status", self._guarded(self._status)),
            route("/organiser/clips", self._guarded(self._clips)),
            route("/organiser/clips/{number:int}", self._guarded(self._clip)),
            route("/organiser/files/{name}", self._guarded(self._file)),
        ]

    def _guarded(self, endpoint: Endpoint) -> Endpoint:
        async def guarded(request: Request) -> Response:
            self._gate.require(request.headers.get(SESSION_HEADER, ""))
            self._store.catch_up()
            response = await endpoint(request)
            response.headers["cache-control"] = "no-store"
            return response

        return guarded

    async def _sign_in(self, message: SignIn) -> Reply:
        session, wait = self._gate.try_password(message.password)
        await asyncio.sleep(wait)
        if session is None:
            raise RefusalError(401, "wrong_password", "That is not the organiser's password.")
        return {"session": session}

    async def _status(self, _: Request) -> Response:
        database, sync = self._store.database, self._store.sync
        hub = sync and {
            "repo": sync.repo.name,
            "public": sync.repo.public,
            "problem": sync.problem,
            "last_success": sync.last_success and sync.last_success.isoformat(),
            "unsent_votes": (await asyncio.to_thread(database.count_unsent)).get(Vote.folder, 0),
            "damaged": [f"{shard.path}: {shard.problem}" for shard in database.shards().values() if shard.problem],
        }
        return JSONResponse(
            {
                "title": self._study.title or self._study.id,
                "place": self._store.place,
                "hub": hub,
                "seq": self._store.seq,
                "downloads": DOWNLOADS,
            }
        )

    async def _clips(self, _: Request) -> Response:
        return JSONResponse([(clip.system, clip.sentence, clip.text) for clip in self._study.clips])

    async def _clip(self, request: Request) -> Response:
        if (number := request.path_params["number"]) >= len(self._study.clips):
            raise RefusalError(404, "gone", "There is no such clip.")
        return await clip_response(self._study.clips[number].path)

    async def _file(self, request: Request) -> Response:
        if (name := request.path_params["name"]) not in (PAGE, *DOWNLOADS):
            raise RefusalError(404, "gone", "There is no such file.")
        try:
            content = await self._results.read(name, self._store.seq)
        except (InputError, OSError) as error:
            log.error("The results could not be computed: %s", error)
            raise RefusalError(500, "results", str(error)) from error
        return Response(content, media_type="application/octet-stream")
