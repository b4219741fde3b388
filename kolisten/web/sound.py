"""Audio as the browser gets it."""

import io
from functools import lru_cache
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

_BEEP_RATE = 16_000


def _flac(samples: NDArray[np.float64], rate: int) -> bytes:
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, format="FLAC", subtype="PCM_16")
    return buffer.getvalue()


@lru_cache(maxsize=512)
def _anonymous(path: Path) -> bytes:
    """Encoded afresh: in a study made by hand, a file's tags or format could name its system."""
    return _flac(*soundfile.read(path))


def _response(content: bytes) -> Response:
    # No ETag or date: either would be the same for every trial of a clip.
    return Response(content, media_type="audio/flac", headers={"cache-control": "private, max-age=3600"})


async def clip_response(path: Path) -> Response:
    return _response(await run_in_threadpool(_anonymous, path))


def beeps_response(count: int) -> Response:
    """For the sound check, in which the listener counts them."""
    length = _BEEP_RATE // 4
    beep = 0.15 * np.hanning(length) * np.sin(2 * np.pi * 660 * np.arange(length) / _BEEP_RATE)
    return _response(_flac(np.tile(np.pad(beep, length // 2), count), _BEEP_RATE))
