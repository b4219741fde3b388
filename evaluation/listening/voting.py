"""Turns a listener's answer into the record that is stored."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from kolisten.evaluation.files.text import without_controls
from kolisten.evaluation.listening.progress import ListenerProgress
from kolisten.evaluation.listening.tokens import Trial
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.scoring.result import Score
from kolisten.evaluation.study.model import Clip
from kolisten.evaluation.trials.base import TrialKind
from kolisten.evaluation.trials.items import Item
from kolisten.evaluation.trials.response import Answer, Response
from kolisten.evaluation.votes.records import Skip


class Ballot:
    def __init__(self, kind: TrialKind) -> None:
        self._kind, self._study, self._settings = kind, kind.study, kind.settings
        self._readings = kind.settings.readings.as_stored()
        self.scorer = scorer_for(self._readings, kind.settings.language)

    def record(
        self,
        trial: Trial,
        clips: Sequence[Clip],
        answer: Answer,
        progress: ListenerProgress,
        now: datetime,
        *,
        unblinded: bool = False,
    ) -> tuple[Response, Score | None]:
        """The record of an answer to these clips, which are in the page's order, and the score of its dictation."""
        kind, spoken = self._kind, clips[0]
        fields = kind.fields(kind.all_items[trial.item_key], clips, answer)
        sitting, position = progress.next_place(kind.sitting_length)
        fields |= {"sitting": sitting, "position": position}
        if trial.practice or spoken.kind == "practice":
            fields |= {"kind": "practice", "position": 0}
        score = self._score(spoken, answer.heard) if self._settings.dictates else None
        if score:
            fields |= {name: getattr(score, name) for name in ("errors", "length", "raw_errors", "raw_length")}
            fields |= {"scorer": self.scorer.signature, "readings": self._readings}
        response = Response(
            **fields,
            **(trial.draw._asdict() if trial.draw else {}),
            **self._check(clips, answer, score),
            vote_id=trial.id,
            study=self._study.id,
            listener=trial.listener,
            time=now,
            first_hearing=spoken.text not in progress.history.texts,
            unblinded=unblinded,
        )
        return response, score

    def skip(self, trial: Trial, item: Item, plays: int, now: datetime) -> Skip:
        return Skip(
            skip_id=trial.id,
            study=self._study.id,
            listener=trial.listener,
            time=now,
            system=item.system,
            sentence=item.sentence,
            clip_sha256=item.sha256,
            kind="practice" if trial.practice else item.kind,
            plays=plays,
        )

    def _score(self, clip: Clip, heard: str | None) -> Score:
        meant = self.scorer.as_meant(without_controls(heard or ""), clip.text, clip.variants)
        return self.scorer.score(clip.text, meant, clip.variants)

    def _check(self, clips: Sequence[Clip], answer: Answer, score: Score | None) -> dict[str, Any]:
        """The fields of an attention check."""
        if clips[0].kind != "attention" or not (rule := self._settings.attention):
            return {}
        if (passed := self._kind.passes(clips, answer)) is None:
            passed = score is not None and score.cer <= rule.max_cer
        return {"attention_passed": passed, "allowed_failures": rule.allowed_failures}
