"""The scripts and style sheets that the listener's and the organiser's pages load."""

import gzip
from dataclasses import dataclass
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute

from kolisten.web.http import route
from kolisten.web.protocol import RefusalError

STATIC = Path(__file__).with_name("static")
TEMPLATES = Path(__file__).with_name("templates")
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".json": "application/json"}
_FILES = {path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*") if path.suffix in _MEDIA_TYPES}


@dataclass(frozen=True, slots=True)
class Compressed:
    """A text that is compressed once. Gradio's middleware compresses only some addresses, and for every reader."""

    media_type: str
    text: str
    zipped: bytes

    @classmethod
    def of(cls, media_type: str, text: str) -> "Compressed":
        return cls(media_type, text, gzip.compress(text.encode()))

    def response(self, request: Request) -> Response:
        headers = {"cache-control": "no-cache", "vary": "accept-encoding, accept-language"}
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return Response(self.text, headers=headers, media_type=self.media_type)
        return Response(self.zipped, headers=headers | {"content-encoding": "gzip"}, media_type=self.media_type)


def asset_routes() -> list[BaseRoute]:
    """Not a Starlette mount, which finds nothing once a proxy has taken GRADIO_ROOT_PATH off the address."""
    return [route("/static/{name:path}", _static_file)]


async def _static_file(request: Request) -> Response:
    if not (path := _FILES.get(request.path_params["name"])):
        raise RefusalError(404, "gone", "There is no such file.")
    # A browser that guessed at freshness would run old scripts against an updated server.
    return FileResponse(path, media_type=_MEDIA_TYPES[path.suffix], headers={"cache-control": "no-cache"})
