"""Makes clips alike in everything but the voice."""

import io
from pathlib import Path

import numpy as np
import soundfile
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from kolisten.evaluation.files.streams import replacing
from kolisten.evaluation.sound.decoding import Samples, resampled
from kolisten.evaluation.sound.measuring import Sound

LOUDNESS = -23.0  # LUFS, the level of EBU R 128: low enough that speech is seldom limited
CEILING = 10 ** (-1 / 20)  # -1 dBFS
SILENCE = 0.25  # seconds before and after the speech
_MARGIN = 0.1  # seconds of that silence taken from the source, where a soft consonant may hide
_LIMITER_REACH = 0.005  # seconds


def prepare(sound: Sound, rate: int) -> Sound:
    trimmed = _with_even_ends(sound.centred())
    return at_one_loudness(Sound(resampled(trimmed.samples, trimmed.rate, rate), rate))


def write_clip(sound: Sound, path: Path) -> None:
    encoded = io.BytesIO()  # libsndfile would print a failed write, and go on
    soundfile.write(encoded, sound.samples, sound.rate, format="FLAC", subtype="PCM_16")
    with replacing(path) as draft:
        draft.write_bytes(encoded.getvalue())


def _with_even_ends(sound: Sound) -> Sound:
    speech = sound.speech()
    margin, silence = round(_MARGIN * sound.rate), round(SILENCE * sound.rate)

    def faded(outwards: Samples) -> Samples:
        kept = outwards[:margin]
        return np.pad(kept * np.cos(np.linspace(0, np.pi / 2, len(kept))), (0, silence - len(kept)))

    before, after = sound.samples[: speech.start], sound.samples[speech.stop :]
    return Sound(np.concatenate([faded(before[::-1])[::-1], sound.samples[speech], faded(after)]), sound.rate)


def at_one_loudness(sound: Sound) -> Sound:
    # Starting from full scale keeps a faint recording above the meter's gate.
    sound = Sound(sound.samples * (CEILING / np.abs(sound.samples).max()), sound.rate)
    for _ in range(10):  # limiting a peak costs loudness, which the next round makes up
        shortfall = LOUDNESS - sound.loudness()
        if abs(shortfall) < 0.02 or not np.isfinite(shortfall):
            break
        sound = _limited(Sound(sound.samples * 10 ** (shortfall / 20), sound.rate))
    return sound


def _limited(sound: Sound) -> Sound:
    """Turns the level down smoothly around each peak that would pass the ceiling."""
    allowed = CEILING / np.maximum(np.abs(sound.samples), CEILING)
    if allowed.min() == 1:
        return sound
    window = 2 * round(_LIMITER_REACH * sound.rate) + 1
    return Sound(sound.samples * uniform_filter1d(minimum_filter1d(allowed, window), window), sound.rate)
