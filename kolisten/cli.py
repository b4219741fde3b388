"""The `kolisten` command. Exit 0 for success, 1 for a finding, 2 for bad input."""

import importlib
import logging
import pkgutil
import sqlite3
import sys

import typer

from evaluation.problems import InputError
from kolisten import commands

app = typer.Typer(
    help="A blind listening test for Korean text-to-speech.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)

for module in pkgutil.iter_modules(commands.__path__):
    if not module.name.startswith("_"):
        app.command(module.name)(getattr(importlib.import_module(f"{commands.__name__}.{module.name}"), module.name))


@app.callback()
def _group() -> None:
    pass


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
