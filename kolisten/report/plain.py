"""Turns results into what strict JSON can hold."""

import math
from dataclasses import fields, is_dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

UNLISTED = {"json": False}  # the metadata of a dataclass's field that JSON leaves out
_DIGITS = 12  # beyond these, sums differ from one processor to another


def plain(value: Any) -> Any:
    """Tables become lists of rows, with a named index as columns. A figure that does not exist becomes None."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return float(f"{value:.{_DIGITS}g}") + 0.0 if math.isfinite(value) else None  # + 0.0 turns -0.0 into 0.0
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, pd.DataFrame):
        return _rows(value)
    if value is pd.NaT:
        return None
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value) if field.metadata != UNLISTED}
    return None if value is pd.NA else value


def _rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    index = [name for name in table.index.names if isinstance(name, str)]
    labels = [table.index.get_level_values(name).tolist() for name in index]
    columns = [list(map(plain, cells)) for cells in (*labels, *table.to_numpy(object).T.tolist())]
    names = [*index, *table.columns.tolist()]
    return [dict(zip(names, cells, strict=True)) for cells in zip(*columns, strict=True)]
