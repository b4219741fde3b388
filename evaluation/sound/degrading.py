"""Makes speech worse in known ways: noise, a telephone's band, and the anchors of MUSHRA."""

import numpy as np
from scipy import signal

from kolisten.evaluation.sound.decoding import Samples
from kolisten.evaluation.sound.measuring import Sound

TELEPHONE_BAND = (300, 3400)  # Hz
_STOP_BAND = 60  # dB of attenuation, which also keeps the pass band within 0.01 dB
_FADE = 0.02  # seconds at each end of the noise
_RUINED_RATIO = -5  # dB
_RUINED_BAND = 1500  # Hz
_MU, _STEPS = 255, 127  # a telephone's eight-bit µ-law coding


def low_passed(sound: Sound, edge: float) -> Sound:
    """Flat up to `edge` Hz and 60 dB down at 8/7 of it, which is 4 kHz for MUSHRA's 3.5 kHz anchor."""
    width = edge / 7
    return sound if edge + width > sound.rate / 2 else _filtered(sound, edge + width / 2, width, "lowpass")


def _filtered(sound: Sound, cutoff: float, width: float, kind: str) -> Sound:
    """The filter is symmetric and centred, so the result stays in step with the original."""
    length, beta = signal.kaiserord(_STOP_BAND, width / (sound.rate / 2))
    taps = signal.firwin(length | 1, cutoff, window=("kaiser", beta), pass_zero=kind, fs=sound.rate)
    return Sound(signal.fftconvolve(sound.samples, taps, mode="same"), sound.rate)


def _in_telephone_band(sound: Sound) -> Sound:
    low, high = TELEPHONE_BAND
    return _filtered(low_passed(sound, high), low - 75, 150, "highpass")


def over_telephone(sound: Sound) -> Sound:
    """The band of a narrowband call, with the steps of its eight-bit coding."""
    banded = _in_telephone_band(sound).samples
    peak = np.abs(banded).max()
    steps = np.round(np.sign(banded) * np.log1p(_MU * np.abs(banded) / peak) / np.log1p(_MU) * _STEPS)
    decoded = np.sign(steps) * np.expm1(np.abs(steps) / _STEPS * np.log1p(_MU)) / _MU * peak
    return _in_telephone_band(Sound(decoded, sound.rate))


def in_noise(sound: Sound, ratio_db: float, chance: np.random.Generator, *, telephone: bool = False) -> Sound:
    """The ratio is that of the mean power of speech and of noise, from the first sound to the last."""
    speech = sound.speech()
    noise = _speech_shaped(len(sound.samples), sound.rate, chance)
    if telephone:
        noise = _in_telephone_band(Sound(noise, sound.rate)).samples
    seconds_from_end = np.minimum(np.arange(len(noise)), np.arange(len(noise))[::-1]) / sound.rate
    noise *= np.minimum(1, seconds_from_end / _FADE)
    gain = np.sqrt(np.mean(sound.samples[speech] ** 2) / np.mean(noise[speech] ** 2) / 10 ** (ratio_db / 10))
    return Sound(sound.samples + gain * noise, sound.rate)


def _speech_shaped(length: int, rate: int, chance: np.random.Generator) -> Samples:
    """Like the long-term spectrum of speech: flat from 100 to 500 Hz, and falling by 9 dB an octave above that.

    The shape is fixed and not measured from the clips, so that a system added later meets the same noise.
    """
    hertz = np.fft.rfftfreq(length, 1 / rate)
    shape = np.minimum(hertz / 100, 1) ** 2 * np.maximum(hertz / 500, 1) ** -1.5
    return np.fft.irfft(np.fft.rfft(chance.standard_normal(length)) * shape, length)


def ruined(sound: Sound) -> Sound:
    """Muffled and buried in noise, so that everyone who listens prefers the original."""
    return in_noise(low_passed(sound, _RUINED_BAND), _RUINED_RATIO, np.random.default_rng(0))
