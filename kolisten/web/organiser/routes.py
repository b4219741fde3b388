"""The organiser's page. The page itself is an empty shell; every route that holds anything checks the session."""

import asyncio
import logging
import time
from collections.abc import Sequence
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import Field
from pydantic_core import to_jsonable_python
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Route

from kolisten.environment import Environment
from kolisten.evaluation.listening.dealer import Dealer, StudyStatus
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.model import Clip, Study
from kolisten.evaluation.trials import response
from kolisten.storage.stored import folders_of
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
class StudyState:
    id: str
    name: str
    status: StudyStatus
    can_reopen: bool


@dataclass(frozen=True, slots=True)
class ProgrammeStatus:
    title: str
    studies: list[StudyState]
    place: str
    hub: HubStatus | None
    seq: int
    downloads: tuple[str, ...] = DOWNLOADS


class Organiser:
    def __init__(self, studies: Sequence[Study], environment: Environment, store: Store) -> None:
        self._studies, self._store, self._data_dir = studies, store, environment.data_dir
        self._clips = {jobs.clip_id(study, clip): (study, clip) for study in studies for clip in study.clips}
        self._gate = Gate(environment.organiser_password, time.monotonic)
        self._encodings = Encodings()
        # Two workers, so that a download does not wait for the report.
        self._reporter = Worker(partial(jobs.start_reports, studies, environment.data_dir))
        self._exporter = Worker()

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/organiser", lambda _: FileResponse(TEMPLATES / "organiser.html"), include_in_schema=False),
            call("/organiser/sign-in", SignIn, self._sign_in),
            route("/organiser/sign-out", self._sign_out, "POST"),
            route("/organiser/status", self._guarded(self._status)),
            route("/organiser/reopen", self._guarded(self._reopen), "POST"),
            route("/organiser/clips", self._guarded(self._list_clips)),
            route("/organiser/clips/{id}", self._guarded(self._audio)),
            route("/organiser/clips/{id}/answers", self._guarded(self._answers)),
            route(f"/organiser/files/{PAGE}", self._guarded(self._page)),
            route("/organiser/files/{name}", self._guarded(self._download)),
        ]

    def close(self) -> None:
        self._reporter.close()
        self._exporter.close()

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
        store, first = self._store, self._studies[0]
        states = [self._state(dealer) for dealer in store.dealers]
        status = ProgrammeStatus(first.title or first.id, states, store.place, await self._hub_status(), store.seq)
        return JSONResponse(to_jsonable_python(status))

    def _state(self, dealer: Dealer) -> StudyState:
        return StudyState(dealer.study.id, self._name(dealer.study), dealer.status(), dealer.reopening() is not None)

    def _name(self, study: Study) -> str:
        """A part goes by its test, unless another part has the same one."""
        tests = [each.settings.listening_test.title for each in self._studies]
        return test if tests.count(test := study.settings.listening_test.title) == 1 else study.id

    async def _reopen(self, request: Request) -> Response:
        if decision := self._dealer(request).reopening():
            await self._store.commit([decision])
            self._store.request_sync(urgent=True)
            log.info("The organiser reopened %s.", decision.study)
        return Response(status_code=204)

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
            unsent_votes=sum(unsent[folder] for folder in folders_of(response.Response)),
            damaged=[f"{shard.path}: {shard.problem}" for shard in database.shards().values() if shard.problem],
        )

    async def _list_clips(self, _: Request) -> Response:
        parts = {study.id: f"{self._name(study)} · " if len(self._studies) > 1 else "" for study in self._studies}
        labels = {
            id: f"{parts[study.id]}{clip.system} · {clip.sentence} · {clip.text}"
            for id, (study, clip) in self._clips.items()
        }
        return JSONResponse([{"id": id, "label": label} for id, label in labels.items()])

    async def _audio(self, request: Request) -> Response:
        try:
            return audio_response(await self._encodings.of(self._clip(request)[1]))
        except ChangedClipError as error:
            raise RefusalError(410, "gone", f"{error.clip.path} has changed. Restart the app to use it.") from None

    async def _answers(self, request: Request) -> Response:
        study, clip = self._clip(request)
        html = await self._reporter.run(jobs.clip_answers, self._version(request), study.id, clip.system, clip.sentence)
        return Response(html, media_type=_DOWNLOAD)

    async def _page(self, request: Request) -> Response:
        html = await self._reporter.run(jobs.page, self._version(request), self._dealer(request).study.id)
        return Response(html, media_type=_DOWNLOAD)

    async def _download(self, request: Request) -> Response:
        if (name := request.path_params["name"]) not in DOWNLOADS:
            raise RefusalError(404, "gone", "There is no such file.")
        folder = TemporaryDirectory(prefix="kolisten-")
        path = Path(folder.name, name)
        if name == REPORT:
            await self._reporter.run(jobs.zipped_report, self._version(request), path)
        else:
            await self._exporter.run(jobs.export, self._data_dir, path)
        return FileResponse(path, media_type=_DOWNLOAD, background=BackgroundTask(folder.cleanup))

    def _clip(self, request: Request) -> tuple[Study, Clip]:
        if not (found := self._clips.get(request.path_params["id"])):
            raise RefusalError(404, "gone", "That clip is no longer in the study.")
        return found

    def _dealer(self, request: Request) -> Dealer:
        """Of the study that the request names, or of the first."""
        asked = request.query_params.get("study", self._studies[0].id)
        if not (dealer := next((each for each in self._store.dealers if each.study.id == asked), None)):
            raise RefusalError(404, "gone", "That study is not served here.")
        return dealer

    def _version(self, request: Request) -> jobs.ReportVersion:
        """Only results need every vote. An export must work while the Hub is down, as it may be the only copy."""
        if self._store.missing_votes:
            raise RefusalError(503, "missing_votes", self._store.missing_votes)
        return jobs.ReportVersion("ko" if request.query_params.get("language") == "ko" else "en", self._store.seq)
