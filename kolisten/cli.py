"""The `kolisten` command. Exit 0 for success, 1 for a finding, 2 for bad input."""

import logging
import sqlite3
import sys
from importlib import import_module

import typer

from evaluation.problems import InputError

# Each is the function of that name in the module of that name.
_COMMANDS = {
    "Prepare": ("build", "configure", "check", "simulate"),
    "Collect": ("serve", "deploy", "participants", "export", "withdraw"),
    "Analyse": ("report", "transcribe", "probe", "verify", "compare", "score"),
}

app = typer.Typer(
    help="A blind listening test for Korean text-to-speech.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)

for heading, names in _COMMANDS.items():
    for name in names:
        app.command(name, rich_help_panel=heading)(getattr(import_module(f"kolisten.commands.{name}"), name))


def main(arguments: list[str] | None = None) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%H:%M:%S"))
    log = logging.getLogger("kolisten")
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="kolisten")
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        print(f"{error.filename}: {error.strerror}." if error.filename else error, file=sys.stderr)
        sys.exit(2)
    except sqlite3.Error as error:
        print(f"The vote database in EVAL_DATA_DIR failed: {error}.", file=sys.stderr)
        sys.exit(2)
