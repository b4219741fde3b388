"""The listener's page."""

import json
from collections.abc import Sequence

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from kolisten.evaluation.scoring.korean.keyboard import korean_of_keys
from kolisten.evaluation.scoring.language import Language
from kolisten.evaluation.scoring.languages import language_for
from kolisten.evaluation.study.model import Study
from kolisten.web.assets import STATIC, TEMPLATES, Compressed, asset_routes
from kolisten.web.http import PREFIX, call
from kolisten.web.protocol import Message
from kolisten.web.views import shown_title

PAGE_LANGUAGES = ("ko", "en")


class Typed(Message):
    text: str = Field(max_length=5000)


def page_routes(studies: Sequence[Study]) -> list[BaseRoute]:
    """The page at /, its files, and the one question that it asks outside a visit."""
    html = Compressed.of("text/html", render_page(studies))

    async def page(request: Request) -> Response:
        return html.response(request)

    return [Route("/", page, include_in_schema=False), *asset_routes(), call("/keystrokes", Typed, _as_korean)]


async def _as_korean(message: Typed) -> str | None:
    """It is told no trial, so its reply can give no sentence away."""
    return korean_of_keys(message.text)


def render_page(studies: Sequence[Study]) -> str:
    languages = [language_for(study.settings.language) for study in studies]
    locales = {code: _locale(code, languages, shown_title(*studies)) for code in PAGE_LANGUAGES}
    templates = Environment(loader=FileSystemLoader([TEMPLATES, STATIC]), autoescape=True, undefined=StrictUndefined)
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    scripts = sorted(path.relative_to(STATIC).as_posix() for path in STATIC.rglob("*.js"))
    return templates.get_template("listener.html").render(
        page_language="ko" if languages[0].code == "ko" else "en",
        locales=locales,
        static=f"{PREFIX.lstrip('/')}/static",
        modules=[name for name in scripts if not name.startswith(("boot", "organiser"))],
    )


def _locale(code: str, languages: Sequence[Language], title: str) -> dict[str, str]:
    """The page's own texts and, as KEY:LANGUAGE, those that depend on the language of a part's sentences."""
    texts: dict[str, str] = json.loads((STATIC / "locales" / f"{code}.json").read_text(encoding="utf-8"))
    for language in languages:
        hints = {
            "typing_hint": language.typing_hint,
            "numbers_hint": language.numbers_hint,
            "digits_hint": language.digits_hint,
        }
        own = {key: hint.read_in(code) if hint else "" for key, hint in hints.items()}
        own["cer_name"] = texts["cer_spoken" if language.by_spoken_form else "cer_plain"]
        own["cer_note"] = texts["cer_note"] if language.by_spoken_form else ""
        texts |= {f"{key}:{language.code}": text for key, text in own.items()}
    brand = languages[0].title.read_in(code)
    return {**texts, "brand": brand, "page_title": title or brand}
