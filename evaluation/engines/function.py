"""A Python function that takes a text and gives samples and their rate, so that a model in memory needs no files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from kolisten.evaluation.engines.voice import EngineError, Voice, write_wav

Speak = Callable[[str], tuple[Any, Any]]


class Function(Voice):
    engine = "function"
    resumes = False  # in a notebook, a function of the same name may be another model by the next call

    def __init__(self, speak: Speak) -> None:
        self._speak = speak
        self.model = getattr(speak, "__name__", type(speak).__name__)

    def version(self) -> str:
        return ""

    def speak(self, given: str, out: Path) -> None:
        spoken = self._speak(given)
        try:
            # Libraries disagree on the order, and on whether channels are rows or columns.
            rate, samples = sorted(map(_array, spoken), key=np.size)
            samples = samples.T if len(samples) < samples.shape[-1] else samples
            is_sound = samples.ndim <= 2 and samples.dtype.kind in "fiu" and int(rate) == rate >= 1000
        except (TypeError, ValueError):
            is_sound = False
        if not is_sound:
            raise EngineError("the function must return the samples and their rate, as in (samples, 22050).")
        if samples.dtype.kind != "f":
            # Whole numbers have no one full scale, and every clip is brought to one loudness anyway.
            samples = samples / (2 * np.abs(samples.astype(float)).max() or 1)
        write_wav(out, samples.astype(np.float32), int(rate))


def _array(value: Any) -> Any:
    return np.squeeze(value.detach().cpu().float().numpy() if hasattr(value, "detach") else np.asarray(value))
