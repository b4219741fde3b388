from random import Random

import pytest
from rapidfuzz.distance import Levenshtein

from kolisten import score
from kolisten.evaluation.scoring.korean.sounds import pronounce, sounds

RULES = {
    "liaison": "음악=으막 옷이=오시 읽어=일거 값이=갑씨 앉아=안자 강아지=강아지",
    "final consonants": "부엌=부억 꽃=꼳 앞=압 닭=닥 여덟=여덜 삶=삼",
    "nasalisation": "입니다=임니다 국물=궁물 있는=인는 종류=종뉴 입력=임녁 놓는=논는",
    "laterals": "진료=질료 실내=실래 뚫는=뚤른",
    "tensing": "접수=접쑤 학교=학꾜 앉다=안따 맑게=말께 없다=업따",
    "palatalisation": "같이=가치 굳이=구지 닫혀=다처",
    "ㅎ": "좋다=조타 좋아=조아 많이=마니 입학=이팍 좋습니다=조씀니다 못해=모태 싫어=시러",
    "vowels": "희망=히망 의사=의사 가져=가저",
}


@pytest.mark.parametrize("rule", RULES)
def test_pronunciation(rule):
    expected = dict(pair.split("=") for pair in RULES[rule].split())
    assert {word: "".join(map(str, pronounce(word))) for word in expected} == expected


def test_rules_reach_across_spaces():
    syllables = pronounce("옷 안, OK")
    assert [(str(syllable), syllable.starts_word) for syllable in syllables] == [("오", True), ("단", True)]


@pytest.mark.parametrize(("reference", "heard"), [
    ("결제", "결재"),
    ("같이", "가치"),
    ("안 돼요", "안 되요"),
    ("계산", "게산"),
    ("반드시", "반듯이"),
    ("6만 원 결제", "융만 원 결재"),
])  # fmt: skip
def test_a_misspelling_that_sounds_the_same_is_no_sound_error(reference, heard):
    result = score(reference, heard)
    assert result.cer > 0
    assert result.sound_error_rate == 0


@pytest.mark.parametrize(("reference", "heard", "rate"), [
    ("내과", "외과", 2 / 4),  # ㄴㅔㄱㅘ against ㅞㄱㅘ
    ("삼십", "40", 1 / 6),  # ㅅㅏㅁㅅㅣㅂ loses its ㅁ
    ("달", "딸", 1 / 3),
    ("약", "", 2 / 2),
])  # fmt: skip
def test_sound_error_rate(reference, heard, rate):
    assert score(reference, heard).sound_error_rate == rate


def test_sound_errors_are_those_of_the_whole_texts():
    rng = Random(0)
    for _ in range(2000):
        said, heard = ("".join(rng.choices("의같이않고닭"[: rng.randint(2, 6)], k=rng.randint(1, 7))) for _ in "ab")
        assert score(said, heard).sound_errors == Levenshtein.distance(sounds(said), sounds(heard))
