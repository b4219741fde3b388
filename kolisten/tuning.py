"""Settings for a process that analyses many votes."""

import atexit
import gc
import os


def tune_for_analysis(*, once: bool = False) -> None:
    """Call it before pandas is imported. A process that analyses only `once` has little garbage to collect."""
    # Arrow's allocator would otherwise take memory in huge pages, and hold on to those that are nearly empty.
    os.environ.setdefault("MIMALLOC_ALLOW_THP", "0")
    # Scored answers live to the end, so frequent searches for garbage among them find none.
    gc.set_threshold(2_000_000 if once else 100_000)
    # Nor need they be searched and freed one by one when the process ends.
    atexit.register(gc.freeze)
