import random
import re
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from kolisten import score
from kolisten.evaluation.scoring.languages import scorer_for
from tests.scoring.texts import any_texts, seeded, texts

SINO = dict(enumerate("일이삼사오육칠팔구", 1))
NATIVE_ONES = ["", "한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉"]
NATIVE_TENS = ["", "열", "스물", "서른", "마흔", "쉰", "예순", "일흔", "여든", "아흔"]


def in_sino(number):
    """Written apart from the scorer's own, so that the two check each other."""
    for size, name in zip((10**16, 10**12, 10**8, 10**4, 1000, 100, 10), "경조억만천백십", strict=True):
        if number >= size:
            count, rest = divmod(number, size)
            return ("" if count == 1 and size < 10**4 else in_sino(count)) + name + in_sino(rest)
    return SINO.get(number, "")


def in_native(number):
    return "스무" if number == 20 else NATIVE_TENS[number // 10] + NATIVE_ONES[number % 10]


@seeded(200)
@given(any_texts)
def test_a_text_scores_zero_against_itself(text):
    result = score(text, text)
    assert (result.cer, result.cer_raw, result.cer_variants, result.wer, result.sound_error_rate) == (0,) * 5


@seeded(100)
@given(texts, any_texts, st.lists(texts, max_size=2))
def test_lengths_never_depend_on_the_answer_or_the_variants(reference, heard, variants):
    def lengths(result):
        return result.length, result.raw_length, result.word_length, result.sound_length

    assert lengths(score(reference, heard, variants)) == lengths(score(reference, ""))


@seeded(100)
@given(texts, texts, st.lists(texts, max_size=2), texts)
def test_a_variant_never_raises_the_score(reference, heard, variants, another):
    before, after = score(reference, heard, variants), score(reference, heard, [*variants, another])
    assert after.cer <= before.cer
    assert after.cer_variants <= before.cer_variants
    assert after.cer_raw == before.cer_raw


@seeded(200)
@given(any_texts, any_texts)
@example("3\ud800개", "\ud800" + "3번" * 20)  # a lone surrogate, with too many readings to list
def test_any_two_strings_give_a_whole_result_in_any_language(reference, heard):
    for language in ("ko", "en", "de"):
        check_whole(score(reference, heard, language=language), reference, heard)


def check_whole(result, reference, heard):
    assert result.spoken == tuple("".join(step[side] for step in result.alignment) for side in (1, 2))
    assert result.word_errors == sum(op != "equal" for op, _, _ in result.word_alignment)
    assert result.errors == sum(step.op != "equal" for step in result.alignment)
    assert result.errors == result.substitutions + result.deletions + result.insertions
    assert "".join(run for run, _ in result.reference_marks) == reference
    assert "".join(run for run, _ in result.heard_marks) == heard
    assert all(step.reference_span[1] <= len(reference) for step in result.alignment)
    assert all(step.heard_span[1] <= len(heard) for step in result.alignment)
    assert result.wer >= 0
    assert result.sound_error_rate >= 0 or not result.sound_length


@seeded(200)
@given(texts.map("약 {}".format))
@example("약 İ")  # its lower case is two characters
@example("약 5%DW")  # a sign is said even when letters follow it
@example("약 10₩inch")
def test_a_text_equals_its_other_encodings_and_its_own_spoken_form(text):
    full_width = re.sub("[!-~]", lambda found: chr(ord(found[0]) + 0xFEE0), text)
    spoken = scorer_for().spoken(text)
    assert not re.search("[0-9%₩]", spoken)
    for heard in (unicodedata.normalize("NFD", text), full_width, "\u200b".join(text), "\u3164".join(text), spoken):
        assert score(text, heard).errors == 0


@pytest.mark.parametrize(("counter", "say", "numbers"), [
    *((counter, in_native, range(1, 100)) for counter in ("개", "명", "살", "시간")),
    ("시", in_native, range(1, 13)),
    *((counter, in_sino, range(1, 130)) for counter in ("개월", "년", "층")),
])  # fmt: skip
def test_a_small_cardinal_matches_its_own_reading_and_no_other(counter, say, numbers):
    spoken = {other: f"{say(other)} {counter}" for other in numbers}
    for number in numbers:
        assert [other for other, said in spoken.items() if not score(f"{number}{counter}", said).errors] == [number]


def test_a_large_cardinal_matches_its_own_reading_and_no_neighbours():
    rng = random.Random(0)
    for _ in range(150):
        digits = rng.choice("1129") + "".join(rng.choices("0001129", k=rng.randrange(20)))
        number = int(digits)
        assert score(f"{number:,}원", f"{in_sino(number)} 원").errors == 0
        assert score(f"{in_sino(number)} 원", f"{number}원").errors == 0
        changed = {int(digits[:at] + new + digits[at + 1 :]) for at in range(len(digits)) for new in ("0", "1", "10")}
        for other in changed - {number, 0}:
            if other < 10**20:
                assert score(f"{number:,}원", f"{in_sino(other)} 원").errors > 0, other
                assert score(f"{number:,}원", f"{other}원").errors > 0, other
