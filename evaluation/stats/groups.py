"""Sums and counts over groups of rows.

A report takes some hundreds of them, again after each new vote. At 20,000 votes pandas' `groupby` spends most of its
time on labels, so here the groups are numbered once and the figures are plain arrays.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.columns import Codes, Floats, Mask
from kolisten.evaluation.stats.distinct import ranked, renumbered


class _Key(NamedTuple):
    name: str
    values: np.ndarray  # the column's different values, sorted
    of_group: Codes


@dataclass(frozen=True)
class Groups:
    """The rows that agree in some columns, in the sorted order of those columns. A figure leaves out NaN."""

    of_row: Codes
    _keys: tuple[_Key, ...]

    @classmethod
    def of(cls, rows: pd.DataFrame, by: str | Sequence[str]) -> "Groups":
        first, *others = (cls.named(name, *ranked(rows[name])) for name in ([by] if isinstance(by, str) else by))
        for other in others:
            first = first.split(other)
        return first

    @classmethod
    def named(cls, name: str, codes: Codes, values: np.ndarray) -> "Groups":
        """From what `ranked` gives for one column."""
        return cls(codes, (_Key(name, values, np.arange(len(values))),))

    def split(self, other: "Groups") -> "Groups":
        """The same rows, grouped in both ways at once."""
        of_row, found = renumbered(self.of_row * len(other) + other.of_row)
        own, theirs = np.divmod(found, max(len(other), 1))
        return Groups(of_row, (*self._keys_of(own), *other._keys_of(theirs)))

    def take(self, rows: Codes | Mask | slice) -> "Groups":
        """The same groups with only these rows, so some may be empty."""
        return replace(self, of_row=self.of_row[rows])

    def without_empty(self) -> tuple["Groups", Codes]:
        """The groups that have a row, and their numbers here."""
        of_row, remaining = renumbered(self.of_row)
        return Groups(of_row, self._keys_of(remaining)), remaining

    def __len__(self) -> int:
        return len(self._keys[0].of_group)

    @cached_property
    def index(self) -> pd.Index:
        names, values, codes = zip(*self._keys, strict=True)
        if len(names) == 1:
            index: pd.Index = pd.Index(values[0][codes[0]], name=names[0])
            return index
        return pd.MultiIndex(values, codes, names=names, verify_integrity=False)

    @cached_property
    def keys(self) -> list[tuple[Any, ...]]:
        return list(zip(*(key.values[key.of_group].tolist() for key in self._keys), strict=True))

    @property
    def order(self) -> Codes:
        """The places of the rows, group by group."""
        # NumPy sorts small types by their digits, which is several times quicker.
        return np.argsort(self.of_row.astype(np.min_scalar_type(len(self))), kind="stable")

    @cached_property
    def rows(self) -> list[Codes]:
        """The places of each group's rows."""
        order, ends = self.order, self.count().cumsum().tolist()
        return [order[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def find(self, rows: pd.DataFrame) -> Codes:
        """The group that each row of another table belongs in, or -1."""
        number = {key: place for place, key in enumerate(self.keys)}
        keys = zip(*(rows[key.name].tolist() for key in self._keys), strict=True)
        return np.array([number.get(key, -1) for key in keys], np.intp)

    def count(self, marked: Mask | None = None) -> Codes:
        return np.bincount(self.of_row if marked is None else self.of_row[marked], minlength=len(self))

    def count_different(self, codes: Codes) -> Codes:
        """How many different `codes` each group has."""
        _, found = renumbered(codes * len(self) + self.of_row)
        return np.bincount(found % max(len(self), 1), minlength=len(self))

    def total(self, values: Floats) -> Floats:
        """0 for a group with no value."""
        return np.bincount(self.of_row, np.where(np.isnan(values), 0, values), len(self)).astype(float, copy=False)

    def ratio(self, top: Floats, bottom: Floats) -> Floats:
        """Σ top ÷ Σ bottom; NaN with nothing to divide by."""
        below = self.total(bottom)
        return self.total(top) / np.where(below > 0, below, np.nan)

    def mean(self, values: Floats) -> Floats:
        return self.ratio(values, (~np.isnan(values)).astype(float))

    def least(self, values: Floats) -> Floats:
        found = np.full(len(self), np.nan)
        np.fmin.at(found, self.of_row, values)
        return found

    def most(self, values: Floats) -> Floats:
        return -self.least(-values)

    def _keys_of(self, groups: Codes) -> tuple[_Key, ...]:
        return tuple(key._replace(of_group=key.of_group[groups]) for key in self._keys)
