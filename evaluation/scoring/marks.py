"""What a study can give the scorer besides its sentences: entities, and additions to the Korean tables."""

import re
import unicodedata
from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator

from kolisten.evaluation.scoring.folding import fold

COUNTER_KINDS = ("sino", "native", "both")
MOST_ENTRIES = 5000
MOST_SPELLINGS = 20
LONGEST_ENTRY = 40

_HANGUL = re.compile("[가-힣]+(?: [가-힣]+)*")


class Entity(BaseModel):
    """A name in a sentence that matters more than the words around it, such as a drug."""

    model_config = ConfigDict(frozen=True)

    text: str
    label: str = "entity"
    aliases: tuple[str, ...] = ()


class Readings(BaseModel):
    """A study's additions to the scorer's tables."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    counters: dict[str, str] = {}  # counter -> "sino", "native" or "both"
    units: dict[str, tuple[str, ...]] = {}  # symbol -> Hangul spellings
    letters: dict[str, tuple[str, ...]] = {}  # letter or acronym -> Hangul spellings

    def as_stored(self) -> str:
        """The JSON that is stored with each vote. It is empty if the study adds nothing."""
        return "" if self == Readings() else self.model_dump_json()

    @field_validator("counters")
    @classmethod
    def _check_counters(cls, table: dict[str, str]) -> dict[str, str]:
        counters = {counter: kind.strip().lower() for counter, kind in _tidy_keys(table).items()}
        for counter, kind in counters.items():
            if not _HANGUL.fullmatch(counter):
                raise ValueError(f'"{counter}" is not in Hangul. A symbol such as mg belongs under "units"')
            if kind not in COUNTER_KINDS:
                raise ValueError(f'"{counter}" is "{kind}". Write "sino" (일, 이), "native" (한, 두) or "both"')
        return counters

    @field_validator("units", "letters", mode="before")
    @classmethod
    def _one_spelling_needs_no_list(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        return {
            symbol: (spellings,) if isinstance(spellings, str) else spellings for symbol, spellings in table.items()
        }

    @field_validator("units", "letters")
    @classmethod
    def _check_symbols(cls, table: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        symbols = {}
        for symbol, typed in _tidy_keys(table).items():
            if symbol[0].isdigit() or re.search("[가-힣]", symbol):
                raise ValueError(
                    f'"{symbol}" starts with a digit or holds Hangul. Give the symbol alone, '
                    "or list the other spelling as a variant of its sentence"
                )
            if not 1 <= len(typed) <= MOST_SPELLINGS:
                raise ValueError(
                    f'"{symbol}" has {len(typed)} spellings. Give 1 to {MOST_SPELLINGS}, the usual one first'
                )
            symbols[symbol] = tuple(" ".join(unicodedata.normalize("NFC", spelling).split()) for spelling in typed)
            for spelling in symbols[symbol]:
                if not _HANGUL.fullmatch(spelling) or len(spelling) > LONGEST_ENTRY:
                    raise ValueError(
                        f'"{symbol}" is spelled "{spelling[:LONGEST_ENTRY]}". '
                        f"Write each spelling as it is said, in up to {LONGEST_ENTRY} Hangul syllables"
                    )
        return symbols


def _tidy_keys(table: dict[str, Any]) -> dict[str, Any]:
    """Keys as the scorer looks them up: folded, and in lower case."""
    if len(table) > MOST_ENTRIES:
        raise ValueError(f"there are {len(table):,} entries. Keep at most {MOST_ENTRIES:,}")
    tidy = {}
    for typed, value in table.items():
        key = fold(typed).strip().lower()
        if not 1 <= len(key) <= LONGEST_ENTRY:
            raise ValueError(f'"{typed[:LONGEST_ENTRY]}" is empty or too long. Use 1 to {LONGEST_ENTRY} characters')
        if key in tidy:
            raise ValueError(f'"{typed}" is given twice, since letter case and width do not count. Keep one entry')
        tidy[key] = value
    return tidy
