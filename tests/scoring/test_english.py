import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from num2words import num2words

from kolisten.evaluation.scoring.entities import EntityScorer
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.scoring.marks import Entity
from tests.helpers import ROOT, outside_data
from tests.scoring.pairs import DATA, read_jsonl, read_kss, read_pairs
from tests.scoring.texts import seeded

score = scorer_for(language="en").score
PAIRS = read_pairs(DATA / "english.txt")


def is_right(pair):
    results = score(pair.reference, pair.heard), score(pair.heard, pair.reference)
    return all((rate == 0) == pair.same for result in results for rate in (result.wer, result.cer))


@pytest.mark.parametrize("kind", dict.fromkeys(pair.kind for pair in PAIRS))
def test_pairs_of_a_kind(kind):
    assert [pair[1:] for pair in PAIRS if pair.kind == kind and not is_right(pair)] == []


def test_faults_that_users_reported():
    assert [pair for pair in read_jsonl(DATA / "english_pairs.jsonl") if not is_right(pair)] == []


def test_lj_speech_as_it_is_written_and_as_it_was_read():
    pairs = read_kss(outside_data("ljspeech_numbers.txt"))
    assert sum(score(pair.reference, pair.heard).wer == 0 for pair in pairs) >= 0.98 * len(pairs)


@pytest.mark.parametrize(("reference", "heard", "wer"), [
    ("take it (with food) daily", "take it daily", 2 / 5),
    ("take it daily", "take it [no idea] daily", 2 / 3),
    ("it costs $1", "it costs one", 1 / 4),
    ("it costs $42", "it costs forty three dollars", 1 / 5),
    ("in 1998", "in 1989", 2 / 4),
    ("John's car is red", "John's cat is red", 1 / 4),  # a possessive is one word
    ("some one came", "someone came", 2 / 3),  # spacing counts in WER
])  # fmt: skip
def test_errors_are_counted_in_spoken_words(reference, heard, wer):
    assert score(reference, heard).wer == pytest.approx(wer)


FORMS = [
    "{}", "{:,} people", "${}", "${}.50", "£3.{:02}", "{}%", "{} kg", "{}.5", "0.{}", "the {}th", "April {}", "in {}s",
    "at {}:15", "at 3:{:02}", "{}/7", "2/{}", "pages {}-90", "pages 1-{}", "555-{}-4417", "v1.{}.2", "{}/5/2020", "-{}",
]  # fmt: skip
numbers = st.integers(0, 31) | st.integers(0, 2100) | st.integers(0, 10**7)


@seeded(400)
@given(st.sampled_from(FORMS), numbers, numbers, st.booleans())
def test_a_changed_number_is_never_right(form, number, other, one_digit):
    if one_digit:
        digits, at = str(number), other % len(str(number))
        other = int(digits[:at] + ["", "0", "1", "7", "10"][other % 5] + digits[at + 1 :] or 0)
    assume(number != other)
    result = score(f"It is {form.format(number)} now", f"it is {form.format(other)} now")
    assert result.wer > 0
    assert result.cer > 0


@seeded(200)
@given(numbers, numbers)
def test_digits_equal_their_own_words_and_no_others(number, other):
    assert (score(f"{number} of them", f"{num2words(other)} of them").wer == 0) == (number == other)
    assert score(f"{num2words(number)} of them", f"{number:,} of them").wer == 0


def test_marks_point_at_the_words_as_typed():
    result = score("Dr. Lee paid $42 for José's hat", "doctor lee paid $43 for joses hut")
    assert [run for run, differs in result.reference_marks if differs] == ["$42", "a"]
    assert [run for run, differs in result.heard_marks if differs] == ["$43", "u"]


def test_an_entity_is_found_in_any_reading():
    entities = EntityScorer([Entity(text=name) for name in ("Müller", "John", "Dr. No")], scorer_for(language="en"))
    counts = entities.tally("Müller took John's car to Dr. No", "muller took john's cat to doctor no")["entity"]
    assert (counts.found, counts.missed) == (3, 0)


@pytest.mark.parametrize(
    "text", ["9" * 5000, "$" + "9" * 5000, "1,000" * 999, "1-" * 999, "1." * 999, "a." * 999], ids=range(6)
)
def test_a_long_run_is_scored(text):
    assert score("nine", text).cer > 1


def test_the_manuals_examples():
    manual = (ROOT / "docs" / "reference" / "languages.md").read_text(encoding="utf-8")
    examples = re.findall("`([^`]+)` ([=≠]) `([^`]+)`", manual)
    assert len(examples) > 15
    assert [(a, b) for a, sign, b in examples if (score(a, b).wer == 0) != (sign == "=")] == []
