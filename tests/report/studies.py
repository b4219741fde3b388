"""Studies of every kind of test, with the records that their listeners would have left."""

from datetime import UTC, datetime, timedelta
from itertools import permutations
from random import Random

from kolisten.evaluation.study.listening_tests import REFERENCE
from kolisten.evaluation.study.manifest import load_study
from kolisten.evaluation.votes.importers.reading import tidy_votes
from kolisten.evaluation.votes.records import Enrolment, Judgement, Played, QuestionAnswer, StudyVersion
from kolisten.report.build import report_on
from kolisten.report.loading import Loaded, Origin, Request
from kolisten.storage.frames import votes_frame
from tests.helpers import write_study

START = datetime(2026, 1, 1, tzinfo=UTC)
QUALITY = {"alpha": 0.8, "bravo": 0.5, "charlie": 0.2}  # from the bottom of a scale to its top
NATIVE = {"id": "native", "text": {"ko": "한국어가 모국어인가요?", "en": "Is Korean your native language?"}}


def study_of(folder, test="mos", **settings):
    """Its manifest declares the test only where that needs no reference recordings."""
    declared = {"test": test} if test in ("mos", "cmos", "ab") else {}
    return load_study(write_study(folder, systems=tuple(QUALITY), **declared, **settings))


def judgements(study, test=None, listeners=12, pairs=None):
    """Each listener answers every trial of the study, a minute apart, and a day after the listener before."""
    settings = study.settings.model_copy(update={"test": test or study.settings.test})
    scale, kind, rng = settings.scales_asked[0], settings.listening_test.trial, Random(0)
    clips = {(clip.system, clip.sentence): clip for clip in study.clips}
    lineups = {
        "rating": [(system,) for system in QUALITY],
        "comparison": pairs or list(permutations(QUALITY, 2)),
        "mushra": [(*QUALITY, REFERENCE)],
    }

    def point(share):
        return round(scale.low + (scale.high - scale.low) * min(max(share + rng.gauss(0, 0.15), 0), 1))

    def played(system, sentence):
        clip = clips.get((system, sentence))
        score = None if kind == "comparison" else point(QUALITY[system]) if clip else 100
        return Played(system=system, clip_sha256=clip.sha256 if clip else "0" * 64, seconds=0.3, plays=1, score=score)

    trials = [(clip, lineup) for clip in study.clips if clip.system == "alpha" for lineup in lineups[kind]]
    return [
        Judgement(
            vote_id=f"j{listener}-{position}", study=study.id, listener=f"L{listener}",
            time=START + timedelta(days=listener, minutes=position), test=settings.test,
            scale_low=scale.low, scale_high=scale.high, question=scale.question.ko, language=settings.language,
            sentence=clip.sentence, reference=clip.text, clips=[played(system, clip.sentence) for system in lineup],
            score=point(0.5 + (QUALITY[lineup[1]] - QUALITY[lineup[0]]) * 0.6) if kind == "comparison" else None,
            seconds=9, sitting=1, position=position, manifest_sha256=study.manifest_sha256,
        )
        for listener in range(listeners)
        for position, (clip, lineup) in enumerate(trials, 1)
    ]  # fmt: skip


def enrolments(study, natives=9, listeners=12):
    def answers(listener):
        return [QuestionAnswer(question="native", answer="예" if listener < natives else "아니요")]

    return [Enrolment(study=study.id, listener=f"L{n}", time=START, answers=answers(n)) for n in range(listeners)]


def version_of(study):
    return StudyVersion(study=study.id, time=START, manifest_sha256=study.manifest_sha256, manifest=study.manifest_text)


def report_of(records, study=None, origin=None, **request):
    return report_on(Loaded(tidy_votes(votes_frame(records)), study, origin or Origin()), Request(**request))
