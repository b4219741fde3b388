import numpy as np
import pytest

from kolisten.evaluation.sound.degrading import in_noise, low_passed, over_telephone
from kolisten.evaluation.sound.measuring import Sound
from tests.sound.audio import babble, power_between

RATE = 48000
HISS = Sound(np.random.default_rng(0).normal(0, 0.1, 2 * RATE), RATE)


def gain(degraded, low, high):
    return power_between(degraded, low, high) - power_between(HISS, low, high)


@pytest.mark.parametrize("edge", [3500, 7000])
def test_an_anchor_is_flat_up_to_its_edge_and_gone_above_it(edge):
    anchor = low_passed(HISS, edge)
    assert gain(anchor, edge - 300, edge) == pytest.approx(0, abs=0.1)
    assert gain(anchor, edge * 8 / 7, RATE / 2) < -50
    assert np.correlate(anchor.samples[100:-100], HISS.samples).argmax() == 100  # no delay


def test_a_telephone_keeps_300_to_3400_hertz():
    call = over_telephone(HISS)
    assert gain(call, 300, 3400) == pytest.approx(0, abs=0.1)
    assert gain(call, 0, 150) < -30
    assert gain(call, 4000, RATE / 2) < -50


@pytest.mark.parametrize("telephone", [False, True])
@pytest.mark.parametrize("ratio", [-10, 0, 7.5])
def test_noise_has_the_ratio_that_was_asked_for_while_the_speech_lasts(ratio, telephone):
    clean = babble(rate=RATE, before=1, after=1)
    noise = in_noise(Sound(clean, RATE), ratio, np.random.default_rng(1), telephone=telephone).samples - clean
    speech = slice(RATE, -RATE)
    assert 10 * np.log10(np.mean(clean[speech] ** 2) / np.mean(noise[speech] ** 2)) == pytest.approx(ratio, abs=0.2)


def test_noise_falls_with_frequency_as_speech_does():
    noise = Sound(in_noise(HISS, 0, np.random.default_rng(1)).samples - HISS.samples, RATE)
    assert gain(noise, 2000, 4000) - gain(noise, 1000, 2000) == pytest.approx(-9, abs=1)
