"""Many figures of the same groups of rows, as one table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.columns import Floats, Mask, floats
from kolisten.evaluation.stats.groups import Groups
from kolisten.evaluation.stats.intervals import LISTENERS_AND_SENTENCES, Estimates, Rates, Shares
from kolisten.evaluation.stats.standard_errors import Layout, Part

Counts = tuple[str, str]  # the columns of errors and of lengths


class Figure(NamedTuple):
    """A value for each group, with its 95% interval. It is NaN where no row of the group has the figure."""

    value: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Figures:
    """They share the work of grouping the rows. A figure that is given `among` is of the marked rows alone."""

    rows: pd.DataFrame
    layout: Layout

    @classmethod
    def of(
        cls, rows: pd.DataFrame, by: str | Sequence[str] = "system", clusters: Sequence[str] = LISTENERS_AND_SENTENCES
    ) -> Self:
        return cls(rows, Layout.of(rows, by, clusters))

    @property
    def groups(self) -> Groups:
        return self.layout.groups

    def column(self, name: str, among: Mask | None = None) -> Floats:
        values = floats(self.rows[name])
        return values if among is None else np.where(among, values, np.nan)

    def rate(self, counts: Counts, among: Mask | None = None) -> Figure:
        return self.figure(Rates.of(self.layout, self.column(counts[0], among), self.column(counts[1])))

    def share(self, hits: str, tries: str | None = None, among: Mask | None = None) -> Figure:
        return self.figure(Shares.of(self.layout, self.column(hits, among), self.column(tries) if tries else None))

    def contrast(self, first: Counts, second: Counts, among: Mask | None = None) -> Figure:
        """One rate minus another of the same rows."""
        columns = [self.column(name, among) for name in (*first, *second)]
        whole = np.where(np.isnan(np.sum(columns, axis=0)), np.nan, 1)
        a, b = (Estimates.of(self.layout, top * whole, bottom) for top, bottom in (columns[:2], columns[2:]))
        value = a.values - b.values
        margin = a.spread_of(a.contributions - b.contributions).allowing_for_unanimity(value, a.counts, step=0).margin
        return self._for_all_groups(a.layout, value, value - margin, value + margin)

    def figure(self, estimates: Estimates) -> Figure:
        return self._for_all_groups(estimates.layout, estimates.values, *estimates.limits)

    def frame(self, columns: Mapping[str, Figure | np.ndarray]) -> pd.DataFrame:
        """A row for each group. A `Figure` becomes the columns NAME, NAME_low and NAME_high."""
        cells: dict[str, np.ndarray] = {}
        for name, column in columns.items():
            if isinstance(column, Figure):
                cells |= {name: column.value, f"{name}_low": column.low, f"{name}_high": column.high}
            else:
                cells[name] = column
        return pd.DataFrame(cells, self.groups.index)

    def _for_all_groups(self, part: Part, *ends: Floats) -> Figure:
        figure = np.full((3, len(self.groups)), np.nan)
        figure[:, part.places] = ends
        return Figure(*figure)
