"""Changes a study's settings, from the short forms that fit on a command line."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from evaluation.building.companions import surviving_companions, with_derived_companions
from evaluation.files.text import loose, one_line, read_text
from evaluation.problems import InputError, explain
from evaluation.study.listening_tests import TESTS
from evaluation.study.manifest_file import (
    FORMAT,
    Manifest,
    parse_manifest,
    read_manifest,
    with_companions,
    write_document,
)
from evaluation.study.needs import Contents, unmet_needs
from evaluation.study.settings import Settings
from evaluation.study.wording import Wording

LONGEST_CONSENT = 50_000
READY_QUESTIONS = {
    "native": "한국어가 모국어인가요? // Is Korean your native language?",
    "headphones": "이어폰이나 헤드폰으로 듣고 계신가요? // Are you listening on earphones or headphones?",
}
# These describe the answers of one test, so another test starts without them.
_OF_ONE_TEST = ("scale", "scales", "ask", "labels", "dictation", "margins")


def configure_study(
    study: Path, changes: dict[str, Any], off: Sequence[str] = (), note: Callable[[str], None] = lambda _: None
) -> Settings:
    """Sets `changes`, keyed by paths such as "attention.rate", once the settings in `off` are back at their defaults.

    The settings as they stand need not be valid, or a wrong one could never be put right.
    """
    manifest = read_manifest(study)
    written = manifest.document.get("settings") or {}
    if not isinstance(written, dict):
        raise InputError(*manifest.problems)
    known = {loose(name) for name in (*Settings.model_fields, *written)}
    if unknown := [name for name in off if loose(name) not in known]:
        names = ", ".join(name.replace("_", "-") for name in Settings.model_fields)
        raise InputError(f"--off {unknown[0]}: there is no such setting. Choose from {names}.")
    before = Settings.tidy(written)
    outdated = _of_the_earlier_test(before, changes.get("test", "dictation" if "test" in map(loose, off) else None))
    fields = {name: value for name, value in before.items() if loose(name) not in map(loose, [*off, *outdated])}
    if isinstance(fields.get("consent"), str):
        fields["consent"] = {"ko": fields["consent"]}
    for path, value in changes.items():
        _set(fields, path.split(".", 2), value)
    if "consent.en" in changes and "ko" not in fields["consent"]:
        raise InputError("--consent-en is the English version of a consent text. Give the Korean with --consent.")

    try:
        settings = Settings.model_validate(fields)
    except ValidationError as error:
        raise InputError(*explain(error, f"{manifest.path}, settings")) from None
    if changes or off:
        _write(manifest, settings, fields)
    if dropped := [name for name in outdated if name not in fields]:
        note(f"These settings belonged to the earlier test, and are back at their defaults: {', '.join(dropped)}.")
    return settings


def _of_the_earlier_test(fields: dict[str, Any], new_test: str | None) -> list[str]:
    if not (test := TESTS.get(loose(new_test or ""))) or test.name == loose(str(fields.get("test", "dictation"))):
        return []
    return [name for name in fields if name in _OF_ONE_TEST or (name == "baseline" and test.trial != "comparison")]


def _write(manifest: Manifest, settings: Settings, fields: dict[str, Any]) -> None:
    clips = list(manifest.clips.values())
    kept = surviving_companions(manifest, {clip.sentence for clip in clips})
    if needs := list(unmet_needs(settings, Contents(clips, kept).with_derived(settings))):
        raise InputError(*(f"{manifest.path}: {need}" for need in needs), "Nothing was changed.")
    # A rule of exclusion is declared whole, so that a later default cannot change it.
    if settings.attention:
        fields["attention"] = settings.attention.model_dump()
    document = {"format": FORMAT, **manifest.document, "settings": fields}
    companions = with_derived_companions(settings, clips, kept, manifest.path.parent)
    if companions != list(kept.values()):
        if faults := parse_manifest(json.dumps(document), manifest.path).problems:  # or a faulty entry would be lost
            raise InputError(*faults, "Nothing was changed.")
        document = with_companions(document, companions)
    write_document(document, manifest.path)


def _set(fields: dict[str, Any], path: list[str], value: Any) -> None:
    for name in path[:-1]:
        if not isinstance(fields.get(name), dict):
            fields[name] = {}
        fields = fields[name]
    for name in [name for name in fields if name.casefold() == path[-1].casefold() and name != path[-1]]:
        del fields[name]
    fields[path[-1]] = value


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
