import shutil
from pathlib import Path

import pytest

from kolisten.evaluation.building.loading import load_study
from tests.sound.audio import write_recordings
from tests.study.studies import write_test_study


def checks():
    return {clip.expected: clip.text for clip in load_study("study").clips if clip.kind == "attention"}


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is not installed")
@pytest.mark.parametrize(
    ("test", "language", "scores", "first"),
    [
        ("mos", "ko", [2, 4], "확인문항입니다.골라야할점수는이점입니다."),
        ("smos", "ja", [2, 4], "choosethescore2."),
        ("cmos", "en", [-2, 2], "chooseminus2:Worse."),
        ("ab", "en", [-1, 1], "Thefirst."),
        ("mushra", "en", [20, 80], "everysliderto20."),
    ],
)
def test_an_engine_speaks_checks_that_suit_the_test(kolisten, test, language, scores, first):
    write_test_study(Path("study"), "dictation")
    done = kolisten("configure", "study", "--test", test, "--language", language, "--spoken-checks", 2)
    assert done.code == 0, done.err
    assert (list(checks()), checks()[scores[0]].replace(" ", "").endswith(first)) == (scores, True)
    assert load_study("study").settings.attention
    assert not Path("study/.unfinished").exists()


def test_recorded_checks_follow_the_scale(kolisten):
    write_test_study(Path("study"), "mos")
    write_recordings(Path("mine"), ["2.wav"])
    flags = ["configure", "study", "--spoken-checks", 2, "--check-voice", "mine"]
    assert "mine has no 4.wav. Record this" in kolisten(*flags).err
    write_recordings(Path("mine"), ["4.wav"], first_seed=1)
    assert (kolisten(*flags).code, kolisten(*flags).code, list(checks())) == (0, 0, [2, 4])

    assert "Give --spoken-checks again" in kolisten("configure", "study", "--scale", "1-3").err
    assert list(checks()) == [2]
    assert kolisten("configure", "study", "--test", "cmos").code == 2
    assert "at most 3" in kolisten("configure", "study", "--spoken-checks", 4).err
    assert kolisten("configure", "study", "--spoken-checks", 0, "--off", "attention").code == 0
    assert list(load_study("study").systems) == ["alpha", "bravo"]
