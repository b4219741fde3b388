import pandas as pd

from evaluation.analysis.analyse import analyse
from evaluation.analysis.confusions import confusions
from evaluation.analysis.consensus import Slot
from evaluation.analysis.entities import entity_accuracy
from evaluation.analysis.failures import shared_errors, worst_clips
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
    worst = worst_clips(analyse(votes).rows)
    assert [(clip.system, clip.sentence, clip.cer) for clip in worst] == [
        ("alpha", "s1", 1),
        ("bravo", "s1", 1 / 8),
        ("alpha", "s2", 6 / 8),
    ]
    assert [(answer.heard, answer.listeners) for answer in worst[0].answers] == [("", 2), ("네", 1)]


def test_only_what_most_listeners_share_is_the_voices_error():
    results = analyse(dictations("사심 분 기다리세요", "사심 분 기다리세여", "삼십 분 기다리세요"))
    assert shared_errors(results.rows, results.consensus)["changes"].item() == [Slot("삼십", "사심", 2)]


def test_confusions_of_syllables_and_of_their_parts():
    found = confusions(analyse(dictations("사십 분 기다리세요", "40분 기다리세요", "삼십 푼 기다리세요", "")).rows)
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
    found = entity_accuracy(analyse(votes).rows)
    assert found["labels"].loc[("alpha", "drug"), ["mentions", "accuracy", "cer"]].tolist() == [3, 2 / 3, 1 / 12]
    assert found["missed"].to_numpy().tolist() == [["alpha", "타이레놀", "drug", 1, 3]]
