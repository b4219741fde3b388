"""What the listener's page is shown. Nothing here names a system or a file, or gives a hidden text, before its vote."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from pydantic_core import to_json

from kolisten.evaluation.listening.dealer import Dealer
from kolisten.evaluation.listening.programme import Programme
from kolisten.evaluation.listening.tokens import Trial
from kolisten.evaluation.scoring.result import Score, capped
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.trials.response import MOST_COMMENT, Response
from kolisten.web.replies import Feedback, OpenTrial, ProgrammeDescription, StudyDescription, SystemSummary

# A rough pace: two plays of each clip, then the answer.
_PLAYS_A_TRIAL, _SECONDS_TO_RATE, _SECONDS_TO_TYPE = 2, 4, 11


def shown_title(study: Study, *beside: Study) -> str:
    """The study's title, or nothing where it would name one of its systems, or of the studies `beside` it."""
    names = (name for each in (study, *beside) for name in each.systems)
    return "" if any(name.casefold() in study.title.casefold() for name in names) else study.title


def describe_programme(parts: Sequence[StudyDescription]) -> ProgrammeDescription:
    return ProgrammeDescription(parts[0].id, parts[0].title, sum(part.minutes for part in parts))


def describe_study(dealer: Dealer, programme: Programme) -> StudyDescription:
    study, settings, shared = dealer.study, dealer.study.settings, programme.settings
    test = settings.listening_test
    return StudyDescription(
        id=_digest(study.id.encode()),
        title=shown_title(study, *programme.studies),
        length=dealer.sitting_length,
        minutes=max(1, round(_seconds_a_trial(dealer) * (dealer.sitting_length + dealer.practice) / 60)),
        answer_limit=study.answer_limit,
        paid=shared.crowd is not None,
        invited=shared.invited,
        max_plays=settings.max_plays,
        scales=settings.scales,
        consent=shared.consent,
        consent_version=_digest(to_json(shared.consent)),
        questions=shared.questions,
        sound_check=shared.sound_check,
        practice=dealer.practice,
        test=test.name,
        trial=test.trial,
        dictates=settings.dictates,
        is_choice=test.is_choice,
        has_reference=test.needs_reference,
        scales_asked=settings.scales_asked,
        form_version=_digest(to_json([test.name, settings.dictates, settings.scales_asked])),
        language=settings.language,
        show_text=settings.show_text,
        comments=settings.comments,
        comment_limit=MOST_COMMENT,
        leaderboard=settings.leaderboard,
    )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _seconds_a_trial(dealer: Dealer) -> float:
    typing = _SECONDS_TO_TYPE * dealer.study.settings.dictates
    return typing + fmean(
        _PLAYS_A_TRIAL * sum(clip.seconds for clip in (*item.clips, item.reference) if clip)
        + _SECONDS_TO_RATE * len(item.clips)
        for item in dealer.pool.items.values()
    )


def describe_trial(trial: Trial, dealer: Dealer) -> OpenTrial:
    item, clips = dealer.pool.items[trial.item_key], dealer.pool.clips_of(trial)
    address, places, shown = f"clip/{trial.token}", range(len(clips)), dealer.kind.text_of(clips)
    return OpenTrial(
        token=trial.token,
        practice=trial.practice or item.kind == "practice",
        clips=[f"{address}/{place}" if place else address for place in places],
        reference=f"{address}/reference" if item.reference else None,
        plays=[dealer.plays.of(trial, place) for place in places],
        text=shown.text,
        words=shown.words,
        instruction=shown.instruction,
    )


def describe_vote(response: Response, score: Score | None) -> Feedback | None:
    if score is None or response.reveal == "none":
        return None
    as_written, (matched, heard) = score.matched == response.reference, score.marks
    return Feedback(
        reference=matched if as_written else [(response.reference, False)],
        variant=None if as_written else matched,
        heard=heard,
        cer=score.cer,
        cer_raw=score.cer_raw,
        system=response.system if response.reveal == "all" else None,
    )


def describe_systems(dictations: Iterable[Response]) -> list[SystemSummary]:
    """How one listener rated and understood each system."""
    by_system: dict[str, list[Response]] = defaultdict(list)
    for response in dictations:
        if response.kind == "test":
            by_system[response.system].append(response)
    return [
        SystemSummary(name, len(own), fmean(each.score or 0 for each in own), _pooled_cer(own))
        for name, own in sorted(by_system.items())
    ]


def _pooled_cer(dictations: Sequence[Response]) -> float | None:
    counts = [(each.errors or 0, each.length) for each in dictations if each.first_hearing and each.length]
    length = sum(length for _, length in counts)
    return float(sum(capped(*pair) for pair in counts)) / length if length else None
