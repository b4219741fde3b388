"""The HTTP server. It keeps its port from the waiting page to the app, so no visitor meets a dead one.

Gradio runs it, which makes the app a Space and gives it a share link. The pages use none of Gradio's scripts: those are
slow to load, need Safari 16.4, and on a Space make requests to other sites.
"""

import logging
from collections.abc import Sequence

import gradio as gr
from gradio.tunneling import CURRENT_TUNNELS
from starlette.middleware import Middleware
from starlette.routing import BaseRoute

from kolisten.evaluation.problems import InputError
from kolisten.web.http import RequestLimit

log = logging.getLogger("kolisten")


def empty_app() -> gr.Blocks:
    with gr.Blocks(title="kolisten", analytics_enabled=False) as blocks:
        pass  # Gradio launches only an app whose block has been left.
    app: gr.Blocks = blocks
    return app


class Front:
    def __init__(self, host: str | None, port: int | None, *, share: bool) -> None:
        self.url = ""
        self._host, self._port, self._share = host, port, share
        self._shown = 0
        self._blocks = empty_app()

    def show(self, routes: Sequence[BaseRoute]) -> None:
        """Opens the port the first time. The routes come before Gradio's own, in place of those shown before."""
        if self.url:
            router = self._blocks.app.router
            router.routes = [*routes, *router.routes[self._shown :]]
        else:
            self._launch(list(routes))
        self._shown = len(routes)

    def close(self) -> None:
        if self.url:
            for tunnel in CURRENT_TUNNELS:
                if tunnel.local_port == self._blocks.server_port:
                    tunnel.kill()
        self._blocks.close(verbose=False)

    def _launch(self, routes: list[BaseRoute]) -> None:
        try:
            _, local, shared = self._blocks.launch(
                server_name=self._host,
                server_port=self._port,
                share=self._share,
                prevent_thread_lock=True,
                inline=False,
                quiet=True,
                ssr_mode=False,
                run_history=False,
                enable_monitoring=False,
                app_kwargs={"routes": routes, "middleware": [Middleware(RequestLimit)]},
            )
        except OSError:
            where = f"{self._host or 'this computer'}, {f'port {self._port}' if self._port else 'at any usual port'}"
            raise InputError(f"Cannot listen on {where}. Give another `port` or `host`.") from None
        if self._share and not shared:
            log.warning("No public link could be made, so the test can be reached only at %s.", local)
        self.url = f"{(shared or local).rstrip('/')}/"
