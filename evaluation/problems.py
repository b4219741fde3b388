"""The one error that bad input raises, and the words for it.

A message names a setting as Python does, between backticks. The command line shows it as a flag:

    `scale`                          --scale
    `scale='1-5'`                    --scale 1-5
    `dictation=False`                --no-dictation
    `max_plays=None`                 --off max-plays
    `columns={'score': NAME}`        --column score=NAME
    `configure(practice=3)`          `kolisten configure --practice 3`
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

MOST_PROBLEMS = 10


class InputError(ValueError):
    """Every problem found in a user's input. Each of `.problems` says where, what, and what to do.

    >>> try:
    ...     kolisten.Study("study").configure(sitting=0)
    ... except kolisten.InputError as error:
    ...     print(error)
    /.../manifest.json, settings, sitting: Input should be greater than or equal to 1, not '0'.
    """

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


def refuse(problems: Sequence[str]) -> None:
    """Raises InputError with the first few problems, if there are any."""
    if problems:
        more = ["There are more problems than these."] if len(problems) > MOST_PROBLEMS else []
        raise InputError(*problems[:MOST_PROBLEMS], *more)


def explain_failure(error: Exception) -> str:
    """For an error of the operating system, or else of SQLite."""
    if not isinstance(error, OSError):
        return f"The vote database in EVAL_DATA_DIR failed: {error}."
    return f"{error.filename}: {error.strerror}." if error.filename else str(error)


def explain(error: "ValidationError", where: str) -> Iterator[str]:
    """One line for each fault that pydantic found."""
    for fault in error.errors():
        field = ".".join(part for part in fault["loc"] if isinstance(part, str))
        place = f"{where}, {field}" if field else where
        if fault["type"] == "missing":
            yield f'{where}: "{field}" is missing or empty. Fill it in.'
        elif fault["type"] == "extra_forbidden":
            yield f'{where}: "{field}" is not a known name. Correct its spelling or remove it.'
        elif fault["type"] in ("value_error", "json_invalid"):
            yield f"{place}: {fault['msg'].removeprefix('Value error, ')}."
        else:
            yield f"{place}: {fault['msg']}, not {str(fault['input'])[:40]!r}."
