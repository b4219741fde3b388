import re
from collections import Counter

import pytest
import soundfile

from kolisten import score
from kolisten.environment import SHIPPED_STUDY
from kolisten.evaluation.building.checks import check_study
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.building.sentences import read_sentences
from kolisten.evaluation.sound.measuring import read_sound
from kolisten.evaluation.study.settings import Settings


@pytest.fixture(scope="module")
def study():
    return load_study(SHIPPED_STUDY)


@pytest.fixture(scope="module")
def sentences():
    return list(read_sentences(SHIPPED_STUDY / "sentences.csv").rows.values())


def test_the_counts(sentences):
    assert Counter(entry.category for entry in sentences) == dict.fromkeys(["접수", "안내", "수납", "서류", "응대"], 20)
    tags = Counter(tag for entry in sentences for tag in entry.tags)
    assert tags == {"한자어 연음": 52, "숫자+단위": 23, "고유명사": 15, "받침 연음": 11, "외래어": 10}


def test_sentences_are_in_hangul_and_open_differently(sentences):
    assert [entry.text for entry in sentences if not re.fullmatch("[가-힣 ,]+[.?]", entry.text)] == []
    assert len({tuple(entry.text.split()[:2]) for entry in sentences}) == 100


def test_a_liaison_tag_has_a_consonant_to_carry_over(sentences):
    def carries_over(first, second):
        coda, onset = (ord(first) - ord("가")) % 28, (ord(second) - ord("가")) // 588
        return coda not in (0, 21) and onset == 11  # 21 and 11 are ㅇ

    for entry in sentences:
        if any("연음" in tag for tag in entry.tags):
            assert any(carries_over(*pair) for pair in re.findall("(?=([가-힣])([가-힣]))", entry.text)), entry.text


def test_numeric_sentences_have_a_variant_in_digits_that_says_the_same(sentences):
    for entry in sentences:
        in_digits = [variant for variant in entry.variants if re.search(r"\d", variant)]
        assert bool(in_digits) == ("숫자+단위" in entry.tags), entry.text
        assert [variant for variant in in_digits if score(entry.text, variant).cer] == []


def test_drugs_departments_and_places_are_marked(sentences):
    labels = Counter(entity.label for entry in sentences for entity in entry.entities)
    assert min(labels["drug"], labels["department"], labels["place"]) >= 10


def test_both_systems_speak_the_table_as_it_stands(study, sentences):
    assert list(study.systems) == ["espeak-ng", "mbrola-hn1"]
    assert study.settings == Settings(reveal="answer", sitting=20)
    for system in study.systems:
        clips = [clip for clip in study.clips if clip.system == system]
        for name in dict(sentences[0]):
            assert [getattr(clip, name) or None for clip in clips] == [getattr(row, name) or None for row in sentences]


@pytest.mark.slow
def test_only_the_voice_differs(study):
    for clip in study.clips:
        with soundfile.SoundFile(clip.path) as file:
            assert (file.format, file.samplerate, file.channels, file.copy_metadata()) == ("FLAC", 22050, 1, {})
        assert read_sound(clip.path).loudness() == pytest.approx(-23, abs=0.1)


@pytest.mark.slow
def test_check_finds_nothing():
    assert check_study(SHIPPED_STUDY).lines() == []
