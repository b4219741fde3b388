"""Audio as the browser gets it."""

import io
import os
from collections import OrderedDict
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import soundfile
from numpy.typing import NDArray
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.sound.clip_files import file_hash
from kolisten.evaluation.sound.decoding import ClipError, decode
from kolisten.evaluation.study.model import Clip, Study

MOST_CACHED_BYTES = 128 * 2**20
_BEEP_RATE = 16_000
# FLAC (RFC 9639): the marker and the stream's description, then blocks with a header of a type and a 24-bit length.
_FLAC_HEAD, _APPLICATION_BLOCK, _LONGEST_BLOCK = 42, b"\x02", 2**24 - 1
_LEAST_FILLER = 32


class ChangedClipError(Exception):
    """The clip's file is no longer the one whose hash its votes would record."""

    def __init__(self, clip: Clip) -> None:
        super().__init__(clip.path)
        self.clip = clip


class Encodings:
    """Clips encoded afresh, because in a study made by hand a file's tags or format could name its system."""

    def __init__(self) -> None:
        self._cached: OrderedDict[str, bytes] = OrderedDict()  # by the file's hash; the latest used comes last
        self._size = 0

    async def of(self, clip: Clip) -> bytes:
        if clip.sha256 not in self._cached:
            encoded = await run_in_threadpool(_encode, clip)
            self._size += len(encoded) - len(self._cached.get(clip.sha256, b""))
            self._cached[clip.sha256] = encoded
        self._cached.move_to_end(clip.sha256)
        content = self._cached[clip.sha256]
        while self._size > MOST_CACHED_BYTES:
            self._size -= len(self._cached.popitem(last=False)[1])
        return content


def try_a_clip(studies: Iterable[Study]) -> None:
    """Raises InputError where no listener would hear anything, as with an audio library that does not fit."""
    for clip in (study.clips[0] for study in studies):
        try:
            decoded = decode(clip.path)
            _flac(decoded.channels, decoded.rate)
        except Exception as error:  # a library's fault can be of any type
            raise InputError(
                f"{clip.path} cannot be made ready for listeners ({type(error).__name__}: {error}). If the file plays "
                "elsewhere, install kolisten's requirements afresh."
            ) from error


def _encode(clip: Clip) -> bytes:
    with suppress(FileNotFoundError, ClipError):
        decoded = decode(clip.path)
        # The hash is taken second, so that a file that changes meanwhile is caught too.
        if file_hash(clip.path) == clip.sha256:
            return _flac(decoded.channels, decoded.rate)
    raise ChangedClipError(clip)


def _flac(samples: NDArray[np.float64], rate: int) -> bytes:
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, format="FLAC", subtype="PCM_16")
    return buffer.getvalue()


def padded(flac: bytes, longest: int) -> bytes:
    """The same sound in a file whose size depends only on `longest`, the size of the trial's largest file.

    The filler is random, so that no two replies are equal and a proxy's compression does not bring the sizes back.
    """
    count = longest // (_LONGEST_BLOCK - _LEAST_FILLER) + 1
    share, rest = divmod(longest - len(flac), count)
    sizes = (_LEAST_FILLER + share + (number < rest) for number in range(count))
    blocks = b"".join(_APPLICATION_BLOCK + size.to_bytes(3) + os.urandom(size) for size in sizes)
    # libsndfile always writes a comment block after the head, so none of these is the last block.
    return flac[:_FLAC_HEAD] + blocks + flac[_FLAC_HEAD:]


def audio_response(content: bytes) -> Response:
    # No ETag or date: either would be the same for every trial of a clip.
    return Response(content, media_type="audio/flac", headers={"cache-control": "private, max-age=3600"})


def beeps(count: int) -> bytes:
    """For the sound check, in which the listener counts them."""
    length = _BEEP_RATE // 4
    beep = 0.15 * np.hanning(length) * np.sin(2 * np.pi * 660 * np.arange(length) / _BEEP_RATE)
    return _flac(np.tile(np.pad(beep, length // 2), count), _BEEP_RATE)
