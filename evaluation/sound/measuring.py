"""Decoded audio, and what can be measured of it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyloudnorm
from numpy.typing import NDArray

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.sound.decoding import ClipError, Decoded, Samples, decode

FRAME = 0.01  # seconds
SILENT_BELOW = -60  # dBFS, in the loudest frame
_CLICK, _APART = 6, 40  # frames: shorter than any syllable, and further off than a consonant from its vowel
_LOUDNESS_BLOCK = 0.4  # seconds; ITU-R BS.1770 measures nothing shorter


@dataclass(frozen=True, slots=True)
class Sound:
    samples: Samples  # mono, full scale at 1
    rate: int

    def levels(self) -> Samples:
        """The dBFS of each frame."""
        size = self.frame_size
        frames = np.pad(self.samples, (0, -len(self.samples) % size)).reshape(-1, size)
        return np.asarray(10 * np.log10(np.mean(frames**2, axis=1) + 1e-12))

    @property
    def frame_size(self) -> int:
        return max(1, round(FRAME * self.rate))

    def centred(self) -> "Sound":
        """Without a microphone's constant offset. The median leaves digital silence at zero."""
        return Sound(self.samples - np.median(self.samples), self.rate)

    def is_silent(self) -> bool:
        return bool(self.centred().levels().max() < SILENT_BELOW)

    def loudness(self) -> float:
        """Integrated loudness in LUFS."""
        short_by = max(0, int(_LOUDNESS_BLOCK * self.rate) + 1 - len(self.samples))
        return float(pyloudnorm.Meter(self.rate).integrated_loudness(np.pad(self.samples, (0, short_by))))

    def speech(self) -> slice:
        """The samples from the first sound to the last."""
        levels = self.levels()
        loudest = levels.max()
        # A recording's silence is its room's noise. A clip with no pause has no such floor, hence the ceiling.
        above_noise = min(np.percentile(levels, 5) + 8, loudest - 25)
        frames = _without_clicks(np.flatnonzero(levels >= max(loudest - 35, above_noise)))
        return slice(frames[0] * self.frame_size, min((frames[-1] + 1) * self.frame_size, len(self.samples)))

    def is_clipped(self) -> bool:
        """Whether its peaks are flat, at full scale or at whatever level it was turned down to afterwards."""
        height = np.abs(self.samples)
        level_with_next = (np.abs(np.diff(self.samples)) < 1e-6) & (height[1:] >= 0.98 * height.max())
        three_in_a_row = level_with_next[1:] & level_with_next[:-1]
        return bool(three_in_a_row.sum() >= 10 or np.mean(height >= 0.999) > 0.001)

    def is_cut_off(self) -> bool:
        """Whether it stops in mid-sound: at the file's end, or without any decay before digital silence."""
        backwards = np.trim_zeros(self.centred().samples[::-1], "f")
        last, *earlier = Sound(backwards, self.rate).levels()
        at_the_end = len(self.samples) - len(backwards) < self.frame_size
        return bool(earlier and last > max(earlier) - 20 and (at_the_end or last > max(earlier[:4]) - 1))

    def faults(self) -> list[str]:
        return [name for name, found in (("clipped", self.is_clipped()), ("cut off", self.is_cut_off())) if found]


def _without_clicks(frames: NDArray[np.intp]) -> NDArray[np.intp]:
    """The loud frames, less short bursts that stand apart at either end, such as the click of a record button."""
    bursts = np.split(frames, np.flatnonzero(np.diff(frames) > _APART) + 1)
    spoken = [burst for burst in bursts if len(burst) > _CLICK]
    return np.concatenate(spoken) if spoken else frames


def read_sound(path: Path) -> Sound:
    """Raises ClipError for a file that is undecodable or silent."""
    return sound_of(decode(path))


def require_sound(path: Path) -> Sound:
    """Like `read_sound`, for a file whose faults are the user's input."""
    try:
        return read_sound(path)
    except ClipError as error:
        raise InputError(f"{path} {error}") from None


def sound_of(decoded: Decoded) -> Sound:
    sound = Sound(_mono(decoded.channels), decoded.rate)
    if sound.is_silent():
        raise ClipError("is silent. Replace it.")
    return sound


def _mono(channels: Samples) -> Samples:
    mix = channels.mean(axis=1)
    strongest = channels[:, channels.std(axis=0).argmax()]
    # Channels of opposite polarity would cancel out.
    return np.asarray(mix if mix.std() >= 0.4 * strongest.std() else strongest)
