"""The routes behind the listener's page.

They are plain routes and not Gradio events: an event is queued, has no status code, and names its files.
"""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute

from kolisten.web.http import call, route
from kolisten.web.listening import Listening
from kolisten.web.protocol import CastVote, CheckKept, Deal, Enrol, RefusalError, Resend, SkipTrial, Visit
from kolisten.web.sound import beeps_response, clip_response
from kolisten.web.store import Store

STATIC = Path(__file__).with_name("static")
TEMPLATES = Path(__file__).with_name("templates")
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}
_STATIC_FILES = {path.name: path for path in STATIC.iterdir() if path.suffix in _MEDIA_TYPES}
_MOST_BEEPS = 9


async def _static_file(request: Request) -> Response:
    """Not a Starlette mount, which finds nothing once a proxy has taken GRADIO_ROOT_PATH off the address."""
    if not (path := _STATIC_FILES.get(request.path_params["name"])):
        raise RefusalError(404, "gone", "There is no such file.")
    # A browser that guessed at freshness would run old scripts against an updated server.
    return FileResponse(path, media_type=_MEDIA_TYPES[path.suffix], headers={"cache-control": "no-cache"})


def listener_routes(listening: Listening, store: Store) -> list[BaseRoute]:
    async def clip(request: Request) -> Response:
        _, clip = listening.open_trial(request.path_params["token"])
        return await clip_response(clip.path)

    async def beeps(request: Request) -> Response:
        return beeps_response(max(1, min(request.path_params["count"], _MOST_BEEPS)))

    return [
        call("/vote", CastVote, listening.vote),
        route("/clip/{token}", clip),
        call("/deal", Deal, listening.deal),
        call("/hello", Visit, listening.hello),
        call("/enrol", Enrol, listening.enrol),
        call("/skip", SkipTrial, listening.skip),
        call("/finish", Visit, listening.finish),
        call("/kept", CheckKept, store.check_kept),
        call("/resend", Resend, store.take_resent),
        route("/beeps/{count:int}", beeps),
        route("/static/{name}", _static_file),
    ]
