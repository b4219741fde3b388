"""Ends the refusal of an unclear table with settings that have been tried on it."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from kolisten.evaluation.files.cells import as_text
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.votes.design import Declared
from kolisten.evaluation.votes.importers.sheet import UnclearTable

Warn = Callable[[str], None]

_MOST_GUESSES = 8  # each settles one thing, such as the sheet, the columns or the scale
_REMAINS = "With the best guess, this would remain:"


def silent(_: str) -> None:
    pass


def with_guess(
    read: Callable[[Declared, Warn], pd.DataFrame], declared: Declared, warn: Warn, path: Path | None = None
) -> pd.DataFrame:
    """Reads the table. If it is unclear, follows each guess to the next until one settles all of it."""
    try:
        return read(declared, warn)
    except UnclearTable as error:
        (*problems, columns), guess = error.problems, error.guess
    later: list[str] = []
    for _ in range(_MOST_GUESSES):
        if not guess:
            break
        try:
            read(guess, silent)
        except UnclearTable as error:
            if not error.guess:
                raise UnclearTable(*problems, columns, _REMAINS, *error.problems[:-1]) from None
            later += error.problems[:-1]
            guess = error.guess
        except InputError as error:
            raise UnclearTable(*problems, columns, _REMAINS, *error.problems) from None
        else:
            raise UnclearTable(*dict.fromkeys([*problems, *later]), columns, *_offer(guess, path), guess=guess)
    raise UnclearTable(*problems, columns)


def _offer(guess: Declared, path: Path | None) -> list[str]:
    settings = {name: value for name, value in asdict(guess).items() if value}
    if guess.where:
        settings["where"] = list(guess.where)
    if not path and guess.where:
        return []  # the caller has a DataFrame, and picks its rows
    if not path:
        given = ", ".join(f"`{name}={value!r}`" for name, value in settings.items())
        return [f"This is a guess, so check it before you use it: {given or 'give no settings'}."]
    if guess.scale:
        settings["scale"] = "-".join(map(as_text, guess.scale))
    arguments = [repr(str(path)), *(f"{name}={value!r}" for name, value in settings.items())]
    return ["This is a guess, so check it before you run it:", f"`report({', '.join(arguments)})`"]
