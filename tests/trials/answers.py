"""Responses as the server makes them, without a server."""

from datetime import UTC, datetime, timedelta
from itertools import count

from kolisten.evaluation.trials.response import Answer, Response
from kolisten.evaluation.votes.records import StudyVersion

_ticks = count()


def tick():
    """Each time is later than the last."""
    return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=next(_ticks))


def served(study):
    return StudyVersion.of(study, tick())


def respond(kind, /, item, listener="L-1", score=None, clips=None, marks=(), **fields):
    """`score` is a number, or a function of a clip; by default the top of the scale."""
    clips, settings = clips or item.clips, kind.settings
    scales = settings.scales_asked
    of = score if callable(score) else lambda _: int(scales[0].high) if score is None else score
    scores = () if kind.seeks_faults else tuple(map(of, clips if kind.slides else clips[:1] * len(scales)))
    answer = Answer(item.text if settings.dictates else None, scores, (1,) * len(clips), 9, marks)
    assert not kind.answer_problem(clips, answer)
    time = tick()
    own = {"vote_id": f"{time.timestamp():.0f}", "study": kind.study.id, "listener": listener, "time": time}
    counts = {"errors": 0, "length": 8, "raw_errors": 0, "raw_length": 8} if settings.dictates else {}
    return Response(**kind.fields(item, clips, answer) | own | counts | {"sitting": 1, "position": 1} | fields)
