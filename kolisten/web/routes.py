"""The routes behind the listener's page.

They are plain routes and not Gradio events: an event is queued, has no status code, and names its files.
"""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute

from kolisten.web.assets import TEMPLATES as TEMPLATES
from kolisten.web.http import call, route
from kolisten.web.listening import Listening
from kolisten.web.protocol import CastVote, CheckKept, Deal, Enrol, Resend, SkipTrial, Visit
from kolisten.web.sound import beeps_response, clip_response
from kolisten.web.store import Store

_MOST_BEEPS = 9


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
    ]
