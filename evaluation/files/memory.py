"""Gives memory back between the steps of a large job."""

import pyarrow as pa


def release_memory() -> None:
    """Arrow and NumPy keep what they have freed, where Python's own objects cannot use it."""
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()
