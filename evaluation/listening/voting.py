"""Turns a listener's answer into the record that is stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from kolisten.evaluation.listening.progress import Progress
from kolisten.evaluation.listening.tokens import Trial
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.scoring.result import Score
from kolisten.evaluation.study.model import Clip, Study
from kolisten.evaluation.trials import trial_kind_for
from kolisten.evaluation.trials.base import Item
from kolisten.evaluation.votes.records import Judgement, Played, Skip, Vote
from kolisten.evaluation.votes.typed_text import has_digits, without_controls


@dataclass(frozen=True, slots=True)
class Answer:
    heard: str | None  # None where the study has no dictation
    scores: tuple[int, ...]  # one for each of the study's scales, or for each slider
    plays: int | tuple[int, ...]  # of each clip
    seconds: float

    def plays_of(self, place: int) -> int:
        return self.plays if isinstance(self.plays, int) else self.plays[place]


class Ballot:
    def __init__(self, study: Study, sitting_length: int) -> None:
        self._study, self._settings, self._sitting_length = study, study.settings, sitting_length
        self._method, self._scale = trial_kind_for(study), study.settings.scales_asked[0]
        self._readings = study.settings.readings.as_stored()
        self.scorer = scorer_for(self._readings, study.settings.language)

    def record(
        self, trial: Trial, clips: Sequence[Clip], answer: Answer, progress: Progress, now: datetime
    ) -> tuple[Vote | Judgement, Score | None]:
        """The record of an answer to these clips, which are in the page's order, and the score of its dictation."""
        study, settings = self._study, self._settings
        spoken = clips[0]
        heard = without_controls(answer.heard or "") if settings.dictates else None
        score = None if heard is None else self.scorer.score(spoken.text, heard, spoken.variants)
        sitting, position = progress.next_place(self._sitting_length)
        fields: dict[str, Any] = {
            "vote_id": trial.id,
            "study": study.id,
            "listener": trial.listener,
            "time": now,
            "sentence": spoken.sentence,
            "reference": spoken.text,
            "variants": spoken.variants,
            "category": spoken.category,
            "tags": spoken.tags,
            "entities": spoken.entities,
            "kind": spoken.kind,
            "first_hearing": spoken.text not in progress.history.texts,
            "held_out": spoken.held_out,
            "restricted": settings.restricted,
            "unblinded": progress.unblinded,
            "seconds": round(answer.seconds, 1),
            "sitting": sitting,
            "position": 0 if spoken.kind == "practice" else position,
            "manifest_sha256": study.manifest_sha256,
            "heard": heard,
            "reveal": settings.revealed,
        }
        if spoken.kind == "attention" and (rule := settings.attention):
            passed = self._method.passes(clips, answer.scores)
            fields["attention_passed"] = bool(score and score.cer <= rule.max_cer) if passed is None else passed
            fields["allowed_failures"] = rule.allowed_failures
        if score:
            fields |= {name: getattr(score, name) for name in ("errors", "length", "raw_errors", "raw_length")}
            fields |= {"scorer": self.scorer.signature, "readings": self._readings}
        if score and settings.writes_votes:
            return self._vote(fields, spoken, answer, score), score
        return self._judgement(fields, clips, answer), score

    def skip(self, trial: Trial, item: Item, plays: int, now: datetime) -> Skip:
        return Skip(
            skip_id=trial.id,
            study=self._study.id,
            listener=trial.listener,
            time=now,
            system=item.system,
            sentence=item.sentence,
            clip_sha256=item.sha256,
            kind=item.kind,
            plays=plays,
        )

    def _vote(self, fields: dict[str, Any], clip: Clip, answer: Answer, score: Score) -> Vote:
        scales: dict[str, int] = dict(zip(self._settings.scales, answer.scores, strict=False))
        return Vote(
            **fields,
            system=clip.system,
            clip_sha256=clip.sha256,
            score=answer.scores[0],
            score_naturalness=scales.get("naturalness"),
            score_clarity=scales.get("clarity"),
            cer=score.cer,
            cer_raw=score.cer_raw,
            digits_typed=has_digits(fields["heard"]),
            anchor=self._is_anchor(clip),
            plays=answer.plays_of(0),
            clip_seconds=round(clip.seconds, 2),
        )

    def _judgement(self, fields: dict[str, Any], clips: Sequence[Clip], answer: Answer) -> Judgement:
        settings, scale = self._settings, self._scale
        overall, scores = self._method.place_scores(answer.scores)
        played = tuple(
            Played(
                system=clip.system,
                clip_sha256=clip.sha256,
                seconds=round(clip.seconds, 2),
                plays=answer.plays_of(place),
                score=scores[place],
                anchor=self._is_anchor(clip),
            )
            for place, clip in enumerate(clips)
        )
        return Judgement(
            **fields,
            test=settings.test,
            scale_low=int(scale.low),
            scale_high=int(scale.high),
            question=scale.question.ko if scale.question else "",
            language=settings.language,
            clips=played,
            score=overall,
        )

    def _is_anchor(self, clip: Clip) -> bool:
        return clip.system in self._study.systems and self._study.systems[clip.system].anchor
