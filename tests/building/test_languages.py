import shutil
from pathlib import Path

import pytest

from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.engines.mms import Mms
from kolisten.evaluation.scoring.languages import language_for

ENGLISH = "id,text\n1,It costs $42.\n2,Come at 3.\n"


def test_sentences_without_hangul_name_the_flag_until_a_language_is_declared(kolisten, built):
    Path("table.csv").write_text(ENGLISH)
    assert "--language" in built("--system a=a").err
    kolisten("configure", "study", "--question", "native")
    assert "warning" not in built("--language en-US").err
    settings = load_study("study").settings
    assert (settings.language, settings.questions[0].text.en) == ("en", "Is English your native language?")
    assert "a study has only one" in built("--system b=b --language ja").err


def test_the_native_question_follows_the_language_but_an_own_question_stays(kolisten, built):
    built("--system a=a")
    kolisten("configure", "study", "--language", "Japanese", "--question", "native", "--question", "ko=Korean?")
    assert [question.text.ko for question in load_study("study").settings.questions] == [
        "일본어가 모국어인가요?",
        "Korean?",
    ]
    kolisten("configure", "study", "--off", "language")
    assert load_study("study").settings.questions[0].text.ko == "한국어가 모국어인가요?"
    assert "not a language" in kolisten("configure", "study", "--language", "xx").err


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is not installed")
def test_an_engine_never_speaks_english_with_its_korean_voice(built):
    Path("table.csv").write_text(ENGLISH)
    done = built("--system e=espeak")
    assert (done.code, "--language" in done.err, Path("study").exists()) == (2, True, False)
    assert "speaks only Korean" in built("--system m=mbrola --language en").err
    assert built("--system e=espeak --language en").code == built("--system f=espeak:en-gb").code == 0
    models = [system.model for system in load_study("study").systems.values()]
    assert models == [language_for("en").espeak_voice, "en-gb"]


@pytest.mark.parametrize(("typed", "model"), [("", "facebook/mms-tts-eng"), ("my/vits", "my/vits")])
def test_mms_takes_the_language_s_model_unless_one_is_named(typed, model):
    voice = Mms(typed, 0)
    voice.use_language(language_for("en"))
    assert voice.model == model
