"""Settings for a process that analyses many votes."""

import atexit
import gc
import os


def tune_for_analysis() -> None:
    """Call it before pandas is imported."""
    # Arrow's allocator would otherwise keep the memory that it has freed from NumPy and Python.
    os.environ.setdefault("MIMALLOC_PURGE_DELAY", "0")
    # Scored answers live to the end, so frequent searches for garbage among them find none.
    gc.set_threshold(100_000)
    # Nor need they be searched and freed one by one when the process ends.
    atexit.register(gc.freeze)
