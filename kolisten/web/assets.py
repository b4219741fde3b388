"""The scripts and style sheets that the listener's and the organiser's pages load."""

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


def asset_routes() -> list[BaseRoute]:
    """Not a Starlette mount, which finds nothing once a proxy has taken GRADIO_ROOT_PATH off the address."""
    return [route("/static/{name:path}", _static_file)]


async def _static_file(request: Request) -> Response:
    if not (path := _FILES.get(request.path_params["name"])):
        raise RefusalError(404, "gone", "There is no such file.")
    # A browser that guessed at freshness would run old scripts against an updated server.
    return FileResponse(path, media_type=_MEDIA_TYPES[path.suffix], headers={"cache-control": "no-cache"})
