"""A table on its way to the standard layout, with what its user declared, and the error for one that is unclear."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from kolisten.evaluation.files import cells
from kolisten.evaluation.files.headers import describe_header
from kolisten.evaluation.files.text import loose
from kolisten.evaluation.problems import MOST_PROBLEMS, InputError
from kolisten.evaluation.votes.design import Declared

Ends = tuple[float, float]

IDS = ("listener", "system", "sentence")
PAIR = ("system_a", "system_b")
NO_COLUMN = "none"  # what a user declares for an id that the table does not have
BATCH_FIELD = re.compile(r"(?i)(input|answer)\.(.+)")  # as Mechanical Turk names its columns


class UnclearTable(InputError):
    """A table whose layout or scale must be declared. `guess` is what its user declared, with the best guess added."""

    def __init__(self, *problems: str, guess: Declared | None = None) -> None:
        super().__init__(*problems)
        self.guess = guess


@dataclass(frozen=True)
class Sheet:
    table: pd.DataFrame
    source: str  # what to call it in a message
    declared: Declared
    say: Callable[[str], None]
    seen: tuple[str, ...] = ()  # the names that a user may declare, once the table's own have been changed
    # What the tool that wrote the table implies:
    test: str = ""
    usual_scales: tuple[Ends, ...] = ()
    implied: Mapping[str, str] = field(default_factory=dict)  # like the declared columns, which come first

    @property
    def is_export(self) -> bool:
        """Whether this app wrote the table, so that nothing in it needs guessing."""
        has_ids = self.has("listener", "sentence") and (self.has("system") or self.has(*PAIR))
        return has_ids and (self.has("vote_id", "reveal") or self.has("test", "scale_low", "scale_high"))

    def has(self, *names: str) -> bool:
        return all(name in self.table.columns for name in names)

    def holding(self, table: pd.DataFrame) -> Self:
        return replace(self, table=table)

    def text(self, name: str) -> "pd.Series[str]":
        return text_of(self.table[name])

    def find(self, theirs: str) -> str | None:
        """The column of that name, however it is spelled."""
        of_batch = BATCH_FIELD.fullmatch(theirs)
        for wanted in (theirs, *([of_batch[2]] if of_batch else [])):
            if found := [name for name in self.table.columns if loose(name) == loose(wanted)]:
                return wanted if wanted in found else found[0]
        return None

    def column(self, theirs: str) -> str:
        """The column that a user named."""
        if found := self.find(theirs):
            return found
        wrong = {ours: None for ours, named in self.declared.columns.items() if theirs in (named, *named.split(","))}
        raise self.unclear(f'`columns` names "{theirs}", but no column is called that.', columns=wrong)

    def taking(self, **theirs: str) -> Self:
        """Notes what a tool's own columns mean, unless the table or its user says otherwise."""
        named = {self.find(name) for name in self.declared.columns.values()}
        implied = {
            ours: found
            for ours, name in theirs.items()
            if (found := self.find(name)) and found not in named
            if ours not in self.declared.columns and not self.find(ours)
        }
        return replace(self, implied={**implied, **self.implied})

    def listed(self, rule: str) -> list[str]:
        """The items of a rule that the user declared, such as missing=0,99."""
        return [item.strip() for item in self.declared.columns.get(rule, "").split(",") if item.strip()]

    def tell(self, note: str) -> None:
        self.say(f"{self.source}: {note}")

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.source}: {problem}")

    def unclear(self, problem: str, faults: Sequence[str] = (), **guessed: Any) -> UnclearTable:
        """`faults` name rows, and `guessed` are settings that may settle it. In `columns`, None takes a name back."""
        columns = {**self.declared.columns, **guessed.pop("columns", {})}
        guess = replace(self.declared, columns={ours: name for ours, name in columns.items() if name}, **guessed)
        problems = *faults[:MOST_PROBLEMS], f"{self.source}: {problem}", self.header
        return UnclearTable(*problems, guess=guess if guess != self.declared else None)

    @property
    def header(self) -> str:
        return describe_header(self.seen or list(self.table.columns))


def text_of(column: "pd.Series[Any]") -> "pd.Series[str]":
    """A column of any type as stripped text."""
    if column.dtype == "str":
        return column.fillna("").str.strip()
    return column.astype(object).map(cells.as_text, na_action="ignore").astype("str").fillna("").str.strip()


def numbered(prefix: str, names: Iterable[object]) -> list[str]:
    """A pseudonym for each name, so that a report never shows an e-mail address."""
    places: dict[object, int] = {}
    return [f"{prefix}-{places.setdefault(name, len(places) + 1)}" for name in names]
