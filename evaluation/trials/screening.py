"""The screening of listeners that MUSHRA prescribes (ITU-R BS.1534-3), rating by rating."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from kolisten.evaluation.study.listening_tests import MID_ANCHOR
from kolisten.evaluation.study.scales import Scale

HIGH_RATING = 90  # per cent of the scale: the hidden reference must reach it, and the mid anchor must not pass it
MOST_FAILED = 0.15  # of a listener's trials
_MOST_DECEIVED = 0.25  # of a sentence's ratings; if more of its mid anchor's are high, the anchor is at fault

_Cause = Literal["hidden_reference", "mid_anchor"]


class Failure(NamedTuple):
    cause: _Cause
    failed: int
    trials: int


@dataclass(slots=True)
class _Anchor:
    """One sentence's mid anchor."""

    ratings: int = 0
    high: Counter[str] = field(default_factory=Counter)  # by listener

    @property
    def is_telling(self) -> bool:
        # Cutting at 7 kHz takes next to nothing from speech that was sampled at 16 kHz.
        return self.high.total() <= _MOST_DECEIVED * self.ratings


class Screen:
    def __init__(self, scale: Scale, hidden_reference: str) -> None:
        self.hidden_reference = hidden_reference
        self.watched = (hidden_reference, MID_ANCHOR)
        self._high = scale.low + (scale.high - scale.low) * HIGH_RATING / 100
        self._trials: Counter[tuple[str, str]] = Counter()  # by listener and system
        self._failed: Counter[tuple[str, str]] = Counter()
        self._anchors: dict[str, _Anchor] = defaultdict(_Anchor)

    def add(self, listener: str, system: str, sentence: str, score: float, step: int = 1) -> Collection[str]:
        """Adds a rating of a watched clip, or takes it back. Gives the listeners whose `failure` may have changed."""
        self._trials[listener, system] += step
        if system == self.hidden_reference:
            self._failed[listener, system] += step * (score < self._high)
            return (listener,)
        anchor = self._anchors[sentence]
        self._blame(anchor, -1)
        anchor.ratings += step
        if score > self._high:
            anchor.high[listener] += step
        self._blame(anchor, 1)
        return {listener, *anchor.high}

    def failure(self, listener: str) -> Failure | None:
        for cause, system in zip(get_args(_Cause), self.watched, strict=True):
            failed, trials = self._failed[listener, system], self._trials[listener, system]
            if failed > MOST_FAILED * trials:
                return Failure(cause, failed, trials)
        return None

    def _blame(self, anchor: _Anchor, step: int) -> None:
        for listener, ratings in anchor.high.items() if anchor.is_telling else ():
            self._failed[listener, MID_ANCHOR] += step * ratings
