"""A study's own counters, units and letters."""

import pytest
from pydantic import ValidationError

from kolisten.evaluation.scoring.korean.scorer import RULES_VERSION
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.scoring.marks import Readings


def scorer_with(**tables):
    return scorer_for(Readings(**tables).as_stored())


@pytest.mark.parametrize(("tables", "reference", "heard"), [
    ({"counters": {"카트리지": "native"}}, "인슐린 2카트리지", "인슐린 두 카트리지"),
    ({"counters": {"개": " Both"}}, "2개", "이 개"),  # replaces the built-in entry
    ({"units": {"mEq": ["밀리당량", "멕"]}}, "칼륨 20 meq", "칼륨 이십 멕"),
    ({"units": {"tbsp": "큰술"}}, "2 tbsp", "두 큰술"),  # takes its spelling's numbers
    ({"units": {"‰": "퍼밀"}}, "염분 35‰", "염분 삼십오 퍼밀"),
    ({"letters": {"ＥＣＭＯ": "에크모"}}, "ecmo 치료", "에크모 치료"),
    ({"letters": {"д": "데"}}, "Д 구역", "데 구역"),
    ({"units": {"mw": "엠더블유"}}, "5mW", "오 엠더블유"),  # replaces the entries for mW and MW too
])  # fmt: skip
def test_an_entry_adds_a_reading_on_either_side(tables, reference, heard):
    scorer = scorer_with(**tables)
    assert scorer.score(reference, heard).cer == scorer.score(heard, reference).cer == 0
    assert scorer_for().score(reference, heard).cer > 0


def test_an_entry_settles_a_counter_with_two_meanings():
    scorer = scorer_with(counters={"번": "sino"})
    assert scorer.score("3번이요", "세 번이요").cer == 1 / 4
    assert scorer.ambiguous_numbers("3번이요") == []


def test_the_signature_names_the_rules_and_tells_tables_apart():
    def signature(**counters):
        return scorer_with(counters=counters).signature

    assert scorer_for().signature == signature() == f"ko-spoken:{RULES_VERSION}|tables:default"
    assert signature(쾌="native", 축="sino") == signature(축="sino", 쾌="native")
    assert len({signature(), signature(쾌="native"), signature(쾌="sino")}) == 3


@pytest.mark.parametrize(("tables", "cause"), [
    ({"counters": {"mg": "sino"}}, 'belongs under "units"'),
    ({"counters": {"쾌": "korean"}}, 'Write "sino"'),
    ({"units": {"mg": []}}, "has 0 spellings"),
    ({"units": {"mg": "milligram"}}, "as it is said"),
    ({"units": {"mg": "밀리", "MG": "미리"}}, "given twice"),
    ({"letters": {"3D": "쓰리디"}}, "starts with a digit"),
    ({"letters": {" ": "빈칸"}}, "empty or too long"),
    ({"unit": {}}, "Extra inputs"),
])  # fmt: skip
def test_a_bad_entry_is_refused_with_its_cause(tables, cause):
    with pytest.raises(ValidationError, match=cause):
        Readings(**tables)
