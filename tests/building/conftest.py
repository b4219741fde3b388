from pathlib import Path

import numpy as np
import pytest

from tests.sound.audio import babble, write_audio


@pytest.fixture
def built(kolisten):
    """Runs `kolisten build` on two test sentences and an attention sentence, which folders a, b and ref all say."""
    Path("table.csv").write_text("id,text,kind\n1,약을 드세요,\n2,물을 드세요,\n3,안녕하세요,attention\n", "utf-8")

    def run(flags, rate=24000):
        for seed, name in enumerate(f"{folder}/{number}.wav" for folder in ("a", "b", "ref") for number in "123"):
            speech = babble(seed, rate)
            hiss = speech * np.random.default_rng(seed).normal(
                0, 0.1, len(speech)
            )  # as consonants do, it fills the band
            write_audio(Path(name), speech + hiss, rate)
        return kolisten("build", "table.csv", "--out", "study", *flags.split())

    return run
