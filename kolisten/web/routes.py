"""The routes behind the listener's page.

They are plain routes and not Gradio events: an event is queued, has no status code, and names its files.
"""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute

from kolisten.web.answering import Answering
from kolisten.web.http import call, route
from kolisten.web.listening import Listening
from kolisten.web.protocol import CastVote, CheckKept, Deal, Enrol, Finish, Judge, Play, Resend, SkipTrial, Visit
from kolisten.web.sound import audio_response, beeps
from kolisten.web.store import Store

_MOST_BEEPS = 9


def listener_routes(listening: Listening, store: Store) -> list[BaseRoute]:
    answering = Answering(listening)

    async def clip(request: Request) -> Response:
        return audio_response(await answering.audio(request.path_params["token"], request.path_params.get("place", 0)))

    async def reference(request: Request) -> Response:
        return audio_response(await answering.audio(request.path_params["token"], None))

    async def sound_check(request: Request) -> Response:
        return audio_response(beeps(max(1, min(request.path_params["count"], _MOST_BEEPS))))

    return [
        call("/vote", CastVote, answering.vote),
        route("/clip/{token}", clip),
        call("/judge", Judge, answering.judge),
        route("/clip/{token}/{place:int}", clip),
        route("/clip/{token}/reference", reference),
        call("/play", Play, answering.play),
        call("/deal", Deal, listening.deal),
        call("/hello", Visit, listening.hello),
        call("/enrol", Enrol, listening.enrol),
        call("/skip", SkipTrial, answering.skip),
        call("/finish", Finish, listening.finish),
        call("/kept", CheckKept, store.check_kept),
        call("/resend", Resend, store.take_resent),
        route("/beeps/{count:int}", sound_check),
    ]
