"""Means, rates and shares of a table's groups, with 95% intervals over listeners and sentences.

`by` is the column, or columns, that name the groups. `clusters` is one or two columns, the sentence last. Rows that
lack a value are left out, and so are groups with no other rows. A table has `value`, `low`, `high` and `count`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.columns import Codes, Floats, floats
from kolisten.evaluation.stats.ratios import (
    Ratios,
    mean_differences,
    mean_limits,
    rate_differences,
    rate_limits,
    ratios,
    share_limits,
)
from kolisten.evaluation.stats.standard_errors import (
    LISTENERS_AND_SENTENCES,
    StandardError,
    cluster_codes,
    power_sums,
)

By = str | Sequence[str]
RateColumns = tuple[str, str]  # the columns of errors and of lengths


@dataclass(frozen=True)
class Grouping:
    """A table's groups and clusters as numbers, which several estimates can share."""

    index: pd.Index
    group: Codes
    ways: list[Codes]

    @classmethod
    def of(cls, rows: pd.DataFrame, by: By = "system", clusters: Sequence[str] = LISTENERS_AND_SENTENCES) -> "Grouping":
        groups = rows.groupby(by if isinstance(by, str) else list(by), dropna=False)
        return cls(groups.size().index, np.asarray(groups.ngroup(), np.intp), cluster_codes(rows, clusters))

    def ratios(self, top: Floats, bottom: Floats | None = None) -> tuple[Ratios, pd.Index]:
        """Of the rows that have both values, with the names of the groups that have such a row."""
        known = ~np.isnan(top if bottom is None else top + bottom)
        present = np.bincount(self.group[known], minlength=len(self.index)) > 0
        group, ways = (present.cumsum() - 1)[self.group[known]], [way[known] for way in self.ways]
        return ratios(top[known], None if bottom is None else bottom[known], group, ways), self.index[present]

    def mean(self, values: Floats) -> pd.DataFrame:
        means, index = self.ratios(values)
        return _table(index, means.counts, means.values, *mean_limits(means))

    def rate(self, errors: Floats, lengths: Floats | None = None) -> pd.DataFrame:
        rates, index = self.ratios(errors, lengths)
        return _table(index, rates.counts, rates.values, *rate_limits(rates))

    def share(self, hits: Floats, tries: Floats | None = None) -> pd.DataFrame:
        shares, index = self.ratios(hits, tries)
        return _table(index, shares.counts, shares.values, *share_limits(shares))

    def contrast(self, first: Sequence[Floats], second: Sequence[Floats]) -> pd.DataFrame:
        """One rate minus another of the same rows. Each is given as its errors and its lengths."""
        whole = np.where(np.isnan(np.sum([*first, *second], axis=0)), np.nan, 1)
        (a, index), (b, _) = (self.ratios(errors * whole, lengths) for errors, lengths in (first, second))
        value, squares = a.values - b.values, [power_sums(x - y, 2) for x, y in zip(a.sums, b.sums, strict=True)]
        margin = StandardError.of(squares, a.raw_error.clusters).allowing_for_unanimity(value, a.counts, 0).margin
        return _table(index, a.counts, value, value - margin, value + margin)


def mean(
    rows: pd.DataFrame, column: str, by: By = "system", clusters: Sequence[str] = LISTENERS_AND_SENTENCES
) -> pd.DataFrame:
    return Grouping.of(rows, by, clusters).mean(floats(rows[column]))


def rate(
    rows: pd.DataFrame,
    errors: str,
    length: str | None = None,
    by: By = "system",
    clusters: Sequence[str] = LISTENERS_AND_SENTENCES,
) -> pd.DataFrame:
    return Grouping.of(rows, by, clusters).rate(*_columns(rows, errors, length))


def share(
    rows: pd.DataFrame,
    hits: str,
    tries: str | None = None,
    by: By = "system",
    clusters: Sequence[str] = LISTENERS_AND_SENTENCES,
) -> pd.DataFrame:
    return Grouping.of(rows, by, clusters).share(*_columns(rows, hits, tries))


def rate_contrast(
    rows: pd.DataFrame,
    first: RateColumns,
    second: RateColumns,
    by: By = "system",
    clusters: Sequence[str] = LISTENERS_AND_SENTENCES,
) -> pd.DataFrame:
    return Grouping.of(rows, by, clusters).contrast(_columns(rows, *first), _columns(rows, *second))


def pair_tests(
    rows: pd.DataFrame,
    top: str,
    bottom: str | None = None,
    by: By = "system",
    clusters: Sequence[str] = LISTENERS_AND_SENTENCES,
    *,
    rates: bool = True,
) -> pd.DataFrame:
    """For every pair of groups: `system_a`, `system_b`, `difference` (a − b), `low`, `high` and Holm's `p`."""
    estimates, index = Grouping.of(rows, by, clusters).ratios(
        floats(rows[top]), floats(rows[bottom]) if bottom else None
    )
    pairs = rate_differences(estimates) if rates else mean_differences(estimates)
    (a, b), (low, high, p) = np.triu_indices(len(index), 1), pairs.test()
    names = {"system_a": list(index[a]), "system_b": list(index[b])}
    return pd.DataFrame({**names, "difference": pairs.difference, "low": low, "high": high, "p": p})


def named(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """An estimate's `value`, `low` and `high` as the columns NAME, NAME_low and NAME_high."""
    ends = [table[end].to_numpy(float) for end in ("value", "low", "high")]
    return pd.DataFrame(np.column_stack(ends), table.index, [name, f"{name}_low", f"{name}_high"])


def _columns(rows: pd.DataFrame, *names: str | None) -> list[Floats]:
    return [floats(rows[name]) for name in names if name]


def _table(index: pd.Index, counts: Floats, value: Floats, low: Floats, high: Floats) -> pd.DataFrame:
    return pd.DataFrame({"value": value, "low": low, "high": high, "count": counts.astype(int)}, index)
