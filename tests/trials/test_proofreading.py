from dataclasses import replace

import pytest

from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.trials import trial_kind_for
from kolisten.evaluation.trials.response import Answer
from kolisten.evaluation.votes.importers.reading import read_votes
from kolisten.evaluation.votes.selection import select
from kolisten.storage.export import write_votes
from tests.helpers import SENTENCES, write_study
from tests.trials.answers import respond


def proofreading(folder, sentences=SENTENCES, **settings):
    return trial_kind_for(load_study(write_study(folder, sentences, test="proofread", **settings)))


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("ko", "삼십 분  기다리세요.", ["삼십 ", "분  ", "기다리세요."]),
        ("en", "Wait - it's 5 p.m.", ["Wait - ", "it's ", "5 ", "p.m."]),
        ("ja", "今日は天気です。", ["今日は", "天気です。"]),
    ],
)
def test_the_words_make_up_the_sentence(tmp_path, language, text, words):
    kind = proofreading(tmp_path, [text], language=language)
    item = kind.items("test")[0]
    shown = kind.text_of(item.clips).words
    assert [word.strip() for word in shown] == [word.strip() for word in words]
    assert "".join(shown) == item.text


@pytest.mark.parametrize(
    ("answer", "about"),
    [
        (Answer(), "marks"),  # a bare submit
        (Answer(marks=(3,)), "marks"),
        (Answer(marks=(-1,)), "marks"),
        (Answer(marks=(), scores=(1,)), "scores"),
        (Answer(marks=(), heard="삼십"), "heard"),
        (Answer(marks=(), comment="잡음"), "comment"),
        (Answer(marks=()), ""),
        (Answer(marks=(2, 0), other=True), ""),
    ],
)
def test_what_answers_a_trial(tmp_path, answer, about):
    kind = proofreading(tmp_path)
    assert kind.answer_problem(kind.items("test")[0].clips, answer).partition(":")[0] == about


@pytest.mark.parametrize(
    ("language", "check", "other"),
    [
        ("ko", "오늘은 진료가 일찍 끝납니다.", "영수증을 드릴게요"),
        ("en", "Please, take a seat over there.", "Your number comes next"),
        ("ja", "今日は天気です。", "明日また来てください。"),
        ("ko", "감사합니다", "감사합니다"),  # no other word to take
    ],
)
def test_a_check_changes_one_word_which_must_be_marked(tmp_path, language, check, other):
    sentences = [{"text": check, "kind": "attention"}, other, {"text": "비밀 secret", "held_out": True}]
    kind = proofreading(tmp_path, sentences, language=language, attention={})
    for item in kind.items("attention"):
        shown, spoken = (kind.text_of([replace(item.clips[0], kind=name)]).words for name in ("attention", "test"))
        [changed] = [place for place, (a, b) in enumerate(zip(shown, spoken, strict=True)) if a != b]
        assert not any(word in shown[changed].lower() for word in ("비밀", "secret"))
        assert trial_kind_for(kind.study).text_of(item.clips).words == shown
        assert kind.passes(item.clips, Answer(marks=(changed,)))
        assert not kind.passes(item.clips, Answer(marks=(), other=True))
        assert kind.passes(item.clips, Answer(marks=tuple(range(len(shown))))) == (len(shown) == 1)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_marks_and_groups_survive_an_export(tmp_path, suffix):
    kind = proofreading(tmp_path, ["=네 네|네 네 네, 알겠습니다"])
    drawn = {"group": "suspect", "group_size": 3, "round": "r1", "round_size": 30}
    item = kind.items("test")[0]
    write_votes(
        path := tmp_path / f"votes.{suffix}", [respond(kind, item, marks=(3, 0, 3), **drawn), respond(kind, item)]
    )
    rows = select(read_votes(path)).rows
    assert list(rows["words"]) == [("=네", "네¦네", "네", "네,", "알겠습니다")] * 2
    assert (list(rows["marks"]), list(rows["fault"])) == ([(0, 3), ()], [1, 0])
    assert rows.iloc[0][list(drawn)].to_dict() == drawn
