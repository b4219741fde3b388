"""Serves the wizard on the loopback address, and keeps other sites away from it."""

import os
import socket
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import gradio as gr
import uvicorn
from fastapi import FastAPI, Request, Response
from starlette.datastructures import Headers
from starlette.responses import FileResponse, PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kolisten.evaluation.problems import InputError
from kolisten.wizard.desk import Desk
from kolisten.wizard.page import RESULTS, make_page
from kolisten.wizard.uploads import LARGEST_UPLOAD
from kolisten.wizard.words import LANGUAGES

_LOOPBACK = "127.0.0.1"
_STOP_PATIENCE_SECONDS = 1  # an open page never closes its connection
# A report holds what listeners typed, so it gets an origin of its own, from which the wizard cannot be called.
_APART = {"Content-Security-Policy": "sandbox allow-scripts allow-downloads", "Cache-Control": "no-store"}


class OwnPageOnly:
    """Any site that the user has open can send requests to this computer, and the wizard writes files."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = {f"{name}:{port}" for name in (_LOOPBACK, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_unframed(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), (b"x-frame-options", b"DENY")]
            await send(message)

        if scope["type"] == "lifespan" or self._is_own(Headers(scope=scope)):
            await self._app(scope, receive, send_unframed)
        else:
            refusal = "The wizard answers only its own page. Type or paste its address into the address bar."
            await PlainTextResponse(refusal, 403)(scope, receive, send)

    def _is_own(self, headers: Headers) -> bool:
        # Another host name is a site that has pointed its own name at this computer.
        own = f"http://{headers.get('host')}"
        return (
            headers.get("host") in self._hosts
            and headers.get("origin", own) == own
            and headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        )


def run_wizard(folder: Path, port: int, on_ready: Callable[[str], None]) -> None:
    """Runs until it is interrupted. Port 0 is any that is free."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Give another `port`.") from None
    with listener, TemporaryDirectory() as uploads, closing(Desk()) as desk:
        os.environ["GRADIO_TEMP_DIR"] = uploads  # uploaded sentences may be secret, so no copy outlives the wizard
        port = listener.getsockname()[1]
        app = OwnPageOnly(_app(folder, desk), port)
        config = uvicorn.Config(app, log_level="critical", ws="none", timeout_graceful_shutdown=_STOP_PATIENCE_SECONDS)
        on_ready(f"http://{_LOOPBACK}:{port}/")
        uvicorn.Server(config).run([listener])


def _app(folder: Path, desk: Desk) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.get("/")
    def in_own_language(request: Request) -> Response:
        return RedirectResponse("/ko/" if request.headers.get("accept-language", "").startswith("ko") else "/en/")

    @app.get(RESULTS)
    def results() -> Response:
        return FileResponse(desk.report_page, headers=_APART) if desk.report_page else Response(status_code=404)

    for language in LANGUAGES:
        gr.mount_gradio_app(
            app,
            make_page(desk, folder, language),
            f"/{language}",
            footer_links=[],
            run_history=False,  # it would keep the token in the browser
            max_file_size=LARGEST_UPLOAD,
            ssr_mode=False,
            mcp_server=False,
            enable_monitoring=False,
            pwa=False,
            theme=gr.themes.Default(primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["monospace"]),
            css_paths=Path(__file__).with_name("page.css"),
        )
    return app
