import pandas as pd
import pytest

from kolisten.evaluation.analysis.analyse import analyse
from kolisten.evaluation.analysis.consensus import consensus
from kolisten.evaluation.scoring.languages import scorer_for
from tests.analysis.tables import dictations


@pytest.mark.parametrize(
    ("reference", "answers", "text", "errors"),
    [
        ("삼십 분", ["삼십 분", "30분", "삼십 뷴"], "삼십분", 0),  # a typo
        ("삼십 분", ["섬십 분", "삼싶 분", "삼십 뷴"], "삼십분", 0),  # everyone slips, each somewhere else
        ("삼십 분", ["사십 분", "40분", "삼십 분"], "사십분", 1),  # the voice, however it is spelt
        ("삼십 분", ["사십 분", "사십 분", "오십 분", "삼십 분", "삼십 분"], "사십분", 1),  # most miss it, in two ways
        ("삼십 분", ["사십 분", "사십 분", "삼십 분", "삼십 분"], "삼십분", 0),  # a tie
        ("삼십 분", ["", "", "삼십 분"], "", 3),
        ("삼십 분", ["삼십 분요", "삼십 분요", "삼십 분"], "삼십분요", 1),
        ("3번 드세요", ["세 번 드세요", "세 번 드세요", "삼 번 드세요"], "세번드세요", 0),  # both readings are right
        ("3번 드세요", ["세 번 드세요", "세 번 두세요", "삼 번 두세요"], "세번두세요", 1),
        ("I see a cat", ["I see a hat", "i see a hat", "I see a cat"], "iseeahat", 1),
    ],
)
def test_the_majority_at_each_syllable(reference, answers, text, errors):
    agreed = consensus(reference, answers, (), scorer_for())
    assert (agreed.text, agreed.errors, agreed.hearings) == (text, errors, len(answers))


def test_following_a_variant_is_not_a_mishearing():
    agreed = consensus(
        "티브이를 켜요", ["텔레비전을 켜요", "티브이를 켜요", "티브이를 켜요"], ["텔레비전을 켜요"], scorer_for()
    )
    assert (agreed.errors, agreed.lone_slips, agreed.shared_slips) == (0, 0, 0)


def test_shared_slips_are_told_from_lone_ones():
    agreed = consensus("삼십 분", ["사십 분", "사십 뷴", "삼십 분"], (), scorer_for())
    assert (agreed.shared_slips, agreed.lone_slips) == (2, 1)


def test_it_takes_three_different_listeners_hearing_the_sentence_first():
    three = dictations("네", "네", "네")
    assert list(analyse(three).consensus) == [("alpha", "s1")]
    assert not analyse(three.assign(first_hearing=[True, True, False])).consensus
    assert not analyse(pd.concat([three[:2], three[:2]])).consensus
