"""Counts plays as they start, so that no reload, second device or restart begins again from zero."""

import hashlib
from collections import OrderedDict
from datetime import datetime

from kolisten.evaluation.listening.tokens import Trial
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.votes.records import Play

MOST_CLIPS = 100_000


class PlayCounts:
    """By listener and clip, and not by trial: a trial that expired and is dealt again keeps its plays."""

    def __init__(self, study: Study) -> None:
        self.limit = study.settings.max_plays
        self._study, self._question = study, study.settings.question_id.encode()
        self._taps: OrderedDict[tuple[str, str], dict[str, int]] = OrderedDict()  # each tap's `before`, by its id

    def of(self, trial: Trial, place: int) -> int:
        return _count(self._taps.get((trial.listener, self._clip(trial, place)), {}))

    def next_play(self, trial: Trial, place: int, tap: str, before: int, now: datetime) -> Play | None:
        """The record of a tap, or None if the clip's plays are spent. `before` is the browser's own count."""
        clip = self._clip(trial, place)
        taps = self._taps.get((trial.listener, clip), {})
        if self.limit and tap not in taps and _count(taps | {tap: before}) > self.limit:
            return None
        return Play(study=self._study.id, listener=trial.listener, time=now, clip=clip, tap=tap, before=before)

    def apply(self, play: Play) -> None:
        if play.study in self._study.ids:
            self._taps.setdefault((play.listener, play.clip), {}).setdefault(play.tap, play.before)
            if len(self._taps) > MOST_CLIPS:
                self._taps.popitem(last=False)

    def _clip(self, trial: Trial, place: int) -> str:
        """The same in whatever order the clips are dealt. A check may play one clip twice."""
        key = trial.order[place] if trial.order else b""
        parts = self._question + trial.item_key + key + bytes([trial.order[:place].count(key), trial.practice])
        return hashlib.blake2b(parts, digest_size=8).hexdigest()


def _count(taps: dict[str, int]) -> int:
    """Taps that were made offline arrive in any order, and a server that lost its disk has missed some."""
    return max(len(taps), max(taps.values(), default=-1) + 1)
