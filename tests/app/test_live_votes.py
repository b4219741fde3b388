from datetime import UTC, datetime, timedelta
from random import Random

import pandas as pd
import pytest

from kolisten.collected import collect_from
from kolisten.evaluation.votes.importers.reading import tidy_votes
from kolisten.evaluation.votes.records import (
    Arrival,
    Decision,
    Enrolment,
    Haste,
    QuestionAnswer,
    Skip,
    StudyVersion,
    Withdrawal,
)
from kolisten.live_votes import LiveVotes
from kolisten.storage.database import Database
from kolisten.storage.votes import to_frame
from tests.helpers import make_vote

pytestmark = pytest.mark.slow


def some_records(rng, step, votes):
    listener, time = f"L-{rng.randrange(6)}", datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=step)
    about = {"study": "tones", "listener": listener, "time": time}
    vote = make_vote(**about, sentence=f"s{rng.randrange(9)}", reference=f"문장 {rng.randrange(9)}")
    clip = {"system": "alpha", "sentence": "s1", "clip_sha256": "0"}
    odd = [
        vote.model_copy(update={"held_out": True}),
        vote.model_copy(update={"time": time - timedelta(hours=1)}),
        vote.model_copy(update={"kind": "attention", "attention_passed": True, "allowed_failures": 0}),
        Skip(**about, **clip, skip_id=str(step), kind="attention"),
        Enrolment(**about, answers=(QuestionAnswer(question=f"q{step % 2}", answer="예"),)),
        Haste(**about, vote_id=rng.choice(votes or [vote]).vote_id, cause="too_soon", dropped=True),
        Withdrawal(listener=listener, time=time),
        vote.model_copy(update={"kind": "attention", "attention_passed": False, "allowed_failures": 0}),
        Decision(study="tones", time=time, action="retire", system=str(step), reason="worse"),
    ]
    votes.append(vote)
    if step == 15:
        return [Arrival(**about | {"listener": f"L-{number}"}, network="one") for number in range(9)]
    return [rng.choice(odd)] if rng.random() < 0.5 else [vote]


def test_the_live_table_is_always_the_one_that_an_export_gives(tmp_path):
    rng, live, votes = Random(0), LiveVotes(), []
    with Database(tmp_path) as database:
        for step in range(25):
            database.add(some_records(rng, step, votes))
            whole = tidy_votes(collect_from(database).votes)
            pd.testing.assert_frame_equal(live.read(database), whole, check_like=True, check_index_type=False)


def test_skips_and_manifests_follow_the_database(tmp_path):
    def skip(listener, minute):
        clip = {"system": "alpha", "sentence": "s1", "clip_sha256": "0"}
        time = datetime(2026, 1, 1, 0, minute, tzinfo=UTC)
        return Skip(study="tones", listener=listener, time=time, skip_id=listener, **clip)

    late, early, live = skip("L-1", 9), skip("L-2", 1), LiveVotes()
    manifest = StudyVersion(study="tones", manifest_sha256="0", manifest="", time=late.time)
    steps = [
        ([make_vote(), manifest, late], [late]),
        ([early], [early, late]),
        ([Withdrawal(listener="L-2", time=late.time)], [late]),
    ]
    with Database(tmp_path) as database:
        for added, skips in steps:
            database.add(added)
            live.read(database)
            origin = live.origin()
            pd.testing.assert_frame_equal(origin.skips, to_frame(skips))
            assert origin.manifests == [manifest]
