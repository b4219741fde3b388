"""Settings in the short forms that people type: reading them, and printing them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from kolisten.evaluation.files.text import loose, one_line, read_text
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_for
from kolisten.evaluation.study.options import Option
from kolisten.evaluation.study.scales import parse_margins
from kolisten.evaluation.study.settings import OPTIONS, Settings
from kolisten.evaluation.study.wording import Wording
from kolisten.evaluation.trials import trial_kind_of

LONGEST_CONSENT = 50_000
READY_QUESTIONS = {
    "native": " // ".join(language_for(DEFAULT_LANGUAGE).native_question),
    "headphones": "이어폰이나 헤드폰으로 듣고 계신가요? // Are you listening on earphones or headphones?",
}
_OPTION_AT = {option.path: option for option in OPTIONS}
_WITH_PARTS = {path.partition(".")[0] for path in _OPTION_AT if "." in path}


def by_path(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Values as a manifest holds them, under paths such as attention.rate, so that a setting's other parts stay.

    A value may be given as a manifest holds it, or as it is typed on a command line.
    """
    changes: dict[str, Any] = {}
    for path, value in settings.items():
        if path == "consent" and isinstance(value, str | Path):
            path = "consent.ko"
        if path in _WITH_PARTS and isinstance(value, Mapping) and value:
            changes |= by_path({f"{path}.{part}": item for part, item in value.items()})
        elif not (option := _OPTION_AT.get(path)) or value is None:
            changes[path] = value
        elif option.form == "pairs" and isinstance(pairs := _read(option, value), Mapping):
            changes |= {f"{path}.{name}": item for name, item in pairs.items()}
        else:
            changes[path] = _read(option, value)
    return changes


def by_name(values: Mapping[Option, Any]) -> dict[str, Any]:
    """What was typed for some options, as the settings that `configure` takes."""
    settings: dict[str, Any] = {}
    for option, value in values.items():
        name, _, part = option.path.partition(".")
        settings[name] = {**settings.get(name, {}), part: value} if part else value
    return settings


def _read(option: Option, value: Any) -> Any:
    if option.form == "document" and isinstance(value, str | Path):
        return _consent(value)
    typed = [value] if isinstance(value, str) else value
    if not isinstance(typed, list | tuple) or not all(isinstance(item, str) for item in typed):
        return value
    match option.form:
        case "wording" if isinstance(value, str):
            return _wording(value)
        case "wordings":
            return [_wording(label) for label in (value.split("|") if isinstance(value, str) else typed)]
        case "names":
            return list(dict.fromkeys(" ".join(typed).lower().replace(",", " ").split()))
        case "questions":
            return _questions(typed)
        case "pairs":
            return _readings(option, typed) if option.part else parse_margins(typed)
    return loose(value) if option.choices and isinstance(value, str) else value


def _consent(given: str | Path) -> str:
    text = (read_text(given.expanduser()) if isinstance(given, Path) else given).strip()
    if not 0 < len(text) <= LONGEST_CONSENT:
        where = given if isinstance(given, Path) else "`consent`"
        raise InputError(f"{where}: a consent text needs from 1 to {LONGEST_CONSENT:,} characters, not {len(text):,}.")
    return text


def _questions(typed: Sequence[str]) -> list[dict[str, Any]]:
    """Each is a ready question's name, or `[id=]question | choice | choice`, with `// English` after any part."""
    questions: dict[str, dict[str, Any]] = {}
    for number, line in enumerate(map(one_line, typed), 1):
        if line.lower() in READY_QUESTIONS:
            line = f"{line.lower()}={READY_QUESTIONS[line.lower()]}"
        named = re.fullmatch(r"([\w-]+)=(.*)", line)
        name, rest = named.groups() if named else (f"q{number}", line)
        if name in questions:
            raise InputError(f"`questions`: two questions are called {name}. Rename one.")
        text, *choices = (_wording(part) for part in rest.split("|"))
        questions[name] = {"id": name, "text": text} | ({"choices": choices} if choices else {})
    return list(questions.values())


def _wording(typed: str) -> dict[str, str]:
    korean, _, english = one_line(typed).partition(" // ")
    return {"ko": korean.strip(), "en": english.strip()}


def _readings(option: Option, typed: Sequence[str]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for line in typed:
        written, _, read = (part.strip() for part in one_line(line).partition("="))
        spellings = [spelling.strip() for spelling in re.split("[,|]", read) if spelling.strip()]
        if not written or not spellings:
            raise InputError(f"{line}: write what is written, = and how it is read, as in {option.example}.")
        table[written] = read.lower() if option.part == "counters" else spellings
    return table


def with_native_question(written: dict[str, Any], old_language: str, language: str) -> dict[str, Any]:
    """The ready question about a listener's native language follows the study's language."""
    if not isinstance(questions := written.get("questions"), list):
        return written
    old, new = (language_for(code).native_question._asdict() for code in (old_language, language))
    return written | {"questions": [q | {"text": new} if q == {"id": "native", "text": old} else q for q in questions]}


def as_typed(option: Option, settings: Settings) -> str | float | None:
    """An option's value in the form that is read back as it. Where the option repeats, each item has a line."""
    if option.path == "practice" and "practice" not in settings.model_fields_set:
        return None  # it is left to the test
    value: Any = settings
    for name in option.path.split("."):
        value = getattr(value, name, None)
    match option.form if value else None:
        case "wording":
            return _typed(value)
        case "wordings":
            return " | ".join(map(_typed, value))
        case "names":
            return ",".join(value)
        case "questions":
            return "\n".join(f"{each.id}={' | '.join(map(_typed, (each.text, *each.choices)))}" for each in value)
        case "pairs":
            return "\n".join(f"{key}={','.join(to) if isinstance(to, tuple) else to}" for key, to in value.items())
        case "plain" if isinstance(value, tuple):
            return "-".join(map(str, value))
    return value if isinstance(value, str | int | float) else None


def _typed(wording: Wording) -> str:
    return " // ".join(filter(None, (wording.ko, wording.en)))


def describe(settings: Settings) -> Iterator[str]:
    scale = settings.scales_asked[0]
    in_force = {
        "scale": str(scale),
        "ask": scale.question,
        "labels": scale.labels,
        "dictation": settings.dictates,
        "practice": trial_kind_of(settings.test).practice(settings),
    }
    for name, value in settings:
        if name != "same_questions":
            yield f"{name.replace('_', '-'):<13} {_shown(in_force.get(name, value))}"


def _shown(value: Any) -> str:
    if isinstance(value, Wording):
        shown = one_line(_typed(value))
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
