"""A table on its way to the standard layout, with what its user declared and a way to tell them what was assumed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from kolisten.evaluation.files import cells
from kolisten.evaluation.files.headers import Headers
from kolisten.evaluation.files.text import loose
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.votes.design import Declared

IDS = ("listener", "system", "sentence")
PAIR = ("system_a", "system_b")
ALIASES = {
    "listener": (
        *("listener_id", "rater", "rater_id", "participant", "participant_id", "청취자", "평가자"),
        *("session_uuid", "WorkerId"),
    ),
    "system": ("system_id", "model", "시스템", "모델", "rating_stimulus"),
    "sentence": ("sentence_id", "utterance", "utterance_id", "문장 번호", "문장", "trial_id"),
    "score": ("rating", "mos", "점수", "rating_score", "cmos"),
    "reference": ("ref", "정답", "원문"),
    "heard": ("hyp", "받아쓰기"),
    "system_a": ("model_a", "시스템 A", "모델 A"),
    "system_b": ("model_b", "시스템 B", "모델 B"),
    "winner": ("preferred", "preference", "선호"),
    "timestamp": ("타임스탬프",),
}


@dataclass(frozen=True)
class Sheet:
    table: pd.DataFrame
    source: str  # what to call it in a message
    declared: Declared
    say: Callable[[str], None]

    def has(self, *names: str) -> bool:
        return all(name in self.table.columns for name in names)

    def holding(self, table: pd.DataFrame) -> Self:
        return replace(self, table=table)

    def text(self, name: str) -> "pd.Series[str]":
        return text_of(self.table[name])

    def column(self, theirs: str) -> str:
        """The column that a flag names. Reading may have given it its standard name."""
        standard = [name for name, aliases in ALIASES.items() if loose(theirs) in map(loose, aliases)]
        for wanted in (theirs, *standard):
            if found := [name for name in self.table.columns if loose(name) == loose(wanted)]:
                return theirs if theirs in found else found[0]
        raise self.error(f'--column names "{theirs}", but no column is called that. {self.header}')

    def tell(self, note: str) -> None:
        self.say(f"{self.source}: {note}")

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.source}: {problem}")

    @property
    def header(self) -> str:
        return Headers(self.source, ALIASES, ()).describe(list(self.table.columns))


def text_of(column: "pd.Series[str]") -> "pd.Series[str]":
    """A column of any type as stripped text."""
    if column.dtype == "str":
        return column.fillna("").str.strip()
    return column.astype(object).map(cells.as_text, na_action="ignore").astype("str").fillna("").str.strip()


def numbered(prefix: str, names: Iterable[object]) -> list[str]:
    """A pseudonym for each name, so that a report never shows an e-mail address."""
    places: dict[object, int] = {}
    return [f"{prefix}-{places.setdefault(name, len(places) + 1)}" for name in names]
