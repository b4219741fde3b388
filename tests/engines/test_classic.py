import random
import shutil
from pathlib import Path

import pytest

from kolisten.evaluation.engines.espeak import Espeak
from kolisten.evaluation.engines.mbrola import DEBIAN_DATABASE, Mbrola
from kolisten.evaluation.engines.mbrola_phones import phones
from kolisten.evaluation.engines.voice import EngineError
from kolisten.evaluation.sound.measuring import read_sound

needs_espeak = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is not installed")
needs_mbrola = pytest.mark.skipif(not Path(DEBIAN_DATABASE).exists(), reason="mbrola-hn1 is not installed")


@pytest.mark.parametrize(
    ("text", "sounds"),
    [
        ("국물", "k u N m u l_}"),  # nasalisation
        ("입원", "i b wV n_}"),  # liaison, and voicing between vowels
        ("신라", "s i l_} l a"),
        ("학교", "h a k_} k_> jo"),
        ("네, 가요", "n e _ k a jo"),
    ],
)
def test_phones(text, sounds):
    assert [line.split()[0] for line in phones(text).splitlines()] == ["_", *sounds.split(), "_"]


@pytest.mark.parametrize(
    "voice", [pytest.param(Espeak(), marks=needs_espeak), pytest.param(Mbrola(), marks=needs_mbrola)], ids=type
)
def test_a_longer_sentence_takes_longer(tmp_path, voice):
    assert voice.version()
    lengths = []
    for text in ("-약", "약은 식사 뒤에 드세요."):
        voice.speak(text, tmp_path / "a.wav")
        lengths.append(len(read_sound(tmp_path / "a.wav").samples))
    assert lengths[1] > 1.5 * lengths[0]


@needs_mbrola
def test_mbrola_has_a_diphone_for_any_run_of_syllables(tmp_path):
    rng = random.Random(0)
    text = "".join(chr(rng.randint(ord("가"), ord("힣"))) + rng.choice(["", "", "", " ", ", "]) for _ in range(3000))
    Mbrola().speak(text, tmp_path / "a.wav")  # a missing diphone is fatal to the program
    assert (tmp_path / "a.wav").stat().st_size > 3000 * 3200


def test_mbrola_refuses_letters_that_it_would_skip():
    with pytest.raises(EngineError, match="Write 藥 as it is spoken"):
        Mbrola().given("藥을 드세요", "藥을 드세요")
