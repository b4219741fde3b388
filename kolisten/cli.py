"""The `kolisten` command. Exit 0 for success, 1 for a finding, 2 for bad input, 3 for an undecided gate."""

import io
import logging
import os
import sqlite3
import sys
from importlib import import_module

import typer

from kolisten.evaluation.problems import InputError, explain_failure
from kolisten.flags import as_flags

# Each is the function of that name in the module of that name.
_COMMANDS = {
    "Start here": ("wizard", "build", "serve", "report"),
    "Prepare": ("configure", "check", "simulate"),
    "Collect": ("deploy", "invite", "participants", "reopen", "export", "withdraw"),
    "Analyse": ("gate", "transcribe", "probe", "verify", "compare", "score"),
}

app = typer.Typer(
    help="A blind listening test for text-to-speech, made first for Korean.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)

for heading, names in _COMMANDS.items():
    for name in names:
        app.command(name, rich_help_panel=heading)(getattr(import_module(f"kolisten.commands.{name}"), name))


def _allow_hangul(*, may_restart: bool) -> None:
    """In an ASCII or Western locale, Hangul could be neither printed nor used in a file's name."""
    if may_restart and not sys.flags.utf8_mode and not "가".encode(sys.getfilesystemencoding(), "ignore"):
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            has_hangul = "가".encode(stream.encoding, "ignore")
            stream.reconfigure(encoding=stream.encoding if has_hangul else "utf-8", errors="backslashreplace")


class _WithFlags(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return as_flags(super().formatMessage(record))


def main(arguments: list[str] | None = None) -> None:
    _allow_hangul(may_restart=arguments is None)
    handler = logging.StreamHandler()
    handler.setFormatter(_WithFlags("%(asctime)s %(levelname)s %(message)s", "%H:%M:%S"))
    log = logging.getLogger("kolisten")
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="kolisten")
    except InputError as error:
        print(as_flags(str(error)), file=sys.stderr)
        sys.exit(2)
    except (OSError, sqlite3.Error) as error:
        print(explain_failure(error), file=sys.stderr)
        sys.exit(2)
