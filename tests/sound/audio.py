"""Speech-like audio for tests that cannot rely on an engine being installed."""

import numpy as np
import soundfile
from scipy import signal


def babble(seed=0, rate=16000, seconds=1.2, peak=0.3, before=0.1, after=0.1):
    """A buzz that swells and fades like three syllables, between silences."""
    time = np.arange(int(seconds * rate)) / rate
    buzz = sum(np.sin(2 * np.pi * (110 + 7 * seed) * n * time + n * n) / n for n in range(1, 12))
    sound = buzz * np.abs(np.sin(3 * np.pi * time / seconds))
    return np.pad(sound * peak / np.abs(sound).max(), (int(before * rate), int(after * rate)))


def write_audio(path, samples, rate=16000, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, **options)
    return path


def write_recordings(folder, names, rate=16000, first_seed=0, **shape):
    for seed, name in enumerate(names, first_seed):
        write_audio(folder / name, babble(seed, rate, **shape), rate)
    return folder


def power_between(sound, low, high):
    """In dB, between two frequencies."""
    hertz, power = signal.welch(sound.samples, sound.rate, nperseg=4096)
    return 10 * np.log10(power[(low <= hertz) & (hertz <= high)].sum())
