"""What the listener's page is shown. Nothing here names a system, text or file before its vote."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from evaluation.listening.records import Vote
from evaluation.scoring.result import Score
from evaluation.study.model import Study
from kolisten.web.protocol import Reply

# A rough pace: two plays of a clip, then typing and rating.
_PLAYS_A_TRIAL, _SECONDS_TO_ANSWER = 2, 15


def shown_title(study: Study) -> str:
    """The study's title, or nothing where it would tell listeners a system's name."""
    return "" if any(name.casefold() in study.title.casefold() for name in study.systems) else study.title


def describe_study(study: Study, sitting_length: int) -> Reply:
    settings = study.settings
    seconds = _PLAYS_A_TRIAL * fmean(clip.seconds for clip in study.clips) + _SECONDS_TO_ANSWER
    return {
        "id": hashlib.sha256(study.id.encode()).hexdigest()[:12],
        "title": shown_title(study),
        "length": sitting_length,
        "minutes": max(1, round(seconds * (sitting_length + settings.practice) / 60)),
        "answer_limit": study.answer_limit,
        "paid": settings.crowd is not None,
        **settings.model_dump(include={"max_plays", "scales", "consent", "questions", "sound_check", "practice"}),
    }


def describe_vote(vote: Vote, score: Score) -> Reply | None:
    if vote.reveal == "none":
        return None
    as_written = score.matched == vote.reference
    return {
        "reference": score.reference_marks if as_written else [(vote.reference, False)],
        "variant": None if as_written else score.reference_marks,
        "heard": score.heard_marks,
        "cer": score.cer,
        "cer_raw": score.cer_raw,
        "system": vote.system if vote.reveal == "all" else None,
    }


def describe_systems(votes: Sequence[Vote]) -> list[Reply]:
    """How one listener rated and understood each system."""
    by_system: dict[str, list[Vote]] = defaultdict(list)
    for vote in votes:
        if vote.kind == "test":
            by_system[vote.system].append(vote)
    return [
        {"name": name, "votes": len(own), "score": fmean(vote.score for vote in own), "cer": _pooled_cer(own)}
        for name, own in sorted(by_system.items())
    ]


def _pooled_cer(votes: Sequence[Vote]) -> float | None:
    first = [vote for vote in votes if vote.first_hearing]
    length = sum(vote.length for vote in first)
    return sum(vote.errors for vote in first) / length if length else None
