"""Fetches the study at start, and shows listeners a waiting page for as long as the Hub keeps it."""

import json
import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from string import Template

from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.model import Study
from kolisten.storage.schedule import Backoff
from kolisten.storage.study_repo import NotYetError
from kolisten.web.assets import TEMPLATES
from kolisten.web.http import PREFIX

LONGEST_RETRY_SECONDS = 30
_PORTS_TRIED = 100  # as many as Gradio tries

log = logging.getLogger("kolisten")


def wait_for_study(environment: Environment, source: str | None, host: str | None, port: int | None) -> Study:
    """A fault that waiting cannot mend, such as a revoked token, is raised at once."""
    if not environment.study_is_on_hub(source):
        return environment.open_study(source)
    backoff = Backoff(LONGEST_RETRY_SECONDS)
    with _waiting_page(host, port):
        while True:
            try:
                return environment.open_study(source)
            except NotYetError as error:
                seconds = backoff.next_wait(error.retry_after)
                log.warning("%s Listeners see a waiting page. Trying again in %.0f s.", error, seconds)
                time.sleep(seconds)


class _Waiting(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if PREFIX in self.path:
            refusal = json.dumps({"error": "offline", "message": "The server is starting. Nothing was stored."})
            self._reply(HTTPStatus.SERVICE_UNAVAILABLE, "application/json", refusal)
        else:
            # Not a 503, which a Space or a proxy would replace with an error page of its own.
            page, script = ((TEMPLATES / f"waiting.{kind}").read_text(encoding="utf-8") for kind in ("html", "js"))
            self._reply(HTTPStatus.OK, "text/html", Template(page).substitute(script=script))

    do_HEAD = do_POST = do_GET

    def _reply(self, status: HTTPStatus, media_type: str, text: str) -> None:
        self.send_response(status)
        self.send_header("content-type", f"{media_type}; charset=utf-8")
        self.send_header("content-length", str(len(text.encode())))
        self.send_header("cache-control", "no-store")
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else text.encode())

    def log_message(self, format: str, *args: object) -> None:
        """A link may hold a participant's id, and the page promises that no address is stored."""


@contextmanager
def _waiting_page(host: str | None, port: int | None) -> Iterator[None]:
    with _bind((host or os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1")).strip("[]"), port) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def _bind(host: str, port: int | None) -> ThreadingHTTPServer:
    """At the address that Gradio will take afterwards."""

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    first = port or int(os.environ.get("GRADIO_SERVER_PORT", 7860))
    for candidate in range(first, first + (1 if port else _PORTS_TRIED)):
        with suppress(OSError):
            return Server((host, candidate), _Waiting)
    raise InputError(f"Cannot listen on {host}, port {first}. Give another --port or --host.")
