"""The organiser's page. The page itself is an empty shell; every route that holds anything checks the session."""

import asyncio
import logging
import time
from concurrent.futures.process import BrokenProcessPool
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import Field
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Route

from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.model import Clip, Study
from kolisten.evaluation.votes.records import Judgement, Vote
from kolisten.web.assets import TEMPLATES
from kolisten.web.http import Endpoint, call, route
from kolisten.web.organiser import jobs
from kolisten.web.organiser.sessions import Gate
from kolisten.web.protocol import Message, RefusalError
from kolisten.web.sound import ChangedClipError, Encodings, audio_response
from kolisten.web.store import Store
from kolisten.worker import Worker

# A header, since a Space's frame cannot rely on cookies and an address ends up in logs.
SESSION_HEADER = "x-organiser-session"
PAGE, REPORT = "page.html", "report.zip"
DOWNLOADS = (
    REPORT,
    "votes.csv",
    "votes.jsonl",
    "skips.csv",
    "enrolments.csv",
    "completions.csv",
    "consents.csv",
    "decisions.csv",
)
# Not text/html: users' text is shown only inside the page's frame, which runs no script.
_DOWNLOAD = "application/octet-stream"

log = logging.getLogger("kolisten")


class SignIn(Message):
    password: str = Field(max_length=1000)


@dataclass(frozen=True, slots=True)
class SignedIn:
    session: str


@dataclass(frozen=True, slots=True)
class HubStatus:
    repo: str
    public: bool
    problem: str
    left_behind: str
    last_success: str | None
    unsent_votes: int
    damaged: list[str]


@dataclass(frozen=True, slots=True)
class Status:
    title: str
    place: str
    hub: HubStatus | None
    seq: int
    downloads: tuple[str, ...] = DOWNLOADS


class Organiser:
    def __init__(self, study: Study, environment: Environment, store: Store) -> None:
        self._study, self._store, self._data_dir = study, store, environment.data_dir
        self._gate = Gate(environment.organiser_password, time.monotonic)
        self._encodings = Encodings()
        # Two workers, so that a download does not wait for the report.
        self._reporter = Worker(partial(jobs.start_report, study, environment.data_dir))
        self._exporter = Worker()

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/organiser", lambda _: FileResponse(TEMPLATES / "organiser.html"), include_in_schema=False),
            call("/organiser/sign-in", SignIn, self._sign_in),
            route("/organiser/sign-out", self._sign_out, "POST"),
            route("/organiser/status", self._guarded(self._status)),
            route("/organiser/clips", self._guarded(self._clips)),
            route("/organiser/clips/{number:int}", self._guarded(self._audio)),
            route("/organiser/clips/{number:int}/answers", self._guarded(self._answers)),
            route(f"/organiser/files/{PAGE}", self._guarded(self._page)),
            route("/organiser/files/{name}", self._guarded(self._download)),
        ]

    def _guarded(self, endpoint: Endpoint) -> Endpoint:
        async def guarded(request: Request) -> Response:
            self._gate.require(request.headers.get(SESSION_HEADER, ""))
            self._store.catch_up()
            try:
                response = await endpoint(request)
            except (InputError, OSError, BrokenProcessPool) as error:
                log.error("The results could not be computed: %s", error)
                raise RefusalError(500, "results", str(error)) from error
            response.headers["cache-control"] = "no-store"
            return response

        return guarded

    async def _sign_in(self, message: SignIn) -> SignedIn:
        session, wait = self._gate.try_password(message.password)
        await asyncio.sleep(wait)
        if session is None:
            raise RefusalError(401, "wrong_password", "That is not the organiser's password.")
        return SignedIn(session)

    async def _sign_out(self, request: Request) -> Response:
        self._gate.end(request.headers.get(SESSION_HEADER, ""))
        return Response(status_code=204)

    async def _status(self, _: Request) -> Response:
        title = self._study.title or self._study.id
        return JSONResponse(asdict(Status(title, self._store.place, await self._hub_status(), self._store.seq)))

    async def _hub_status(self) -> HubStatus | None:
        database, sync = self._store.database, self._store.sync
        if sync is None:
            return None
        unsent = await asyncio.to_thread(sync.waiting)
        return HubStatus(
            repo=sync.repo.name,
            public=sync.repo.public,
            problem=sync.problem,
            left_behind=sync.left_behind,
            last_success=sync.last_success.isoformat() if sync.last_success else None,
            unsent_votes=sum(unsent.get(kind.folder, 0) for kind in (Vote, Judgement)),
            damaged=[f"{shard.path}: {shard.problem}" for shard in database.shards().values() if shard.problem],
        )

    async def _clips(self, _: Request) -> Response:
        return JSONResponse([(clip.system, clip.sentence, clip.text) for clip in self._study.clips])

    async def _audio(self, request: Request) -> Response:
        try:
            return audio_response(await self._encodings.of(self._clip(request)))
        except ChangedClipError as error:
            raise RefusalError(410, "gone", f"{error.clip.path} has changed. Restart the app to use it.") from None

    async def _answers(self, request: Request) -> Response:
        clip = self._clip(request)
        html = await self._reporter.run(jobs.clip_answers, self._asked(request), clip.system, clip.sentence)
        return Response(html, media_type=_DOWNLOAD)

    async def _page(self, request: Request) -> Response:
        return Response(await self._reporter.run(jobs.page, self._asked(request)), media_type=_DOWNLOAD)

    async def _download(self, request: Request) -> Response:
        if (name := request.path_params["name"]) not in DOWNLOADS:
            raise RefusalError(404, "gone", "There is no such file.")
        folder = TemporaryDirectory(prefix="kolisten-")
        path = Path(folder.name, name)
        if name == REPORT:
            await self._reporter.run(jobs.zipped_report, self._asked(request), path)
        else:
            await self._exporter.run(jobs.export, self._data_dir, path)
        return FileResponse(path, media_type=_DOWNLOAD, background=BackgroundTask(folder.cleanup))

    def _clip(self, request: Request) -> Clip:
        if (number := int(request.path_params["number"])) >= len(self._study.clips):
            raise RefusalError(404, "gone", "There is no such clip.")
        return self._study.clips[number]

    def _asked(self, request: Request) -> jobs.Asked:
        return jobs.Asked("ko" if request.query_params.get("language") == "ko" else "en", self._store.seq)
