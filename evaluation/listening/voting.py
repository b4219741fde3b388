"""Turns a listener's answer into the record that is stored."""

from dataclasses import dataclass
from datetime import datetime

from evaluation.listening.progress import Progress
from evaluation.listening.records import Skip, Vote
from evaluation.listening.tokens import Trial
from evaluation.scoring.result import Score
from evaluation.scoring.scorer import Scorer
from evaluation.study.model import Clip, Study


@dataclass(frozen=True, slots=True)
class Answer:
    heard: str
    scores: tuple[int, ...]  # one for each of the study's scales, or the one score
    plays: int
    seconds: float


class Ballot:
    def __init__(self, study: Study, sitting_length: int) -> None:
        self._study, self._sitting_length = study, sitting_length
        readings = study.settings.readings
        self._readings = readings.as_stored()
        self.scorer = Scorer(readings)

    def vote(self, trial: Trial, clip: Clip, answer: Answer, progress: Progress, now: datetime) -> tuple[Vote, Score]:
        study, settings = self._study, self._study.settings
        score = self.scorer.score(clip.text, answer.heard, clip.variants)
        sitting, position = progress.next_place(self._sitting_length)
        scales: dict[str, int] = dict(zip(settings.scales, answer.scores, strict=False))
        rule = settings.attention if clip.kind == "attention" else None
        vote = Vote(
            vote_id=trial.id,
            study=study.id,
            listener=trial.listener,
            time=now,
            system=clip.system,
            sentence=clip.sentence,
            clip_sha256=clip.sha256,
            reference=clip.text,
            variants=clip.variants,
            category=clip.category,
            tags=clip.tags,
            entities=clip.entities,
            heard=answer.heard,
            score=answer.scores[0],
            score_naturalness=scales.get("naturalness"),
            score_clarity=scales.get("clarity"),
            cer=score.cer,
            errors=score.errors,
            length=score.length,
            cer_raw=score.cer_raw,
            raw_errors=score.raw_errors,
            raw_length=score.raw_length,
            scorer=self.scorer.signature,
            readings=self._readings,
            kind=clip.kind,
            attention_passed=score.cer <= rule.max_cer if rule else None,
            allowed_failures=rule.allowed_failures if rule else None,
            first_hearing=clip.text not in progress.history.texts,
            digits_typed=any(character.isdigit() for character in answer.heard),
            held_out=clip.held_out,
            restricted=settings.restricted,
            unblinded=progress.unblinded,
            anchor=study.systems[clip.system].anchor,
            reveal=settings.reveal,
            plays=answer.plays,
            seconds=round(answer.seconds, 1),
            clip_seconds=round(clip.seconds, 2),
            sitting=sitting,
            position=0 if clip.kind == "practice" else position,
            manifest_sha256=study.manifest_sha256,
        )
        return vote, score

    def skip(self, trial: Trial, clip: Clip, plays: int, now: datetime) -> Skip:
        return Skip(
            skip_id=trial.id,
            study=self._study.id,
            listener=trial.listener,
            time=now,
            system=clip.system,
            sentence=clip.sentence,
            clip_sha256=clip.sha256,
            kind=clip.kind,
            plays=plays,
        )
