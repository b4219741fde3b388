"""Labelled pairs: what must score 0, and what must not."""

import re
from itertools import groupby

import pytest

from kolisten import score
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.scoring.marks import Readings
from kolisten.flags import as_flags
from tests.helpers import ROOT, outside_data
from tests.scoring.pairs import DATA, Pair, read_jsonl, read_kss, read_pairs, with_numerals_swapped

KINDS = {kind: list(pairs) for kind, pairs in groupby(read_pairs(), key=lambda pair: pair.kind)}


def misjudged(pairs):
    return [pair for pair in pairs if (score(pair.reference, pair.heard).cer == 0) != pair.same]


def test_korean_cases():
    cases = read_jsonl(DATA / "korean_cases.jsonl")
    assert len(cases) == 163
    assert misjudged(cases) == []


def test_reading_faults():
    cases = read_jsonl(DATA / "reading_faults.jsonl")
    assert len(cases) == 29
    assert misjudged(cases) == []


def test_kss_lines_score_zero_unless_their_transcript_is_wrong():
    lines = read_kss(outside_data("kss_numbers.txt"))
    assert len(lines) == 269
    wrong = ["3_2831", "3_4458", "4_0827", "4_4084", "4_5465", "4_5523"]  # five typos and a wrong particle
    assert [line.kind[2:8] for line in misjudged(lines)] == wrong


def test_kss_lines_with_the_other_kind_of_numeral_are_rarely_forgiven():
    swapped = list(with_numerals_swapped(read_kss(outside_data("kss_numbers.txt"))))
    assert len(swapped) > 200
    assert len(misjudged(swapped)) / len(swapped) < 0.03


def test_nemo_numbers():
    cases = read_jsonl(outside_data("nemo_korean_numbers.jsonl"))
    assert len(cases) == 159
    assert misjudged(cases) == []


@pytest.mark.parametrize("kind", KINDS)
def test_pairs_of_a_kind(kind):
    swapped = [pair._replace(reference=pair.heard, heard=pair.reference) for pair in KINDS[kind] if pair.same]
    assert misjudged(KINDS[kind] + swapped) == []


def test_the_manuals_examples():
    manual = (ROOT / "docs" / "reference" / "scoring.md").read_text(encoding="utf-8")
    examples = [Pair("manual", a, b, sign == "=") for a, sign, b in re.findall("`([^`]+)` ([=≠]) `([^`]+)`", manual)]
    assert len(examples) > 20
    assert misjudged(examples) == []


@pytest.mark.parametrize(("reference", "heard", "cer"), [
    ("삼십 분 기다리세요", "30분 기다리세요", 0),  # spelling only
    ("삼십 분 기다리세요", "40분 기다리세요", 1 / 8),  # 삼 heard as 사
    ("30분 기다리세요", "40분 기다리세요", 1 / 8),  # the length is that of the spoken form
    ("3시에 오세요", "삼 시에 오세요", 1 / 6),  # Hangul is taken as typed
    ("37.5도", "375도", 2 / 6),  # 삼십칠점오도 against 삼백칠십오도
    ("1,000원", "일천 원", 0),
    ("1,000원", "", 2 / 2),  # 천원, whatever other readings there are
    ("5mg", "5ml", 2 / 5),  # 그램 heard as 리터
    ("MRI", "엠알에이", 1 / 4),
    ("네", "네네네", 2 / 1),  # a rate may exceed 1
])  # fmt: skip
def test_rates(reference, heard, cer):
    assert score(reference, heard).cer == pytest.approx(cer)


@pytest.mark.parametrize(("text", "spoken"), [
    ("하루 3번, 식후 30분에 드세요.", "하루 세번, 식후 삼십분에 드세요."),
    ("3번 창구에서 ₩12,500을 내세요", "삼번 창구에서 만이천오백 원을 내세요"),
    ("6월 10일 09:00", "유월 십일 아홉 시"),
    ("-5℃", "영하 오도"),
    ("2~3개", "두세개"),
    ("CT를 찍어요", "시티를 찍어요"),
    ("Take 2 pills", "Take 2 pills"),
])  # fmt: skip
def test_first_spoken_form(text, spoken):
    assert scorer_for().spoken(text) == spoken


@pytest.mark.parametrize(("text", "doubts"), [
    ("3번이요", [("3번", ("삼 번", "세 번"))]),
    ("2분 남았어요", [("2분", ("이 분", "두 분"))]),
    ("1/2입니다", [("1/2", ("이분의 일", "일월 이 일"))]),
    ("12.25에 만나요", [("12.25", ("십이 점 이오", "십이월 이십오 일"))]),
    ("양파 1망을 샀어요", [("1망", ("일 망", "한 망"))]),  # no table has this counter
    ("삼국지 2권이에요", [("2권", ("두 권", "이 권"))]),
    ("평점은 4.5예요", []),
    ("시계가 5분 느려요", []),
    ("3번 창구", []),
    ("하루 3번", []),
    ("100번이요", []),  # both meanings sound alike
    ("삼 번이요", []),
])  # fmt: skip
def test_numbers_that_context_does_not_settle_are_reported(text, doubts):
    assert [doubt[:2] for doubt in scorer_for().ambiguous_numbers(text)] == doubts


@pytest.mark.parametrize(("text", "counter"), [("3번이요", "번"), ("양파 3망을 샀어요", "망")])
def test_a_warning_names_the_declaration_that_settles_the_number(text, counter):
    [doubt] = scorer_for().ambiguous_numbers(text)
    assert f"--counter {counter}=sino" in as_flags(doubt.warning)
    declared = scorer_for(Readings(counters={counter: "sino"}).as_stored())
    assert declared.ambiguous_numbers(text) == []
    assert [declared.score(text, text.replace("3", said)).errors for said in ("삼", "세")] == [0, 1]


def test_an_unsettled_reference_and_any_answer_in_digits_take_either_meaning():
    for said in ("삼 번이요", "세 번이요"):
        assert score("3번이요", said).cer == 0
    assert score("세 번 창구", "3번 창구").cer == 0


def test_a_variant_in_digits_keeps_the_meaning_that_the_reference_spells_out():
    assert score("세 번이요", "삼 번이요", ["3번이요"]).cer == 1 / 4


@pytest.mark.parametrize(("reference", "heard", "cer"), [
    ("Take 2 pills.", "take 2 pills", 0),
    ("Take 2 pills.", "take two pills", 3 / 10),  # English numbers are not read
    ("I am OK", "i am ok", 0),
    ("A big cat", "a big bat", 1 / 7),  # short words are not acronyms
    ("Hello", "hallo", 1 / 5),
    ("Ça va, Émile ?", "ça va émile", 0),
    ("今日は3時です", "今日は4時です", 1 / 7),
    ("Привет, мир", "привет мир", 0),
])  # fmt: skip
def test_a_foreign_sentence_in_a_korean_study_is_plain_text(reference, heard, cer):
    result = score(reference, heard)
    assert result.cer == result.cer_raw == pytest.approx(cer)


@pytest.mark.parametrize(
    ("reference", "heard"), [("수치는 12입니다", "수치는 1 2입니다"), ("스물세 명이 세 시 반에", "2 3명이 3: 30에")]
)
def test_any_space_inside_a_typed_number_is_only_spacing(reference, heard):
    assert scorer_for().score(reference, heard).errors == 0
