"""A table's columns as plain arrays."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]


def floats(column: "pd.Series[Any]") -> Floats:
    """A missing value is NaN."""
    return column.to_numpy(float, na_value=np.nan)


def microseconds(times: "pd.Series[pd.Timestamp]") -> Floats:
    """Since 1970. A missing time is NaN."""
    return (times.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "us")


def is_filled(texts: "pd.Series[Any]") -> Mask:
    """Where a column of a tidy table has a text, or a tuple with something in it."""
    return texts.to_numpy().astype(bool) if texts.dtype == object else np.asarray(texts.array != "")
