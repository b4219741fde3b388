from collections import Counter
from datetime import UTC, datetime
from random import Random

import pytest

from kolisten.evaluation.listening import dealer
from kolisten.evaluation.votes.records import Completion, Withdrawal
from tests.listening.simulated import Room, make_clips


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_a_crowd_leaves_clips_at_most_two_votes_apart(seed):
    room = Room(make_clips(100), seed)
    turns = [f"L-{n}" for n in range(200)] * 20
    Random(seed).shuffle(turns)
    votes = [room.vote(listener) for listener in turns]
    counts = Counter((vote.system, vote.sentence) for vote in votes)
    assert len(counts) == 200
    assert max(counts.values()) - min(counts.values()) <= 2
    assert all(vote.first_hearing for vote in votes)


def test_repeats_come_last_and_then_nothing_is_left():
    room = Room(make_clips(3), sitting=4)
    votes = [room.vote("me", more=True) for _ in range(6)]
    assert [vote.first_hearing for vote in votes] == [True] * 3 + [False] * 3
    assert [(vote.sitting, vote.position) for vote in votes] == [(1, 1), (1, 2), (1, 3), (1, 4), (2, 1), (2, 2)]
    assert room.stage("me") == "exhausted"


def test_nothing_is_fetched_past_a_sittings_end():
    room = Room(make_clips(10), sitting=3)
    sizes = []
    for _ in range(3):
        sizes.append(len(room.dealt("me")))
        room.vote("me")
    assert sizes == [2, 2, 1]
    assert room.stage("me") == "break"
    assert len(room.dealt("me", more=True)) == 2


def test_open_trials_hold_their_clips_until_they_expire():
    room = Room(make_clips(4, "a"))
    abandoned = room.dealt("gone")
    assert not {room.vote("one").sentence, room.vote("one").sentence} & {clip.sentence for clip in abandoned}
    room.now += dealer.HOLD_SECONDS + 1
    assert set(room.dealt("two")) == set(abandoned)


def test_abandoned_trials_take_bounded_room(monkeypatch):
    monkeypatch.setattr(dealer, "MOST_HANDS", 50)
    room = Room(make_clips(10))
    first = room.sittings.deal("first").trials
    for number in range(500):
        room.sittings.deal(f"visitor-{number}")
    assert len(room.dealer._hands) == 50
    assert not room.dealer.tally.knows("visitor-499")
    assert room.sittings.deal("first", [trial.token for trial in first]).trials == first


def test_a_browsers_trials_are_taken_back_after_a_restart_but_not_anothers():
    room = Room(make_clips(10))
    room.vote("me")
    held = room.sittings.deal("me").trials
    tokens = [trial.token for trial in held]
    room.restart()
    assert room.sittings.deal("me", tokens).trials == held
    assert not set(room.sittings.deal("other", tokens).trials) & set(held)
    assert room.vote("me").position == 2


@pytest.mark.parametrize(("plays", "first_hearing"), [(0, True), (1, False)])
def test_a_skipped_clip_is_heard_only_if_it_played(plays, first_hearing):
    room = Room(make_clips(1))
    skip = room.skip("me", plays)
    vote = room.vote("me")
    assert (vote.position, vote.first_hearing) == (1, first_hearing)
    assert vote.system != skip.system


def test_practice_comes_first_and_is_not_part_of_the_sitting():
    room = Room(make_clips(10) + make_clips(3, kind="practice"), practice=2, sitting=2)
    votes = [room.vote("me") for _ in range(4)]
    assert [(vote.kind, vote.position) for vote in votes] == [("practice", 0)] * 2 + [("test", 1), ("test", 2)]
    assert room.stage("me") == "break"


def test_each_sitting_has_its_share_of_checks_at_any_place():
    room = Room(make_clips(30) + make_clips(5, kind="attention"), attention={"rate": 0.2}, sitting=10)
    places = Counter()
    for number in range(60):
        checks = [vote for _ in range(10) if (vote := room.vote(f"L-{number}")).kind == "attention"]
        assert len(checks) == 2
        assert all(vote.attention_passed for vote in checks)
        places.update(vote.position for vote in checks)
    assert set(places) == set(range(1, 11))


def test_the_study_closes_at_its_target_without_counting_excluded_or_withdrawn_listeners():
    attention = {"rate": 0.5, "allowed_failures": 0}
    room = Room(make_clips(2, "a") + make_clips(1, "a", "attention"), attention=attention, target_votes=1)
    for _ in range(3):
        room.vote("careless", heard="", more=True)
    assert room.stage("good") == "trial"
    while not room.dealer.closure:
        room.vote("good", more=True)
    assert room.stage("late") == "closed"
    room.store(Withdrawal(listener="good", time=datetime.now(UTC)))
    assert room.stage("late") == "trial"


def test_a_paid_listener_ends_their_sitting_after_the_study_closes_and_gets_no_second():
    room = Room(make_clips(3, "a"), target_votes=1, sitting=2, crowd={})
    for listener in ("one", "one", "two"):
        room.vote(listener)
    assert [room.stage(listener, more=True) for listener in ("one", "two", "three")] == ["break", "trial", "closed"]


@pytest.mark.parametrize(("reveal", "marks"), [("answer", [False, False, True]), ("all", [False, True, True])])
def test_votes_after_systems_were_named_are_marked(reveal, marks):
    room = Room(make_clips(5), reveal=reveal, sitting=2)
    votes = [room.vote("me"), room.vote("me")]
    room.store(Completion(study="room", listener="me", time=votes[0].time, votes=2, complete=True, systems_named=True))
    assert room.stage("me") == "finished"
    assert [vote.unblinded for vote in [*votes, room.vote("me", more=True)]] == marks


def test_the_first_scale_also_fills_score():
    vote = Room(make_clips(1), scales=["clarity", "naturalness"]).vote("me")
    assert (vote.score, vote.score_clarity, vote.score_naturalness) == (7, 7, 3)


def test_a_check_is_spoken_by_the_anchor_where_there_is_one():
    clips = make_clips(30) + make_clips(5, ("a", "human"), "attention")
    room = Room(clips, attention={"rate": 0.5}, sitting=10)
    votes = [room.vote("L-1") for _ in range(10)]
    assert [vote.system for vote in votes if vote.kind == "attention"] == ["human"] * 5


def test_a_check_that_is_due_comes_even_if_skips_use_up_the_other_clips():
    for seed in range(10):
        room = Room(make_clips(4, "a") + make_clips(1, "a", "attention"), seed, attention={})
        while room.dealt("me")[0].kind == "test":
            room.skip("me")
        assert room.vote("me").kind == "attention"
