"""The routes behind the listener's page.

They are plain routes and not Gradio events: an event is queued, has no status code, and names its files.
"""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute

from kolisten.web.answering import Answering
from kolisten.web.http import call, call_from, route
from kolisten.web.listening import Listening
from kolisten.web.protocol import AnswerTrial, CheckKept, Deal, Enrol, Finish, PlayClip, Resend, SkipTrial, Visit
from kolisten.web.sound import audio_response, beeps
from kolisten.web.store import Store

_MOST_BEEPS = 9


def listener_routes(store: Store) -> list[BaseRoute]:
    listening = Listening(store)
    answering = Answering(store, listening)

    async def clip(request: Request) -> Response:
        return audio_response(await answering.audio(request.path_params["token"], request.path_params.get("place", 0)))

    async def reference(request: Request) -> Response:
        return audio_response(await answering.audio(request.path_params["token"], None))

    async def sound_check(request: Request) -> Response:
        return audio_response(beeps(max(1, min(request.path_params["count"], _MOST_BEEPS))))

    return [
        call_from("/judge", AnswerTrial, answering.answer),
        route("/clip/{token}", clip),
        call_from("/vote", AnswerTrial, answering.answer),
        route("/clip/{token}/{place:int}", clip),
        route("/clip/{token}/reference", reference),
        call("/play", PlayClip, answering.play),
        call("/deal", Deal, listening.deal),
        call("/hello", Visit, listening.hello),
        call_from("/enrol", Enrol, listening.enrol),
        call_from("/skip", SkipTrial, answering.skip),
        call("/finish", Finish, listening.finish),
        call("/kept", CheckKept, store.check_kept),
        call("/resend", Resend, store.take_resent),
        route("/beeps/{count:int}", sound_check),
    ]
