import pytest

from kolisten import score
from kolisten.evaluation.scoring.alignment import AlignmentStep
from kolisten.evaluation.scoring.scorer import is_numeric


def test_one_wrong_particle():
    result = score("오늘 날씨가 맑습니다", "오늘 날씨는 맑습니다")
    assert (result.errors, result.length) == (1, 9)
    assert result.cer == result.cer_raw == result.cer_variants == 1 / 9
    assert result.wer == 1 / 3
    assert result.crr == pytest.approx(8 / 9)


@pytest.mark.parametrize(("heard", "counts"), [
    ("약은 3개 드세요", (0, 0, 0)),
    ("약은 4개 드세요", (1, 0, 0)),
    ("약 3개 드세요", (0, 1, 0)),
    ("약은 13개 드세요", (0, 0, 1)),  # 열세
    ("", (0, 7, 0)),
])  # fmt: skip
def test_substitutions_deletions_and_insertions(heard, counts):
    result = score("약은 세 개 드세요", heard)
    assert (result.substitutions, result.deletions, result.insertions) == counts


@pytest.mark.parametrize(("reference", "heard", "wer"), [
    ("삼십 분 기다리세요", "30분 기다리세요", 0),  # digits leave the spacing beside them open
    ("30분 기다리세요", "삼십 분 기다리세요", 0),
    ("삼십 분 기다리세요", "40분 기다리세요", 1 / 3),
    ("여기 앉아 주세요", "여기 앉아주세요", 2 / 3),  # elsewhere spacing counts
    ("the cat sat", "The cat, sat down", 1 / 3),
])  # fmt: skip
def test_word_error_rate(reference, heard, wer):
    assert score(reference, heard).wer == pytest.approx(wer)


def test_the_three_rates_part_spelling_from_speech():
    result = score("삼십 분 뒤", "30분 후", ["30분 뒤"])
    assert (result.cer_raw, result.cer_variants, result.cer) == (3 / 4, 1 / 4, 1 / 4)


def test_a_variant_of_another_length_gives_its_rate_over_the_references_length():
    result = score("엑스선 검사", "엑스레이 검진", ["엑스레이 검사"])
    assert result.matched == "엑스레이 검사"
    assert (result.errors, result.length) == (pytest.approx(5 / 6), 5)


def test_a_bare_string_is_one_variant_and_an_empty_variant_accepts_nothing():
    assert score("네", "예", "예요").cer == 1 / 2
    assert score("네", "", ["", " ?"]).cer == 1


def test_the_recognition_rate_stops_at_zero():
    assert score("네", "아니요").crr == 0


def test_an_empty_reference_counts_every_insertion():
    assert (score("", "").cer, score("...", "아니").cer) == (0, 2)


def test_every_syllable_of_a_number_points_at_its_digits():
    assert score("삼십 분", "40분!").alignment == (
        AlignmentStep("substitute", "삼", "사", (0, 1), (0, 2)),
        AlignmentStep("equal", "십", "십", (1, 2), (0, 2)),
        AlignmentStep("equal", "분", "분", (3, 4), (2, 3)),
    )


@pytest.mark.parametrize(("reference", "heard", "in_reference", "in_heard"), [
    ("약을 드세요", "약 드세요", ["을"], []),
    ("약 드세요", "약을, 드세요", [], ["을"]),
    ("12,500원입니다", "만 이천육백 원입니다", ["12,500"], ["육"]),
    ("오 밀리그램", "５㎖", ["그램"], ["㎖"]),
    ("삼십 분", "4\u200b0분", ["삼"], ["4\u200b0"]),
    ("약을", "\u110b\u1161\u11a8을", ["약"], ["\u110b\u1161\u11a8"]),  # 악 in NFD
])  # fmt: skip
def test_marks_are_on_the_texts_as_typed(reference, heard, in_reference, in_heard):
    result = score(reference, heard)
    assert [run for run, differs in result.reference_marks if differs] == in_reference
    assert [run for run, differs in result.heard_marks if differs] == in_heard


def test_a_sentence_is_numeric_by_its_text_a_variant_or_its_tag():
    assert is_numeric("3시") and is_numeric("세 시", ["３시"]) and is_numeric("세 시", tags=["숫자+단위"])
    assert not is_numeric("세 시", ["세시"], ["예약"])
