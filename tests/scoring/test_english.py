import csv
import re

import jiwer
import pytest
from whisper_normalizer.english import EnglishTextNormalizer

from kolisten.evaluation.scoring.entities import EntityCounts, EntityScorer
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.scoring.marks import Entity
from tests.helpers import ROOT, outside_data

score = scorer_for(language="en").score


@pytest.mark.parametrize(("one", "other"), [
    ("It costs forty two dollars", "it costs $42"),
    ("Dr. Smith didn’t like the colour", "doctor smith did not like the color"),
    ("on the twenty-first, in nineteen ninety nine", "on the 21st in 1999"),
    ("one dollar and fifty cents", "$1.50"),
    ("one percent", "1 %"),
    ("at three thirty", "at 3:30"),
    ("at three oh five pm", "at 3:05 p.m."),
    ("at nine o'clock", "at 09:00"),
    ("at nine a.m.", "at 9:00am"),
    ("five kilograms and one millimetre", "5kg and 1 mm"),
    ("sixty miles per hour", "60 mph"),
    ("minus five degrees Celsius", "-5°C"),
    ("five and a half", "5 and a half"),
    ("agent double oh seven", "agent 007"),
    ("R and D in the USA", "R&D in the U.S.A."),
    ("five hundred yen", "¥500"),
    ("the drug (a new one) works", "the drug a new one works"),
    ("well but", "Well... but..."),
])  # fmt: skip
def test_two_spellings_of_one_utterance_are_equal(one, other):
    for result in (score(one, other), score(other, one)):
        assert result.wer == result.cer == 0


@pytest.mark.parametrize(("reference", "heard", "wer"), [
    ("thirteen", "30", 1),
    ("take it (with food) daily", "take it daily", 2 / 5),  # the normaliser alone deletes bracketed words
    ("take it daily", "take it [no idea] daily", 2 / 3),
    ("take it daily", "take <all of> it daily", 2 / 3),
    ("um, I think so", "I think so", 1 / 4),  # and fillers
    ("cut 5 mm", "cut 5", 1 / 3),
    ("it costs $1", "it costs one", 1 / 3),  # and these signs and words
    ("one percent", "one", 1),
    ("it is -5", "it is 5", 1 / 4),
    ("minus five dollars", "five dollars", 1 / 2),
    ("at this point ten left", "at this ten left", 1 / 5),
    ("and a half years", "years", 3 / 4),
    ("salt & pepper", "salt pepper", 1 / 3),
    ("room 007", "room 7", 1 / 2),
    ("steps 1,2", "steps 12", 2 / 3),
])  # fmt: skip
def test_a_lost_or_added_word_is_an_error(reference, heard, wer):
    result = score(reference, heard)
    assert result.wer == pytest.approx(wer)
    assert result.cer > 0


def test_marks_point_at_the_words_as_typed():
    result = score("Dr. Lee paid forty two dollars today", "doctor lee paid $43 today")
    assert [run for run, differs in result.reference_marks if differs] == ["forty two dollars"]
    assert [run for run, differs in result.heard_marks if differs] == ["3"]


def test_an_entity_is_found_beside_words_that_were_rewritten():
    entities = EntityScorer([Entity(text="Müller"), Entity(text="John")], scorer_for(language="en"))
    tally = entities.tally("José Müller took John's car", "jose muller took john's cat")
    assert tally == {"entity": EntityCounts(length=10, found=2)}


def test_thousands_of_digits_are_scored():
    assert score("nine", "9" * 5000).cer > 1


def test_real_dictations_get_the_leaderboards_wer():
    """Answers with brackets or an ellipsis are left out, because there the normaliser loses or invents a word."""
    with outside_data("speech_in_noise_dictation.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in list(csv.DictReader(file))[::8] if not re.search(r"[(\[<]|\.\.", row["heard"])]
    normalise = EnglishTextNormalizer()
    expected = jiwer.wer(*([normalise(row[side]) for row in rows] for side in ("reference", "heard")))
    results = [score(row["reference"], row["heard"]) for row in rows]
    errors, words = sum(result.word_errors for result in results), sum(result.word_length for result in results)
    assert errors / words == pytest.approx(expected)


def test_the_manuals_examples():
    manual = (ROOT / "docs" / "reference" / "languages.md").read_text(encoding="utf-8")
    examples = re.findall("`([^`]+)` ([=≠]) `([^`]+)`", manual)
    assert len(examples) > 15
    assert [(a, b) for a, sign, b in examples if (score(a, b).wer == 0) != (sign == "=")] == []
