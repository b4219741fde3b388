import shutil
from pathlib import Path

import numpy as np
import pytest

from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.sound.measuring import read_sound
from kolisten.evaluation.study.settings import Condition
from tests.sound.audio import power_between


def sounds():
    return {(clip.system, clip.sentence): read_sound(clip.path) for clip in load_study("study").clips}


def rebuilt(built, flags):
    shutil.rmtree("study", ignore_errors=True)
    assert built(flags).code == 0
    return sounds()


def noise_in(mixed, clean):
    speech = clean.samples * (mixed.samples @ clean.samples) / (clean.samples @ clean.samples)
    return speech, mixed.samples - speech


def test_noise_is_seeded_at_its_ratio_and_the_same_for_every_system(kolisten, built):
    clean = rebuilt(built, "--system a=a --system b=b")
    other_seed = rebuilt(built, "--system a=a --noise 5")
    together = rebuilt(built, "--system a=a --system b=b --noise 5 --seed 3")
    rebuilt(built, "--system a=a --noise 5 --seed 3")
    assert "in the study's condition" in built("--system b=b").err
    noisy = sounds()

    assert load_study("study").settings.condition == Condition(noise_db=5, seed=3)
    assert all(np.array_equal(noisy[key].samples, together[key].samples) for key in together)
    (speech, noise), (_, noise_of_b) = (noise_in(noisy[name, "1"], clean[name, "1"]) for name in "ab")
    while_speaking = clean["a", "1"].speech()
    assert 10 * np.log10(speech[while_speaking].var() / noise[while_speaking].var()) == pytest.approx(5, abs=0.4)
    assert np.corrcoef(noise[:20000], noise_of_b[:20000])[0, 1] > 0.95
    assert np.corrcoef(noise, noise_in(other_seed["a", "1"], clean["a", "1"])[1])[0, 1] < 0.2
    assert noisy["a", "1"].loudness() == pytest.approx(-23, abs=0.1)
    assert np.array_equal(noisy["a", "3"].samples, clean["a", "3"].samples)  # the attention check
    assert [line for line in kolisten("check", "study").out.splitlines()[:-1] if "attention" not in line] == []


def test_a_telephone_limits_the_noise_too(built):
    call = rebuilt(built, "--system a=a --telephone --noise -3")["a", "1"]
    assert power_between(call, 4000, 12000) < power_between(call, 300, 3400) - 50


@pytest.mark.parametrize(
    ("first", "second"), [("", "--noise 0"), ("--noise 0", "--noise 5"), ("--noise 0", "--telephone")]
)
def test_a_study_has_one_condition(built, first, second):
    built(f"--system a=a {first}")
    done = built(f"--system b=b {second}")
    assert (done.code, "into a new folder" in done.err, list(load_study("study").systems)) == (2, True, ["a"])


def test_the_declared_condition_cannot_drift_from_the_clips(kolisten, built):
    built("--system a=a --noise 0")
    assert 'made as "noise at 0 dB' in kolisten("configure", "study", "--off", "condition").err
    Path("table.csv").write_text("id,text,kind\n3,안녕하세요,test\n", "utf-8")
    assert 'made as "clean"' in built("").err


@pytest.mark.parametrize("ratio", ["nan", "inf", "-100"])
def test_a_ratio_that_means_nothing_is_refused(built, ratio):
    done = built(f"--system a=a --noise {ratio}")
    assert (done.code, "noise_db" in done.err) == (2, True)
