"""Finds the different rows of a table, so that work on a text is done once however many votes repeat it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.columns import Codes, Mask, holds_objects

_SPARSEST = 16  # unused numbers for each key, up to which marking the keys is quicker than hashing them


def distinct_rows(
    table: pd.DataFrame, names: Sequence[str], among: Mask | None = None
) -> tuple[Codes, list[tuple[Any, ...]]]:
    """For each row, or each that is marked, its place among the different rows of these columns, and those rows."""
    codes, columns = np.zeros(len(table) if among is None else among.sum(), np.intp), []
    for name in names:
        own, values = distinct_values(table[name])
        own = own if among is None else own[among]
        codes = renumbered(codes * len(values) + own)[0] if len(values) > 1 else codes
        columns.append((own, values))
    codes = pd.factorize(codes)[0]
    first = _first_places(codes)
    return codes, list(zip(*(values[own[first]] for own, values in columns), strict=True))


def distinct_values(column: "pd.Series[Any]") -> tuple[Codes, np.ndarray]:
    """Python objects are told apart by identity, which is quicker than hashing. So a value may come twice."""
    if not holds_objects(column):
        codes, values = pd.factorize(column.array, use_na_sentinel=False)
        return codes, np.asarray(values, object)
    objects = np.asarray(column.array, object)
    codes = pd.factorize(np.frombuffer(objects.data.tobytes(), np.uintp))[0]  # its buffer holds their addresses
    return codes, objects[_first_places(codes)]


def ranked(column: "pd.Series[Any]") -> tuple[Codes, np.ndarray]:
    """Each row's rank among the column's different values, and those values. An absent one comes last."""
    if holds_objects(column):
        codes, distinct = distinct_values(column)
        ranks, values = pd.factorize(distinct, sort=True, use_na_sentinel=False)
        return ranks[codes], values
    ranks, found = pd.factorize(column, sort=True, use_na_sentinel=False)
    return ranks, np.asarray(found)


def numbered(column: "pd.Series[Any]") -> Codes:
    """Equal values get equal numbers, from 0 up."""
    return np.asarray(pd.factorize(column.array, use_na_sentinel=False)[0])


def renumbered(keys: Codes) -> tuple[Codes, Codes]:
    """As `ranked`, for whole numbers from 0 up."""
    largest = keys.max(initial=0)
    if largest > _SPARSEST * len(keys):
        found, codes = np.unique(keys, return_inverse=True)
        return codes, found
    present = np.zeros(largest + 1, bool)
    present[keys] = True
    found = np.flatnonzero(present)
    places = np.empty(len(present), np.int32)
    places[found] = np.arange(len(found))
    return places[keys].astype(np.intp), found


def expanded(codes: Codes, sizes: Sequence[int] | Codes) -> tuple[Codes, Codes]:
    """Pairs each row with every item of its code, where the items are listed code by code and a code has `sizes` items.

    Gives the row and the item of each pair, in the order of the rows.
    """
    sizes = np.asarray(sizes, np.intp)
    own = sizes[codes]
    rows = np.repeat(np.arange(len(codes)), own)
    return rows, np.arange(len(rows)) + (sizes.cumsum()[codes] - own.cumsum())[rows]


def is_first(codes: Codes) -> Mask:
    """Marks the first row that has each code."""
    first = np.zeros(len(codes), bool)
    first[_first_places(pd.factorize(codes)[0])] = True
    return first


def _first_places(codes: Codes) -> Codes:
    """`pd.factorize` numbers values in order of appearance, so the running maximum rises at each first one."""
    return np.searchsorted(np.maximum.accumulate(codes), np.arange(codes.max(initial=-1) + 1))
