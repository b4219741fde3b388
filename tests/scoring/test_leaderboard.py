import csv
from collections import Counter

import jiwer
import nlptutti
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kolisten import score
from kolisten.evaluation.scoring.leaderboard import Distance, canonical, legacy, normalise
from tests.helpers import outside_data
from tests.scoring.texts import seeded, texts


@seeded(300)
@given(texts.filter(normalise), texts)
def test_cer_raw_equals_jiwer_and_nlptutti(reference, heard):
    cer_raw, normalised = score(reference, heard).cer_raw, (normalise(reference), normalise(heard))
    assert cer_raw == pytest.approx(jiwer.cer(*normalised))
    peer = nlptutti.get_cer(*normalised, rm_punctuation=False, rate_mode="standard")
    assert cer_raw == pytest.approx(peer["cer"])


words = st.lists(st.sampled_from(["오늘", "날씨가", "날씨", "맑습니다", "비"]), min_size=1).map(" ".join)


@seeded(100)
@given(words, words)
def test_wer_without_numbers_equals_jiwer(reference, heard):
    assert score(reference, heard).wer == pytest.approx(jiwer.wer(reference, heard))


@seeded(100)
@given(texts, texts, st.lists(texts, max_size=3))
def test_cer_variants_is_the_canonical_rule(reference, heard, variants):
    assert score(reference, heard, variants).cer_variants == canonical(reference, heard, variants).rate


def test_english_dictation_has_its_published_totals():
    errors, lengths, spoken_errors = Counter(), Counter(), Counter()
    with outside_data("speech_in_noise_dictation.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            result = score(row["reference"], row["heard"])
            errors[row["system"]] += result.raw_errors
            lengths[row["system"]] += result.raw_length
            spoken_errors[row["system"]] += result.errors
    assert errors == {"snr5": 4122, "snr0": 6633, "snr-5": 17884}
    assert set(lengths.values()) == {38862}
    assert spoken_errors == errors


@pytest.mark.parametrize(("text", "normalised"), [
    ("네, “MRI” 예요…", "네mri예요"),
    ("37.5도", "375도"),
    ("\u1100\u1161\u3000나\t다", "가나다"),
    ("５㎖", "５㎖"),  # the leaderboard folds no widths
])  # fmt: skip
def test_normalisation(text, normalised):
    assert normalise(text) == normalised


def test_canonical_takes_the_lowest_rate_and_legacy_the_fewest_errors():
    case = "가나", "가다라", ["가다라마바사"]
    assert canonical(*case) == Distance(2 * 3 / 6, 2)
    assert legacy(*case) == Distance(2, 2)
    assert legacy("가나", "가다라마바", ["가다라마바사"]) == Distance(1, 6)
