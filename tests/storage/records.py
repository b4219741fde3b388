"""A study for each kind of test, and one record of each kind."""

import json
from datetime import UTC, datetime
from uuid import uuid4

from kolisten.evaluation.study.listening_tests import LOW_ANCHOR, REFERENCE, TESTS
from kolisten.evaluation.trials.response import Played, Response
from kolisten.evaluation.votes import records
from kolisten.storage.stored import FOLDERS, to_line
from tests.helpers import SENTENCES, make_vote, write_study, write_tone


def write_study_of(test, folder, sentences=SENTENCES, systems=("alpha", "bravo"), **settings):
    """A study of tones whose id is the test's name, with the references and anchors that the test needs."""
    path = write_study(folder, sentences, systems, test=test, **settings) / "manifest.json"
    roles = [REFERENCE, LOW_ANCHOR] if test == "mushra" else [REFERENCE] if TESTS[test].needs_reference else []
    companions = [
        {"role": role, "sentence": f"s{number}", "file": f"companions/{role}-{number}.flac"}
        for role in roles
        for number in range(1, len(sentences) + 1)
    ]
    for place, companion in enumerate(companions):
        write_tone(folder / companion["file"], pitch=1500 + 7 * place)
    manifest = json.loads(path.read_bytes()) | {"id": test} | ({"companions": companions} if companions else {})
    path.write_text(json.dumps(manifest, ensure_ascii=False), encoding="utf-8")
    return folder


def make_judgement(test="cmos", clips=None, **fields):
    """`clips` are a study's; by default, as many made-up ones as the test plays."""
    trial, scale = TESTS[test].trial, TESTS[test].scale
    heard = [(clip.system, clip.sha256) for clip in clips or ()] or [("alpha", "a" * 64), ("bravo", "b" * 64)]
    played = [
        Played(
            system=system, clip_sha256=digest, seconds=1, plays=1, score=4 if trial in ("rating", "mushra") else None
        )
        for system, digest in heard[: 1 if trial in ("rating", "proofreading") else None]
    ]
    defaults = {
        "vote_id": uuid4().hex, "study": "tones", "listener": "L-1", "time": datetime.now(UTC), "test": test,
        "scale_low": scale.low, "scale_high": scale.high, "question": "어느 쪽", "language": "ko", "sentence": "s1",
        "reference": SENTENCES[0], "clips": played, "score": {"comparison": -1, "rating": 4}.get(trial), "seconds": 9,
        "sitting": 1, "position": 1,
    }  # fmt: skip
    return Response(**defaults | fields)


def one_of_each_kind(listener="L-1", study="tones"):
    of_study = {"study": study, "time": datetime.now(UTC)}
    own = {**of_study, "listener": listener}
    manifest = json.dumps([{"system": "alpha", "text": "가", "file": "1.flac"}])
    made = [
        records.StudyVersion(**of_study, manifest_sha256="m", manifest=manifest),
        records.Consent(**own, ko="동의", en="I agree"),
        records.Enrolment(**own, answers=[{"question": "native", "answer": "예"}]),
        vote := make_vote(**own),
        make_judgement(**own),
        records.Haste(**own, vote_id=vote.vote_id, cause="too_soon", dropped=True),
        records.Skip(**own, skip_id=uuid4().hex, system="alpha", sentence="s2", clip_sha256="c"),
        records.Completion(**own, votes=2, complete=True, systems_named=False),
        records.Decision(**of_study, action="retire", system="bravo", reason="worse"),
        records.Arrival(**own, network="n"),
        records.Play(**own, clip="c", tap="t"),
        records.Withdrawal(time=own["time"], listener="L-earlier"),
    ]  # fmt: skip
    assert {to_line(record)[0] for record in made} == set(FOLDERS), "add the new kind of record here"
    return made
