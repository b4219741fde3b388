"""What commands write to standard error: progress bars, notes and warnings."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from rich import progress
from rich.console import Console
from rich.markup import escape

from kolisten.flags import as_flags
from kolisten.output import printable

_Item = TypeVar("_Item")


def track(items: Sequence[_Item], description: str, /) -> Iterable[_Item]:
    if not items:
        return items
    console = Console(stderr=True)
    return progress.track(items, escape(description), console=console, disable=not console.is_terminal)


def transient_progress() -> progress.Progress:
    """Shown only on a terminal, and gone once the work is done."""
    console = Console(stderr=True)
    return progress.Progress(console=console, transient=True, disable=not console.is_terminal)


def tell(line: str) -> None:
    print(printable(as_flags(line).splitlines()), file=sys.stderr)


def note(message: str) -> None:
    tell(f"note: {message}")


def warn(message: str) -> None:
    tell(f"warning: {message}")
