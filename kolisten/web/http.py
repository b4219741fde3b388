"""JSON in and out, and the limit on a request's size."""

from collections.abc import Awaitable, Callable
from itertools import islice
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from kolisten.evaluation.problems import explain
from kolisten.web.protocol import Message, RefusalError

# Under /gradio_api/, because a Space's front end answers other paths itself.
PREFIX = "/gradio_api/kolisten"
MOST_REQUEST_BYTES = 256 * 1024
_MOST_PROBLEMS = 5
_LOOPBACK = ("127.", "::1", "::ffff:127.")

AnyMessage = TypeVar("AnyMessage", bound=Message)
Endpoint = Callable[[Request], Awaitable[Response]]


def refusal_response(refusal: RefusalError) -> Response:
    return JSONResponse({"error": refusal.code, "message": str(refusal)}, refusal.status)


def route(path: str, endpoint: Endpoint, method: str = "GET") -> Route:
    async def refusing(request: Request) -> Response:
        try:
            return await endpoint(request)
        except RefusalError as refusal:
            return refusal_response(refusal)

    return Route(PREFIX + path, refusing, methods=[method], include_in_schema=False)


async def read_message(request: Request, kind: type[AnyMessage]) -> AnyMessage:
    try:
        return kind.model_validate_json(await request.body())
    except ValidationError as error:
        problems = islice(explain(error, "The request"), _MOST_PROBLEMS)
        raise RefusalError(400, "invalid", " ".join(problems)) from None
    except ClientDisconnect:
        raise RefusalError(400, "invalid", "The request was cut off.") from None


class Peer:
    """Where a request comes from."""

    def __init__(self, request: Request) -> None:
        self._request = request

    def address(self, *, behind_proxy: bool) -> str:
        """The address that the nearest proxy reports, if there is one. A client can write all the earlier ones.

        A request from this machine is taken to be a local proxy's or the tunnel's.
        """
        own = self._request.client.host if self._request.client else ""
        forwarded = self._request.headers.getlist("x-forwarded-for")
        if forwarded and (behind_proxy or own.startswith(_LOOPBACK)):
            return forwarded[-1].rpartition(",")[2].strip()
        return own


def call_from(path: str, kind: type[AnyMessage], handler: Callable[[AnyMessage, Peer], Awaitable[object]]) -> Route:
    """A POST route. The handler's reply is a record, such as those of `replies`."""

    async def endpoint(request: Request) -> Response:
        reply = await handler(await read_message(request, kind), Peer(request))
        return Response(to_json(reply, inf_nan_mode="null"), media_type="application/json")

    return route(path, endpoint, "POST")


def call(path: str, kind: type[AnyMessage], handler: Callable[[AnyMessage], Awaitable[object]]) -> Route:
    """As `call_from`, for a handler that need not know who calls."""
    return call_from(path, kind, lambda message, _: handler(message))


class RequestLimit:
    """Refuses a large request before reading it, on Gradio's own routes too. The app takes no uploads."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            if headers.get("content-type", "").lower().startswith("multipart/"):
                app = refusal_response(RefusalError(415, "invalid", "This app takes no uploads."))
            elif int(headers.get("content-length", 0)) > MOST_REQUEST_BYTES:
                app = refusal_response(_too_large())
            elif "transfer-encoding" in headers:
                receive = _counted(receive)
        await app(scope, receive, send)


def _too_large() -> RefusalError:
    return RefusalError(413, "too_long", f"A request is at most {MOST_REQUEST_BYTES // 1024} KiB.")


def _counted(receive: Receive) -> Receive:
    """For a body that is sent in chunks, and so states no length."""
    total = 0

    async def receive_within_limit() -> Any:
        nonlocal total
        message = await receive()
        total += len(message.get("body", b""))
        if total > MOST_REQUEST_BYTES:
            raise _too_large()
        return message

    return receive_within_limit
