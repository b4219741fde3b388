"""How evenly trials are dealt, also in a study that changes."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby
from random import Random

import pytest

from kolisten.evaluation.votes.records import Haste
from tests.listening.simulated import Room, make_clips, make_study

pytestmark = pytest.mark.slow


def systems_of(judgement):
    return tuple(clip.system for clip in judgement.clips)


def spread(counts):
    return max(counts.values()) - min(counts.values())


def crowd(room, listeners):
    """Everyone takes a sitting, all at once."""
    turns = [f"L-{n}" for n in range(listeners)] * room.dealer.sitting_length
    Random(room.seed).shuffle(turns)
    return [room.vote(listener) for listener in turns]


@pytest.mark.parametrize("seed", range(3))
def test_a_system_added_midway_takes_half_of_a_sitting_and_no_more(seed):
    room = Room(make_clips(40, "abc"), seed)
    crowd(room, 24)
    room.restart(make_study(make_clips(40, "abcd")))
    for number in range(4):
        is_new = [vote.system == "d" for vote in room.sit(f"later-{number}")]
        assert 9 <= sum(is_new) <= 10
        assert sum(is_new[:10]) <= 7  # it is spread over the sitting
        assert max(len(list(run)) for new, run in groupby(is_new) if new) <= 5


def test_a_system_added_midway_takes_half_of_the_comparisons_with_a_baseline():
    room = Room(make_clips(40, "abc"), test="cmos", baseline="a")
    crowd(room, 12)
    room.restart(make_study(make_clips(40, "abcd"), test="cmos", baseline="a"))
    assert 9 <= sum("d" in systems_of(vote) for vote in room.sit("later")) <= 10


@pytest.mark.parametrize("systems", ["ab", "abc"])
@pytest.mark.parametrize("seed", range(3))
def test_first_hearings_are_even_where_everyone_hears_every_clip(seed, systems):
    room = Room(make_clips(6, systems), seed)
    votes = [vote for number in range(12) for vote in room.sit(f"L-{number}")]
    first = Counter((vote.system, vote.sentence) for vote in votes if vote.first_hearing)
    assert len(first) == 6 * len(systems)
    assert spread(first) <= 2


@pytest.mark.parametrize(("baseline", "pairs"), [("", "ab ac ad bc bd cd"), ("c", "ac bc cd")])
@pytest.mark.parametrize("seed", range(3))
def test_pairs_and_their_orders_are_even(seed, baseline, pairs):
    votes = crowd(Room(make_clips(20, "abcd"), seed, test="ab", baseline=baseline, sitting=10), 48)
    orders = Counter(systems_of(vote) for vote in votes)
    assert set(orders) == {order for a, b in pairs.split() for order in ((a, b), (b, a))}
    assert all(abs(orders[a, b] - orders[b, a]) <= 2 for a, b in orders)
    on_sentence = Counter((*systems_of(vote), vote.sentence) for vote in votes)
    assert all(abs(on_sentence[a, b, sentence] - on_sentence[b, a, sentence]) <= 2 for a, b, sentence in on_sentence)
    assert spread(Counter((frozenset(systems_of(vote)), vote.sentence) for vote in votes)) <= 2


def test_the_order_is_balanced_from_the_stored_records():
    room = Room(make_clips(1), test="cmos")
    firsts = []
    for number in range(10):
        room.restart()
        firsts.append(systems_of(room.vote(f"L-{number}"))[0])
    assert Counter(firsts) == {"a": 5, "b": 5}


def test_a_mushra_trial_has_at_most_twelve_signals():
    votes = Room(make_clips(10, "abcdefghijklm"), test="mushra", practice=0).sit("me")
    assert {len(vote.clips) for vote in votes} == {12}
    assert all({"reference", "anchor35"} < set(systems_of(vote)) for vote in votes)
    assert len({system for vote in votes for system in systems_of(vote)}) == 15


@pytest.mark.parametrize(
    ("settings", "retired", "left"),
    [
        ({"test": "mos"}, "c", "ab"),
        ({"test": "cmos"}, "c", "ab"),
        ({"test": "cmos", "baseline": "a"}, "ac", "ab"),
        ({"test": "mushra"}, "c", ["a", "b", "reference", "anchor35"]),
    ],
)
def test_a_retired_system_is_dealt_no_more(settings, retired, left):
    room = Room(make_clips(10, "abc"), sitting=6, **settings)
    for system in retired:
        room.retire(system)
    room.restart()
    assert {system for vote in crowd(room, 3) for system in systems_of(vote)} == set(left)


def test_retiring_all_that_could_be_dealt_closes_the_study_and_lets_a_sitting_finish():
    room = Room(make_clips(10), test="ab", sitting=6)
    room.vote("under way")
    room.retire("b")
    assert (room.stage("late"), len(room.sit("under way"))) == ("closed", 5)


def test_a_retired_system_does_not_keep_a_study_from_its_target_or_a_sitting_from_completion():
    room = Room(make_clips(2, "abc"), target_votes=1)
    room.retire("b")
    room.retire("c")
    assert (len(room.sit("me")), room.dealer.closure, room.dealer.shortfall("me")) == (2, "target_votes", "")


def test_votes_of_an_earlier_test_do_not_count_for_the_next():
    room = Room(make_clips(2), target_votes=1)
    room.sit("earlier")
    room.restart(make_study(make_clips(2), test="mos", target_votes=1))
    assert len(room.sit("later")) == 4


@pytest.mark.parametrize("seed", range(5))
def test_the_tally_is_the_same_in_any_order_and_with_doubles(seed):
    clips = make_clips(8) + make_clips(4, kind="attention")
    room, rng = Room(clips, seed, sitting=6, attention={"rate": 0.3, "allowed_failures": 0}), Random(seed)
    for listener in [f"L-{n}" for n in range(12)] * 6:
        if rng.random() < 0.1:
            room.skip(listener, plays=1)
            continue
        vote = room.vote(listener, **{"heard": ""} if rng.random() < 0.15 else {})
        if rng.random() < 0.3:
            marked = vote.model_dump(include={"study", "listener", "vote_id"})
            room.store(Haste(**marked, time=datetime.now(UTC), cause="too_soon", dropped=True))
    tallies = []
    for _ in range(2):
        room.restart()
        tallies.append((room.dealer.status().listeners, +room.dealer.pool._votes))
        room.records = rng.sample(room.records * 2, 2 * len(room.records))
    assert tallies[0] == tallies[1]
    assert 0 < tallies[0][0] < 12


def test_newcomers_together_leave_half_of_a_sitting_to_the_older_systems():
    room = Room(make_clips(40, "abc"), test="mos")
    crowd(room, 24)
    room.restart(make_study(make_clips(40, "abcde"), test="mos"))
    assert [sum(vote.system in "de" for vote in room.sit(f"later-{number}")) for number in range(4)] == [10] * 4


def test_the_leader_is_still_dealt_after_a_reopening():
    room = Room(make_clips(40, "abcd"), test="mos")
    for system in "bcd":
        room.retire(system)
    crowd(room, 8)
    room.store(room.dealer.reopening())
    for number in range(4):
        assert Counter(vote.system for vote in room.sit(f"later-{number}"))["a"] == 5


def test_systems_are_heard_on_the_same_sentences_where_most_go_unheard():
    room = Room(make_clips(2000), sitting=15)
    votes = [vote for number in range(50) for vote in room.sit(f"L-{number}")]
    a, b = ({vote.sentence for vote in votes if vote.system == system} for system in "ab")
    assert len(a & b) >= 365  # of 375 at the most
    assert all(vote.first_hearing for vote in votes)


def with_speakers(counts):
    speakers = [name for name, count in counts.items() for _ in range(2 * count)]
    return [replace(clip, speaker=name) for clip, name in zip(make_clips(sum(counts.values())), speakers, strict=True)]


@pytest.mark.parametrize(
    ("sentences", "heard"),
    [
        ({"kim": 30, "lee": 30, "park": 30}, {"kim": 4, "lee": 4, "park": 4}),
        ({"kim": 80, "lee": 5, "park": 5}, {"kim": 4, "lee": 4, "park": 4}),
        ({"kim": 40, "lee": 40, "park": 2}, {"kim": 5, "lee": 5, "park": 2}),  # no sentence is repeated for it
    ],
)
def test_each_sitting_is_shared_among_the_speakers(sentences, heard):
    room = Room(with_speakers(sentences), test="mos", sitting=12)
    for number in range(10):
        assert Counter(vote.speaker for vote in room.sit(f"L-{number}")) == heard


def test_a_speaker_whose_clips_have_their_votes_gives_way():
    room = Room(with_speakers({"kim": 18, "lee": 2}), test="mos", sitting=10, target_votes=1)
    assert sum(len(room.sit(f"L-{number}")) for number in range(8)) <= 50  # 40 clips, and one sitting to spare
