import pytest

from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.scoring.vocabulary import Vocabulary, heard_words, split_words


@pytest.mark.parametrize(("language", "words"), [
    ("ko", ["30분 ", "기다리세요."]),
    ("en", ["“ Wait - ", "it's ", "5 ", "% ", "off!"]),
    ("ja", ["今日は", "天気が", "いいので、", "東京タワーに", "行きましょう。"]),
    ("zh", ["我们", "去", "北京", "大学"]),
    ("th", ["อากาศ", "ดี", "มาก"]),
    ("lo", ["ດີ", "25"]),
])  # fmt: skip
def test_a_sentence_is_cut_into_what_can_be_marked(language, words):
    sentence = "".join(words)
    found = split_words(sentence, language)
    assert [word.text for word in found] == [sentence[word.start : word.end] for word in found]
    assert [word.text for word in found] == [word.strip() for word in words]


@pytest.mark.parametrize(("forms", "headword"), [
    ("보험은 보험이 보험을 보험도 보험에서는 보험입니다. 보험", "보험"),
    ("고양이 고양이가 고양이를", "고양이"),
    ("접수가", "접수"),
    ("약을 약은 약이 약도", "약"),
    ("병원에 병원에는 병원에서 병원에서도 병원으로 병원으로는", "병원"),
    ("내과 내과는 내과에서 내과로", "내과"),
    ("정신과 정신과는", "정신과"),
    ("의사가 의사와 의사의", "의사"),
    ("MRI를 MRI는 mri", "mri"),
    *((word, word) for word in ("사과", "결과", "마을", "휴가", "전문가", "온도", "고속도로", "아이", "안과")),
])  # fmt: skip
def test_a_korean_word_is_pooled_without_its_particles(forms, headword):
    vocabulary = Vocabulary([forms, "안 돼요"])
    assert {vocabulary.headword(form) for form in forms.split()} == {headword}


def test_other_languages_lose_only_case_and_punctuation():
    assert [Vocabulary([], "en").headword(word) for word in ("“Don’t,", "5%")] == ["don't", "5%"]


@pytest.mark.parametrize(("language", "reference", "heard", "wrong"), [
    ("ko", "보험은 삼십 분 걸려요.", "보함은 30분걸려요", {"보험은": "보함은"}),
    ("ko", "보험은 삼십 분 걸려요.", "보험은 40분 걸려요", {"삼십": "40"}),
    ("ko", "내과는 왼쪽 끝입니다", "신경내과는 끝입니다", {"내과는": "신경내과는", "왼쪽": ""}),
    ("ko", "내과는 왼쪽입니다", "내과는 저기 왼쪽입니다", {}),
    ("en", "Take the red pill.", "take the bread pill", {"red": "bread"}),
    ("ja", "今日は天気がいい", "今日は電気がいい", {"天気が": "電気が"}),
])  # fmt: skip
def test_what_was_heard_in_a_words_place(language, reference, heard, wrong):
    words = heard_words(scorer_for(language=language).score(reference, heard))
    assert {word.word: word.heard for word in words if word.wrong} == wrong
