"""What the listener's page is shown. Nothing here names a system, text or file before its vote."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from pydantic_core import to_json

from kolisten.evaluation.listening.dealer import Dealer
from kolisten.evaluation.listening.item_pool import ItemPool
from kolisten.evaluation.listening.plays import PlayCounts
from kolisten.evaluation.listening.tokens import Trial
from kolisten.evaluation.scoring.result import Score
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.votes.records import Judgement, Vote
from kolisten.web.replies import Feedback, OpenTrial, StudyDescription, SystemSummary

# A rough pace: two plays of each clip, then the answer.
_PLAYS_A_TRIAL, _SECONDS_TO_RATE, _SECONDS_TO_TYPE = 2, 4, 11


def shown_title(study: Study) -> str:
    """The study's title, or nothing where it would tell listeners a system's name."""
    return "" if any(name.casefold() in study.title.casefold() for name in study.systems) else study.title


def describe_study(dealer: Dealer) -> StudyDescription:
    study, settings, test = dealer.study, dealer.study.settings, dealer.study.settings.listening_test
    return StudyDescription(
        id=_digest(study.id.encode()),
        title=shown_title(study),
        length=dealer.sitting_length,
        minutes=max(1, round(_seconds_a_trial(dealer.stock) * (dealer.sitting_length + settings.practice) / 60)),
        answer_limit=study.answer_limit,
        paid=settings.crowd is not None,
        invited=settings.invited,
        max_plays=settings.max_plays,
        scales=settings.scales,
        consent=settings.consent,
        consent_version=_digest(to_json(settings.consent)),
        questions=settings.questions,
        sound_check=settings.sound_check,
        practice=settings.practice,
        test=test.name,
        trial=test.trial,
        route="vote" if settings.writes_votes else "judge",
        dictates=settings.dictates,
        is_choice=test.is_choice,
        has_reference=test.needs_reference,
        scales_asked=settings.scales_asked,
        form_version=_digest(to_json([test.name, settings.dictates, settings.scales_asked])),
        language=settings.language,
    )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _seconds_a_trial(stock: ItemPool) -> float:
    typing = _SECONDS_TO_TYPE * stock.method.settings.dictates
    return typing + fmean(
        _PLAYS_A_TRIAL * sum(clip.seconds for clip in (*item.clips, item.reference) if clip)
        + _SECONDS_TO_RATE * len(item.clips)
        for item in stock.items.values()
    )


def describe_trial(trial: Trial, stock: ItemPool, plays: PlayCounts) -> OpenTrial:
    item, address, places = stock.items[trial.clip_key], f"clip/{trial.token}", range(len(trial.order) or 1)
    return OpenTrial(
        token=trial.token,
        practice=item.kind == "practice",
        clips=[f"{address}/{place}" if place else address for place in places],
        reference=f"{address}/reference" if item.reference else None,
        plays=[plays.of(trial, place) for place in places],
    )


def describe_vote(vote: Vote | Judgement, score: Score | None) -> Feedback | None:
    if score is None or vote.reveal == "none":
        return None
    as_written = score.matched == vote.reference
    return Feedback(
        reference=score.reference_marks if as_written else [(vote.reference, False)],
        variant=None if as_written else score.reference_marks,
        heard=score.heard_marks,
        cer=score.cer,
        cer_raw=score.cer_raw,
        system=(vote if isinstance(vote, Vote) else vote.clips[0]).system if vote.reveal == "all" else None,
    )


def describe_systems(votes: Iterable[Vote]) -> list[SystemSummary]:
    """How one listener rated and understood each system."""
    by_system: dict[str, list[Vote]] = defaultdict(list)
    for vote in votes:
        if vote.kind == "test":
            by_system[vote.system].append(vote)
    return [
        SystemSummary(name, len(own), fmean(vote.score for vote in own), _pooled_cer(own))
        for name, own in sorted(by_system.items())
    ]


def _pooled_cer(votes: Sequence[Vote]) -> float | None:
    first = [vote for vote in votes if vote.first_hearing]
    length = sum(vote.length for vote in first)
    return sum(vote.errors for vote in first) / length if length else None
