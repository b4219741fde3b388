"""The built-in tables, merged with a study's own and made ready for matching."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING

from kolisten.evaluation.scoring.korean.counters import BOTH, COUNTERS, NATIVE, NOT_COUNTERS, SINO
from kolisten.evaluation.scoring.korean.senses import SENSES
from kolisten.evaluation.scoring.korean.symbols import LETTERS, UNITS

if TYPE_CHECKING:
    from kolisten.evaluation.scoring.marks import Readings

_SYSTEMS = {"sino": SINO, "native": NATIVE, "both": BOTH}


class Tables:
    """An entry of the study's own replaces a built-in entry of the same name."""

    def __init__(self, own: "Readings | None" = None) -> None:
        self.counters = COUNTERS | dict.fromkeys(SENSES, BOTH)
        self.senses = dict(SENSES)
        self.units = dict(UNITS)
        self.letters = dict(LETTERS)
        if own:
            for counter, kind in own.counters.items():
                self.counters[counter] = _SYSTEMS[kind]
                self.senses.pop(counter, None)
            self.units = {unit: said for unit, said in UNITS.items() if unit.lower() not in own.units} | own.units
            self.letters |= own.letters

        units = f"(?ai:{_longest_first(self.units)})(?!(?<=[A-Za-z0-9])[A-Za-z])"  # 5gram has no g, but 5%DW has a %
        self.unit = re.compile(units)
        counters = f"(?=[가-힣])(?!{NOT_COUNTERS})(?P<counter>{_longest_first(self.counters)})"
        self.counter_or_unit = re.compile(f" *(?:{counters}|(?![가-힣])(?P<unit>{units}))")
        names = _longest_first(name for name in self.letters if not re.fullmatch("[a-z]", name))
        self.name = re.compile(f"(?ai:{names})(?!(?<![α-ω])[A-Za-z])|[A-Za-z]+")
        self.first_characters = "".join(sorted({symbol[0] for symbol in (*self.units, *self.letters)}))


def _longest_first(words: Iterable[str]) -> str:
    """A pattern for the longest of the words that fits. Grouping them by first character makes it quick to fail."""
    groups = groupby(sorted(words, key=lambda word: (word[0].lower(), -len(word))), key=lambda word: word[0].lower())
    return "|".join(
        f"{re.escape(first)}(?:{'|'.join(re.escape(word[1:]) for word in group)})" for first, group in groups
    )
