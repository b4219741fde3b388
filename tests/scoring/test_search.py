"""Every way of finding the closest readings agrees with trying them all."""

from itertools import product

from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from kolisten import score
from kolisten.evaluation.scoring.grid import Graph
from kolisten.evaluation.scoring.lattice import Lattice, closest, distance
from tests.scoring.texts import seeded


def slots_with(characters):
    choices = st.lists(st.text(f"가나{characters}", max_size=4), min_size=1, max_size=3, unique=True).map(tuple)
    return st.lists(choices, min_size=1, max_size=4)


slots = slots_with("다")


def check(reference, heard, errors, chosen):
    readings = ([*map("".join, product(*side))] for side in (reference, heard))
    assert errors == min(Levenshtein.distance(*pair) for pair in product(*readings))
    assert errors == Levenshtein.distance(*map("".join, chosen))
    for side, picked in zip((reference, heard), chosen, strict=True):
        assert all(choice in slot for choice, slot in zip(picked, side, strict=True))


@seeded(200)
@given(slots, slots)
def test_the_table_equals_brute_force(reference, heard):
    check(reference, heard, Graph(heard).distance(reference), Graph(heard).closest(reference))


@seeded(200)
@given(slots_with("라"), slots_with("마"))  # a character that the other side lacks gives pruning work to do
def test_the_short_cuts_equal_brute_force(reference, heard):
    lattices = Lattice(reference), Lattice(heard)
    check(reference, heard, distance(*lattices), closest(*lattices))


def test_far_more_readings_than_could_be_listed():
    reference = "삼 번, 세 번, " * 33 + "끝"
    result = score(reference, "3번, " * 65 + "4번, 끝")  # 2^66 readings
    assert result.errors == 1
    assert [run for run, differs in result.heard_marks if differs] == ["4"]
    assert score("3번, " * 66, "3번, " * 65 + "4번").errors == 1
