"""Finding a language, comparing texts as written, and noticing an undeclared language."""

import math

import pytest

from kolisten import score
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.entities import EntityCounts, EntityScorer
from kolisten.evaluation.scoring.folding import folded_length
from kolisten.evaluation.scoring.languages import (
    language_code_in,
    language_doubt,
    language_for,
    scorer_for,
)
from kolisten.evaluation.scoring.marks import Entity


@pytest.mark.parametrize(("spellings", "code"), [
    (["ko", "KO", " ko-KR ", "ko_KR.UTF-8", "kor", "Korean", "한국어", "ｋｏ"], "ko"),
    (["EN", "en-GB", "eng", "english", "영어"], "en"),
    (["ja-JP", "jpn", "Japanese", "日本語"], "ja"),
    (["zh-Hant-TW", "zh_CN"], "zh"),
    (["ger", "deu", "Deutsch"], "de"),
    (["kau", "Kanuri"], "kau"),  # its two-letter code, kr, is too easily typed for Korean
])  # fmt: skip
def test_a_language_is_found_however_it_is_named(spellings, code):
    assert {language_for(typed).code for typed in [*spellings, code]} == {code}


@pytest.mark.parametrize(("typed", "cause"), [
    ("kr", "For Korean, give the language as ko"),
    ("JP", "For Japanese, give the language as ja"),
    *((typed, "is not a language") for typed in ("", "xx", "und", "englsh", "en,ko", "42", "x" * 5000, "\ud800")),
], ids=lambda value: ascii(value)[:20])  # fmt: skip
def test_anything_else_is_refused(typed, cause):
    with pytest.raises(InputError, match=cause):
        language_for(typed)


def test_a_language_without_a_module_has_its_names_and_codes():
    chinese = language_for("zh")
    assert chinese.title == ("중국어 음성 듣기 평가", "Chinese speech listening test")
    assert chinese.native_question == ("중국어가 모국어인가요?", "Is Chinese your native language?")
    assert (chinese.whisper_code, chinese.espeak_voice, chinese.three_letter_code) == ("zh", "cmn", "zho")
    assert "as written" in chinese.comparison.en


@pytest.mark.parametrize("code", ["ko", "en", "ja", "yue"])
def test_a_signature_tells_its_language(code):
    assert language_code_in(scorer_for(language=code).signature) == code


def test_an_earlier_signature_or_none_is_korean():
    assert language_code_in("ko-spoken:1|tables:0a1b2c3d") == language_code_in("") == "ko"


@pytest.mark.parametrize(("language", "reference", "heard", "cer"), [
    ("fr", "« Ça va, Émile ? »", "ça va e\u0301mile", 0),
    ("fr", "Il a été là", "il a ete la", 3 / 8),  # accents count
    ("es", "¿Qué hora es?", "qué hora es", 0),
    ("de", "Es sind 3 Äpfel", "es sind drei äpfel", 4 / 12),  # numbers are not read
    ("de", "3,5 Liter", "35 Liter", 1 / 8),  # a decimal point is not punctuation
    ("de", "3,5 Liter für 1.000 €", "3.5 liter für 1000€", 0),
    ("de", "5 €", "5", 1 / 2),
    ("hi", "काम करो।", "कम करो", 1 / 6),  # a vowel sign is a character
    ("ja", "「ガス」は３０％です。", "ｶﾞｽは30%です", 0),
    ("ru", "MRI 3 раза", "엠알아이 3 раза", 4 / 8),  # Korean readings are not used
])  # fmt: skip
def test_other_languages_are_compared_as_written(language, reference, heard, cer):
    assert score(reference, heard, language=language).cer == pytest.approx(cer)


@pytest.mark.parametrize("language", ["ja", "zh", "yue", "th", "km", "lo", "my", "bo"])
def test_a_script_without_spaces_has_no_wer(language):
    result = score("一二三", "一二", language=language)
    assert math.isnan(result.wer)
    assert math.isnan(result.sound_error_rate)
    assert result.word_length == result.sound_length == 0


def test_a_script_with_spaces_has_wer():
    assert score("Xin chào các bạn", "xin chào cac bạn", language="vi").wer == 1 / 4


def test_an_entity_is_found_in_a_script_without_spaces():
    entities = EntityScorer([Entity(text="東京"), Entity(text="京都")], scorer_for(language="ja"))
    assert entities.tally("明日東京に行く", "明後日東京に行く") == {"entity": EntityCounts(length=2, found=1)}


@pytest.mark.parametrize(("sentences", "declared", "message"), [
    (["Hello there", "Good morning", "안녕"], None, "2 of the 3 sentences have no Hangul"),
    (["今日は"], None, "`language='en'`"),
    (["안녕하세요"], "en", "For Korean, use `language='ko'`"),
    (["Hello there", "안녕", "고마워요"], None, ""),
    (["3kg", "MRI", "010-2345-6789"], None, ""),  # these are read in Korean
    (["\u1100\u1161\u1102\u1161"], None, ""),  # decomposed Hangul
    (["Hello there"], "ko", ""),
    (["Hello there"], "en", ""),
    ([], None, ""),
])  # fmt: skip
def test_sentences_that_do_not_fit_their_language_get_a_message(sentences, declared, message):
    doubt = language_doubt(sentences, declared)
    assert message in doubt if message else not doubt


@pytest.mark.parametrize(("text", "length"), [("삼십 분", 4), ("㎯" * 2, 12), ("\u200b" * 9, 9)])
def test_a_length_counts_the_longer_of_the_typed_and_the_folded_text(text, length):
    assert folded_length(text) == length
