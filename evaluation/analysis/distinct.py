"""Finds the different rows of a table, so that work on a text is done once however many votes repeat it."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def distinct_rows(table: pd.DataFrame) -> tuple[NDArray[np.intp], list[tuple[Any, ...]]]:
    """For each row its place among the different rows, and those rows."""
    codes, columns = np.zeros(len(table), np.intp), []
    for _, column in table.items():
        own, values = distinct_values(column)
        codes = pd.factorize(codes * len(values) + own)[0]
        columns.append((own, values))
    first = _first_places(codes)
    return codes, list(zip(*(values[own[first]] for own, values in columns), strict=True))


def distinct_values(column: "pd.Series[Any]") -> tuple[NDArray[np.intp], np.ndarray]:
    """Python objects are told apart by identity, which is quicker than hashing. So a value may come twice."""
    if column.dtype != object and getattr(column.dtype, "storage", None) != "python":
        codes, values = pd.factorize(column, use_na_sentinel=False)
        return codes, values.to_numpy(object)
    objects = np.asarray(column.array, object)
    codes = pd.factorize(np.fromiter(map(id, objects), np.uintp, len(objects)))[0]
    return codes, objects[_first_places(codes)]


def _first_places(codes: NDArray[np.intp]) -> NDArray[np.intp]:
    """`pd.factorize` numbers values in order of appearance, so the running maximum rises at each first one."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
