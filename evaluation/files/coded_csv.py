"""Writes a large CSV table quickly, from each column's different cells."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_ROWS_AT_ONCE = 2000


class Coded(NamedTuple):
    codes: np.ndarray  # each row's place among the cells
    cells: pa.Array

    @classmethod
    def of(cls, codes: np.ndarray, cells: Sequence[str]) -> "Coded":
        """The cells are given as the file has them, with any quotes."""
        return cls(codes.astype(np.int32), pa.array(cells, pa.large_string()))


def csv_bytes(header: Iterable[str], columns: Sequence[Coded], order: np.ndarray) -> Iterator[bytes]:
    """The header, then the rows that `order` lists, in UTF-8 and some whole lines at a time."""
    yield (",".join(header) + "\n").encode()
    # Arrow's own allocator would hand each part's memory back to the system, and ask for it again.
    pool = pa.system_memory_pool()
    comma, newline = (pa.scalar(mark, pa.large_string()) for mark in ",\n")
    for start in range(0, len(order), _ROWS_AT_ONCE):
        rows = order[start : start + _ROWS_AT_ONCE]
        parts = [pc.take(cells, codes[rows], memory_pool=pool) for codes, cells in columns]
        lines = pc.binary_join_element_wise(*parts, comma, memory_pool=pool)
        whole = pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], lines), newline, memory_pool=pool)
        yield whole[0].as_buffer().to_pybytes() + b"\n"
