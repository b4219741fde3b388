"""The report's languages. English stands in the code and the templates, and gettext catalogues translate it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Literal

from babel.messages.pofile import read_po

ReportLanguage = Literal["en", "ko"]

LOCALES = Path(__file__).with_name("locales")
_current: ContextVar[ReportLanguage] = ContextVar("report_language", default="en")


@contextmanager
def written_in(language: ReportLanguage) -> Iterator[None]:
    token = _current.set(language)
    try:
        yield
    finally:
        _current.reset(token)


def current_language() -> ReportLanguage:
    return _current.get()


@cache
def catalogue(language: ReportLanguage) -> dict[str, str]:
    """The translations, by their English."""
    if language == "en":
        return {}
    with (LOCALES / f"report.{language}.po").open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id and entry.string}


def _(english: str, /, **values: object) -> str:
    """The message in the current language, with its `{names}` filled in. The result is plain text, never markup."""
    english = " ".join(english.split())  # a template may spread a message over several lines
    return catalogue(_current.get()).get(english, english).format(**values)


def N_(english: str) -> str:
    """Marks a message in a table of constants, which `_` translates when it is shown."""
    return english


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as "3 votes". The catalogue's message for it is "{count} vote"."""
    english = "{count} " + noun
    return catalogue(_current.get()).get(english, english + "s" * (count != 1)).format(count=f"{count:,}")
