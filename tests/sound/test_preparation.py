import numpy as np
import pyloudnorm
import pytest

from kolisten.evaluation.sound.measuring import Sound, read_sound
from kolisten.evaluation.sound.preparation import prepare
from tests.sound.audio import babble, write_audio


def with_click(samples, at=(11200,)):
    samples[list(at)] = 1
    return samples


def with_hiss(samples):
    return samples + np.random.default_rng(0).normal(0, 0.002, len(samples))


@pytest.mark.parametrize(
    ("name", "samples", "rate", "options"),
    [
        ("faint.wav", babble(peak=0.01, before=0, after=2), 16000, {"subtype": "PCM_24"}),
        ("over.wav", babble(rate=48000, peak=3, before=1.5), 48000, {"subtype": "FLOAT"}),
        ("phone.wav", babble(rate=8000), 8000, {"subtype": "ULAW"}),
        ("offset.flac", babble() + 0.2, 16000, {}),
        ("click.wav", with_click(babble(peak=0.03)), 16000, {}),
        ("button.wav", with_click(babble(before=1, after=1), at=(800, -800)), 16000, {}),
        ("room.wav", with_hiss(babble(before=1, after=1)), 16000, {}),
        ("opposed.wav", np.outer(babble(), [1, -1]), 16000, {}),
        ("one-sided.ogg", np.outer(babble(rate=44100), [0, 1]), 44100, {}),
        ("six.wav", np.outer(babble(), [0, 0, 1, 0, 0, 0]), 16000, {}),
        ("lossy.mp3", babble(rate=44100), 44100, {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_any_audio_comes_out_alike(tmp_path, name, samples, rate, options):
    clip = prepare(read_sound(write_audio(tmp_path / name, samples, rate, **options)), 48000)
    assert pyloudnorm.Meter(48000).integrated_loudness(clip.samples) == pytest.approx(-23, abs=0.1)
    assert np.abs(clip.samples).max() < 0.9
    loud = np.flatnonzero(np.abs(clip.samples) > 0.02) / 48000
    assert loud[0] == pytest.approx(0.25, abs=0.04)
    assert len(clip.samples) / 48000 - loud[-1] == pytest.approx(0.25, abs=0.04)
    assert loud[-1] - loud[0] == pytest.approx(1.2, abs=0.05)


def test_a_clip_shorter_than_the_loudness_meter_s_block():
    assert prepare(Sound(babble(seconds=0.05, before=0, after=0), 16000), 16000).loudness() == pytest.approx(
        -23, abs=0.1
    )


@pytest.mark.parametrize(
    ("samples", "faults"),
    [
        (babble(), []),
        (babble(peak=1), []),  # normalised, not clipped
        (babble(peak=0.05) + 0.02, []),  # a microphone's offset is not sound
        (np.clip(babble(peak=3), -1, 1), ["clipped"]),
        (np.clip(babble(peak=3), -1, 1) / 4, ["clipped"]),
        (babble()[:11000], ["cut off"]),
        (np.pad(babble()[:10000], (0, 8000)), ["cut off"]),
    ],
)
def test_faults(samples, faults):
    assert Sound(samples, 16000).faults() == faults
