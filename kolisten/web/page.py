"""The listener's page.

Gradio runs the server, which makes the app a Space and gives it --share. The page itself uses none of Gradio's scripts:
they are slow to load, need Safari 16.4, and on a Space make requests to other sites.
"""

import json

import gradio as gr
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Route

from kolisten.evaluation.scoring.language import Language
from kolisten.evaluation.scoring.languages import language_for
from kolisten.evaluation.study.model import Study
from kolisten.web.assets import STATIC, TEMPLATES, asset_routes
from kolisten.web.http import PREFIX, RequestLimit
from kolisten.web.views import shown_title

PAGE_LANGUAGES = ("ko", "en")


def launch_page(study: Study, routes: list[BaseRoute], host: str | None, port: int | None, *, share: bool) -> str:
    """Starts the server in a thread of its own, and gives its address."""
    html = render_page(study)

    async def page(_: Request) -> Response:
        return HTMLResponse(html, headers={"cache-control": "no-cache"})

    # These come before Gradio's own routes, so only its page at / is replaced. Its /config still answers.
    own_routes = [*routes, *asset_routes(), Route("/", page, include_in_schema=False)]
    with gr.Blocks(title="kolisten", analytics_enabled=False) as app:
        pass  # Gradio launches only an app whose block has been left.
    _, address, _ = app.launch(
        server_name=host,
        server_port=port,
        share=share,
        prevent_thread_lock=True,
        ssr_mode=False,
        run_history=False,
        enable_monitoring=False,
        app_kwargs={"routes": own_routes, "middleware": [Middleware(RequestLimit)]},
    )
    return str(address)


def render_page(study: Study) -> str:
    language = language_for(study.settings.language)
    locales = {code: _locale(code, language, shown_title(study)) for code in PAGE_LANGUAGES}
    templates = Environment(loader=FileSystemLoader([TEMPLATES, STATIC]), autoescape=True, undefined=StrictUndefined)
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    scripts = sorted(path.relative_to(STATIC).as_posix() for path in STATIC.rglob("*.js"))
    return templates.get_template("listener.html").render(
        language=language,
        page_language="ko" if language.code == "ko" else "en",
        locales=locales,
        static=f"{PREFIX.lstrip('/')}/static",
        modules=[name for name in scripts if not name.startswith(("boot", "organiser"))],
    )


def _locale(code: str, language: Language, title: str) -> dict[str, str]:
    """The page's own texts, and those that depend on the language of the study's sentences."""
    texts: dict[str, str] = json.loads((STATIC / "locales" / f"{code}.json").read_text(encoding="utf-8"))
    phrases = {
        "brand": language.title,
        "typing_hint": language.typing_hint,
        "numbers_hint": language.numbers_hint,
        "digits_hint": language.digits_hint,
    }
    texts |= {key: phrase.read_in(code) if phrase else "" for key, phrase in phrases.items()}
    return {**texts, "page_title": title or texts["brand"]}
