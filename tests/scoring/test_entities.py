from random import Random

import pytest

from kolisten.evaluation.scoring.entities import EntityCounts, EntityScorer
from kolisten.evaluation.scoring.marks import Entity

TYLENOL = Entity(text="타이레놀", label="drug", aliases=("Tylenol", "타이래놀"))
VOCABULARY = [
    TYLENOL,
    Entity(text="아스피린", label="drug"),
    *(Entity(text=text, label="place") for text in ("내과", "외과", "안과", "신경내과", "3번 창구")),
    Entity(text="MRI", label="test"),
]
ENTITIES = EntityScorer(VOCABULARY)


@pytest.mark.parametrize(("reference", "heard", "tallies"), [
    ("타이레놀을 드세요", "타이레놀을 드세요", {"drug": EntityCounts(0, 4, found=1)}),
    ("타이레놀을 드세요", "타이레놀은 드시오", {"drug": EntityCounts(0, 4, found=1)}),  # errors elsewhere do not count
    ("타이레놀을 드세요", "타이래놀을 드세요", {"drug": EntityCounts(0, 4, found=1)}),  # an alias
    ("타이레놀을 드세요", "tylenol을 드세요", {"drug": EntityCounts(0, 4, found=1)}),
    ("타이레놀을 드세요", "타이레돌을 드세요", {"drug": EntityCounts(1, 4, missed=1)}),
    ("타이레놀을 드세요", "", {"drug": EntityCounts(4, 4, missed=1)}),
    ("타이레놀을 드세요", "아스피린을 드세요", {"drug": EntityCounts(4, 4, missed=1, invented=1)}),
    ("내과로 가세요", "외과로 가세요", {"place": EntityCounts(1, 2, missed=1, invented=1)}),
    ("내과로 가세요", "신경내과로 가세요", {"place": EntityCounts(2, 2, missed=1, invented=1)}),
    ("내과와 내과", "내과와 네과", {"place": EntityCounts(1, 4, found=1, missed=1)}),
    ("3번 창구에서요", "삼 번 창구에서", {"place": EntityCounts(0, 4, found=1)}),
    ("MRI는 내과에서", "엠알아이는 치과에서",
     {"test": EntityCounts(0, 4, found=1), "place": EntityCounts(1, 2, missed=1)}),
    ("불안과 걱정", "불안과 걱장", {}),  # 안과 is not a word here
    ("약을 드세요", "아스피린을 드세요", {"drug": EntityCounts(invented=1)}),
])  # fmt: skip
def test_tallies_by_label(reference, heard, tallies):
    assert ENTITIES.tally(reference, heard) == tallies


@pytest.mark.parametrize(
    "particle", ["이", "은", "을", "도", "하고", "이랑", "에서부터", "보다는", "입니다", "이에요", "까지만"]
)
def test_any_particle_may_be_attached(particle):
    assert ENTITIES.tally(f"그 타이레놀{particle}", f"이 타이레놀{particle}") == {"drug": EntityCounts(0, 4, found=1)}


def test_only_the_entities_marked_in_a_sentence_are_expected():
    assert ENTITIES.tally("내과에서 타이레놀정을", "내과에서 타이레놀정은", [TYLENOL]) == {
        "drug": EntityCounts(0, 4, found=1)
    }


def test_a_variants_spelling_of_an_entity_is_accepted():
    tallies = ENTITIES.tally("아스피린을 드세요", "애스피린을 드세요", variants=["애스피린을 드세요"])
    assert tallies == {"drug": EntityCounts(0, 4, found=1)}


def test_rates_come_from_summed_counts():
    total = EntityCounts(1, 4, found=3, missed=1) + EntityCounts(2, 8, missed=2, invented=1)
    assert (total.cer, total.precision, total.recall, total.f1) == (3 / 12, 3 / 4, 3 / 6, 6 / 10)
    assert (EntityCounts().cer, EntityCounts().precision, EntityCounts().recall, EntityCounts().f1) == (None,) * 4


def test_skipping_the_alignment_changes_no_count():
    class Aligning(EntityScorer):
        def _errs_elsewhere(self, *_):
            return False

    aligning, rng = Aligning(VOCABULARY), Random(0)
    words = ["타이레놀을", "내과", "신경", "외과로", "불안과", "3번 창구", "삼 번", "MRI", "가세요", "과", "안"]
    for _ in range(1500):
        reference = " ".join(rng.choices(words, k=4))
        at = rng.randrange(len(reference) + 1)
        heard = reference[:at] + rng.choice(["", "가", "과", " ", *words]) + reference[at + rng.randrange(3) :]
        assert ENTITIES.tally(reference, heard) == aligning.tally(reference, heard), (reference, heard)
