"""A proofreading is dealt where the faults are likely, and its answers say how they were drawn."""

from collections import Counter
from dataclasses import replace

import pytest

from kolisten.evaluation.votes.records import Haste
from tests.listening.simulated import Room, make_clips, make_study


def cers_of(system, suspects, erring=(), sentences=200):
    return {(system, f"test{n}"): 0.5 if n in suspects else 0.05 if n in erring else 0 for n in range(sentences)}


def marking(*faulty):
    return lambda clips: {"scores": (), "marks": (0,) if (clips[0].system, clips[0].sentence) in faulty else ()}


def listen(room, answers, *faulty, team="L"):
    """Five colleagues take turns."""
    votes = [room.vote(f"{team}-{n % 5}", more=True, script=marking(*faulty)) for n in range(answers)]
    for n in range(5):
        room.sittings.release(f"{team}-{n}")
    return votes


def test_half_of_the_draws_go_to_the_worst_tenth_and_each_records_its_group():
    room = Room(make_clips(200, "a"), test="proofread", cers=cers_of("a", range(20), range(20, 80)))
    votes = listen(room, 30)
    groups = Counter((vote.group, vote.group_size) for vote in votes)
    assert groups == pytest.approx({("suspect", 20): 15, ("error", 60): 5, ("clean", 120): 10}, abs=1)
    assert len({vote.sentence for vote in votes}) == 30
    assert {(vote.round, vote.round_size) for vote in votes} == {(votes[0].round, 200)}


def test_without_transcripts_clips_are_drawn_evenly():
    votes = listen(Room(make_clips(50, "ab"), test="proofread"), 100)
    assert Counter((vote.system, vote.group, vote.group_size) for vote in votes) == pytest.approx(
        {("a", "all", 50): 50, ("b", "all", 50): 50}, abs=5
    )


@pytest.mark.parametrize(
    ("marks", "hearings"),
    [([(), ()], 1), ([(0,), (0, 1)], 2), ([(0,), (), ()], 3), ([(0,), (1,), (2,)], 3)],
    ids=["clean", "confirmed", "a slip", "no two agree"],
)
def test_a_marked_clip_is_dealt_to_others_until_two_agree_or_three_have_heard_it(marks, hearings):
    room = Room(make_clips(50, "a"), test="proofread", sitting=1)
    votes = []
    for number, marked in enumerate([*marks, ()]):
        room.restart()
        votes.append(room.vote(f"L-{number}", scores=(), marks=marked))
    own = [vote for vote in votes if vote.sentence == votes[0].sentence]
    assert [vote.group for vote in own] == ["all", "", ""][:hearings]


def test_a_clip_whose_drawn_answer_does_not_count_is_drawn_again():
    room = Room(make_clips(3, "a"), test="proofread", sitting=1)
    hasty = room.vote("script", scores=(), marks=(0,))
    marked = hasty.model_dump(include={"study", "listener", "vote_id", "time"})
    room.store(Haste(**marked, cause="too_soon", dropped=True))
    assert sorted((vote.sentence, vote.group) for vote in listen(room, 3)) == [(f"test{n}", "all") for n in range(3)]


def test_a_restart_goes_on_with_the_round_and_new_transcripts_group_only_what_is_left():
    room = Room(make_clips(200, "a"), test="proofread", cers=cers_of("a", range(20)))
    before = listen(room, 10)
    room.restart()
    before += listen(room, 10)
    assert len({(vote.round, vote.group, vote.group_size) for vote in before}) == 2
    room.cers = cers_of("a", range(10, 30))
    room.restart()
    after = listen(room, 10)
    room.restart()
    after += listen(room, 10)
    heard = {vote.sentence for vote in before}
    left = len({f"test{n}" for n in range(10, 30)} - heard)
    assert {(vote.group, vote.group_size) for vote in after} == {("suspect", left), ("clean", 180 - left)}
    assert {(vote.round > before[0].round, vote.round_size) for vote in after} == {(True, 180)}
    assert not heard & {vote.sentence for vote in after}


@pytest.mark.parametrize("change", [{"text": "고친 문장"}, {"sha256": "anew"}])
def test_mending_a_marked_clip_begins_a_new_round_that_has_it(change):
    clips = make_clips(40, "a")
    room = Room(clips, test="proofread")
    first, *_ = listen(room, 10)
    mended = [replace(clip, **change) if clip.sentence == first.sentence else clip for clip in clips]
    room.restart(make_study(mended, test="proofread"))
    assert {(vote.round > first.round, vote.round_size) for vote in listen(room, 5)} == {(True, 31)}


def test_a_new_release_first_rechecks_what_was_faulty_and_hears_each_twice():
    faulty = [("v1", f"test{n}") for n in (3, 14, 15)]
    room = Room(make_clips(20, ["v1"]), test="proofread")
    listen(room, 40, *faulty)
    room.restart(make_study(make_clips(20, ["v1", "v2"]), test="proofread"))
    votes = [vote for number in range(2) for vote in room.sit(f"M-{number}", script=marking())]
    assert {(vote.system, vote.sentence, vote.group, vote.group_size) for vote in votes[:3]} == {
        ("v2", sentence, "recheck", 3) for _, sentence in faulty
    }
    assert {(vote.sentence, vote.group) for vote in votes[20:23]} == {(sentence, "") for _, sentence in faulty}
    assert {vote.group_size for vote in votes if vote.system == "v2" and vote.group == "all"} == {17}


def test_faults_that_are_found_later_in_another_system_are_rechecked_in_a_new_round():
    room = Room(make_clips(1000, "ab"), test="proofread")
    faulty = [("a", f"test{n}") for n in range(0, 1000, 10)]
    votes = listen(room, 500, *faulty)
    rechecked = [vote for vote in votes if vote.group == "recheck"]
    assert rechecked
    assert all(vote.system == "b" and ("a", vote.sentence) in faulty for vote in rechecked)
    assert len({vote.round for vote in votes if vote.system == "b" and vote.group}) == 2
