"""Settings in the short forms that fit on a command line: reading them, and printing them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from kolisten.evaluation.files.text import one_line, read_text
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_for
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.study.wording import Wording

LONGEST_CONSENT = 50_000
READY_QUESTIONS = {
    "native": " // ".join(language_for(DEFAULT_LANGUAGE).native_question),
    "headphones": "이어폰이나 헤드폰으로 듣고 계신가요? // Are you listening on earphones or headphones?",
}


def with_language(written: dict[str, Any], code: str) -> dict[str, Any]:
    """Declares the language. The ready question about a listener's native language follows it."""
    return with_native_question(written | {"language": code}, written.get("language", DEFAULT_LANGUAGE), code)


def with_native_question(written: dict[str, Any], old_language: str, language: str) -> dict[str, Any]:
    if not isinstance(questions := written.get("questions"), list):
        return written
    old, new = (language_for(code).native_question._asdict() for code in (old_language, language))
    return written | {"questions": [q | {"text": new} if q == {"id": "native", "text": old} else q for q in questions]}


def read_consent(path: Path) -> str:
    text = read_text(path).strip()
    if not 0 < len(text) <= LONGEST_CONSENT:
        raise InputError(f"{path}: a consent text needs from 1 to {LONGEST_CONSENT:,} characters, not {len(text):,}.")
    return text


def parse_questions(options: Sequence[str]) -> list[dict[str, Any]]:
    """Each is a ready question's name, or `[id=]question | choice | choice`, with `// English` after any part."""
    questions: dict[str, dict[str, Any]] = {}
    for number, option in enumerate(map(one_line, options), 1):
        if option.lower() in READY_QUESTIONS:
            option = f"{option.lower()}={READY_QUESTIONS[option.lower()]}"
        named = re.fullmatch(r"([\w-]+)=(.*)", option)
        name, rest = named.groups() if named else (f"q{number}", option)
        if name in questions:
            raise InputError(f"--question {option}: two questions are called {name}. Rename one.")
        text, *choices = (parse_wording(part) for part in rest.split("|"))
        questions[name] = {"id": name, "text": text} | ({"choices": choices} if choices else {})
    return list(questions.values())


def parse_wording(typed: str) -> dict[str, str]:
    korean, _, english = one_line(typed).partition(" // ")
    return {"ko": korean.strip(), "en": english.strip()}


def parse_readings(counters: Sequence[str], units: Sequence[str], letters: Sequence[str]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for table, options in (("counters", counters), ("units", units), ("letters", letters)):
        for option in options:
            written, _, read = (part.strip() for part in one_line(option).partition("="))
            spellings = [spelling.strip() for spelling in re.split("[,|]", read) if spelling.strip()]
            if not written or not spellings:
                raise InputError(
                    f"{option}: write what is written, = and how it is read, as in 포=native or IU=아이유."
                )
            changes[f"readings.{table}.{written}"] = read.lower() if table == "counters" else spellings
    return changes


def describe(settings: Settings) -> Iterator[str]:
    scale = settings.scales_asked[0]
    in_force = {"scale": str(scale), "ask": scale.question, "labels": scale.labels, "dictation": settings.dictates}
    for name, value in settings:
        yield f"{name.replace('_', '-'):<13} {_shown(in_force.get(name, value))}"


def _shown(value: Any) -> str:
    if isinstance(value, Wording):
        shown = one_line(" // ".join(filter(None, (value.ko, value.en))))
        return shown if len(shown) <= 100 else f"{shown[:100]}…"
    if isinstance(value, BaseModel):
        value = {name.replace("_", "-"): part for name, part in value if part not in ("", {})}
    if isinstance(value, dict) and value:
        return "(" + "; ".join(f"{name}: {_shown(part)}" for name, part in value.items()) + ")"
    if isinstance(value, tuple) and value:
        return ", ".join(map(_shown, value))
    if value is True:
        return "on"
    return "off" if value is None or value is False or value in ((), {}, "") else str(value)
