import pytest

import kolisten
from kolisten.evaluation.scoring.korean.keyboard import korean_of_keys
from kolisten.evaluation.scoring.languages import scorer_for


@pytest.mark.parametrize(("keys", "korean"), [
    ("dkssud", "안녕"),
    ("dlcjstlqrn sus dlwjs rlfhrdms ckdrhdptj Rjso dhkdi gody.", "이천십구 년 이전 기록은 창고에서 꺼내 와야 해요."),
    ("rkqtdl djqtrh ekfrdms dlfrdjTek", "값이 없고 닭은 읽었다"),
    ("Dkssudgktpdy", "안녕하세요"),  # a phone's capital
    ("DKSSUDGKTPDY", "안녕하세요"),  # Caps Lock
    ("30분 rlekfltpdy", "30분 기다리세요"),  # switched midway
    ("MRI rjatkfmf qkedmtpdy", "MRI 검사를 받으세요"),
    ("500mg tprodml dirdmf emtpdy", "500mg 세개의 약을 드세요"),
    ("dkssudgktpdyy qksrkqtmqslek", "안녕하세요ㅛ 반갑습니다"),  # a slip stays a slip
    *((text, None) for text in ("안녕", "KTX", "iPhone", "OK", "Tylenol 한 알", "go to the door", "wifi 번호")),
])  # fmt: skip
def test_keystrokes_spell_korean(keys, korean):
    assert korean_of_keys(keys) == korean


def test_only_a_persons_answer_is_retyped_and_only_towards_its_sentence():
    assert scorer_for().as_meant("dkssud", "안녕") == "안녕"
    assert scorer_for().as_meant("rock", "rock") == "rock"  # its keys also spell 개차
    assert scorer_for(language="en").as_meant("dkssud", "hello") == "dkssud"
    assert kolisten.score("안녕", "dkssud").cer > 1


@pytest.mark.parametrize(("keys", "sentence"), [
    ("sp", "네"),
    ("약은 세 번 emtpdy", "약은 세 번 드세요"),
    ("CTfmf Wlrdjdy", "CT를 찍어요"),
    ("Rkatkgkqslek", "감사합니다"),  # a phone's capital would make it 깜
])  # fmt: skip
def test_the_sentence_settles_what_looks_alone_do_not(keys, sentence):
    assert scorer_for().as_meant(keys, sentence) == sentence
