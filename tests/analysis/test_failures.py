from dataclasses import astuple

import pandas as pd
import pytest

from kolisten.evaluation.analysis.analyse import analyse
from kolisten.evaluation.analysis.failures import clip_answers
from tests.analysis.tables import dictations


def test_the_worst_clips_take_systems_in_turn_and_show_every_answer():
    votes = pd.concat(
        [
            dictations("", "", "네"),
            dictations("사십 분", sentence="s2"),
            dictations("삼십 분 기다리세요", sentence="s3"),
            dictations("사십 분 기다리세요", system="bravo"),
        ]
    )
    worst = analyse(votes).worst_clips
    assert [(clip.system, clip.sentence, clip.cer) for clip in worst] == [
        ("alpha", "s1", 1),
        ("bravo", "s1", 1 / 8),
        ("alpha", "s2", 6 / 8),
    ]
    assert [(answer.heard, answer.listeners) for answer in worst[0].answers] == [("", 2), ("네", 1)]


def test_a_clip_that_is_typed_right_and_rated_low_is_among_the_worst():
    votes = pd.concat(
        [
            dictations(*["삼십 분 기다리세요"] * 3, score=0),
            dictations("사십 분 기다리세요", sentence="s2", score=9),
            *(dictations("삼십 분 기다리세요", sentence=f"t{number}", score=8) for number in range(30)),
        ]
    )
    misheard, disliked, *_ = analyse(votes).worst_clips
    assert (misheard.sentence, misheard.worst_by) == ("s2", "cer")
    assert (disliked.sentence, disliked.worst_by, disliked.score, disliked.cer) == ("s1", "score", 0, 0)


def test_any_clip_gives_its_answers():
    rows = analyse(dictations("네", "예", "예", reference="네", score=[9, 2, 2])).rows
    clip = clip_answers(rows, "alpha", "s1")
    assert [(answer.heard, answer.listeners) for answer in clip.answers] == [("예", 2), ("네", 1)]
    assert [astuple(given) for given in clip.scores] == [(2, 2), (9, 1)]
    assert clip_answers(rows, "bravo", "s1") is None


@pytest.mark.parametrize(
    ("reference", "answers", "changes"),
    [
        (  # each typed another word
            "수면제 드세요",
            ["소화제 드세요", "진통제 드세요", "해열제 드세요"],
            [("수면제", "소화제", 1), ("수면제", "진통제", 1), ("수면제", "해열제", 1)],
        ),
        (  # the majority's syllables spell 소통제, which nobody typed
            "수면제",
            ["소화제", "소독제", "진통제", "두통제"],
            [("수면제", "두통제", 1), ("수면제", "소독제", 1), ("수면제", "소화제", 1), ("수면제", "진통제", 1)],
        ),
        (  # one listener's typo elsewhere is not the voice's error
            "삼십 분 기다리세요",
            ["사심 분 기다리세요", "사심 분 기다리세여", "삼십 분 기다리세요"],
            [("삼십", "사심", 2)],
        ),
        ("삼십 분 뒤", ["40분 뒤", "40분 뒤", "사십 분 뒤"], [("삼십 분", "40분", 2), ("삼십", "사십", 1)]),  # as typed
        ("약은 수면제.", ["약은 소화제.", "약은 소화제", "약은 수면제"], [("수면제", "소화제", 2)]),
        ("약을 꼭 드세요", ["약을 드세요", "약을 드세요", "약을 꼭 드세요"], [("꼭", "", 2)]),
        ("약을 드세요", ["약을 꼭 드세요", "약을 꼭 드세요", "약을 드세요"], [("", "꼭", 2)]),
        ("약을 드세요", ["", "", "약을 드세요"], [("약을 드세요", "", 2)]),
        ("3번 드세요", ["세 번 드세요", "세 번 두세요", "삼 번 두세요"], [("드세요", "두세요", 2)]),
    ],
)
def test_shared_errors_are_whole_words_that_listeners_typed(reference, answers, changes):
    results = analyse(dictations(*answers, reference=reference))
    assert list(map(astuple, results.shared_errors["changes"].item())) == changes


def test_confusions_of_syllables_and_of_their_parts():
    found = analyse(dictations("사십 분 기다리세요", "40분 기다리세요", "삼십 푼 기다리세요", "")).confusions
    assert found[["part", "expected", "heard", "count"]].to_numpy().tolist() == [
        ["final", "ㅁ", "", 2],
        ["syllable", "삼", "사", 2],
        ["initial", "ㅂ", "ㅍ", 1],
        ["syllable", "분", "푼", 1],
    ]


def test_entities_are_counted_by_label():
    votes = dictations(
        "타이레놀을 드세요",
        "타이래놀을 드세요",
        "타이레놀 두세요",
        reference="타이레놀을 드세요",
        entities="타이레놀:drug",
    )
    found = analyse(votes).entities
    assert found["labels"].loc[("alpha", "drug"), ["mentions", "accuracy", "cer"]].tolist() == [3, 2 / 3, 1 / 12]
    assert found["missed"].to_numpy().tolist() == [["alpha", "타이레놀", "drug", 1, 3]]
