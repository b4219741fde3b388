"""The listener's page, served by Gradio."""

import gradio as gr
from starlette.middleware import Middleware
from starlette.routing import BaseRoute

from evaluation.study.model import Study
from kolisten.web.assets import STATIC, TEMPLATES, asset_routes
from kolisten.web.http import RequestLimit


def launch_page(study: Study, routes: list[BaseRoute], host: str | None, port: int | None, *, share: bool) -> str:
    """Starts the server in a thread of its own, and gives its address."""
    _, address, _ = _page().launch(
        server_name=host,
        server_port=port,
        share=share,
        prevent_thread_lock=True,
        ssr_mode=False,
        run_history=False,
        enable_monitoring=False,
        footer_links=[],
        # System fonts: the default theme would send every listener's address to a font service.
        theme=gr.themes.Base(font=["system-ui"], font_mono=["monospace"]),
        head=f"<style>{(STATIC / 'page.css').read_text(encoding='utf-8')}</style>",
        app_kwargs={"routes": [*routes, *asset_routes()], "middleware": [Middleware(RequestLimit)]},
    )
    return address


def _page() -> gr.Blocks:
    page = gr.Blocks(title="한국어 음성 듣기 평가", analytics_enabled=False)
    with page:
        gr.HTML(
            html_template=(TEMPLATES / "listener.html").read_text(encoding="utf-8"),
            js_on_load=(TEMPLATES / "on_load.js").read_text(encoding="utf-8"),
            apply_default_css=False,
        )
    return page
