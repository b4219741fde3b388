"""Tells, by the server's clock, whether an answer can have followed a hearing. In doubt, it can."""

from collections import OrderedDict
from datetime import datetime

from kolisten.evaluation.listening.progress import Latest
from kolisten.evaluation.listening.tokens import Trial

MOST_TRIALS = 100_000
_SHARE_NEEDED = 0.9  # of a clip's length; the rest allows for its silent end, and for two servers' clocks


class Fetches:
    """The clips that were dealt and have not been fetched.

    Nothing is known of a trial that another process dealt, so a vote on it after a restart is not doubted.
    """

    def __init__(self) -> None:
        self._awaited: OrderedDict[str, set[int]] = OrderedDict()

    def expect(self, trial_id: str, clips: int) -> None:
        self._awaited[trial_id] = set(range(clips))
        if len(self._awaited) > MOST_TRIALS:
            self._awaited.popitem(last=False)

    def note(self, trial_id: str, place: int) -> None:
        awaited = self._awaited.get(trial_id, set())
        awaited.discard(place)
        if not awaited:
            self.forget(trial_id)

    def forget(self, trial_id: str) -> None:
        self._awaited.pop(trial_id, None)

    def is_missing(self, trial_id: str) -> bool:
        return trial_id in self._awaited


def is_too_soon(trial: Trial, seconds_needed: float, previous: Latest | None, now: datetime) -> bool:
    """Counts from the listener's previous answer, or from the deal if that is later or there is none.

    The previous answer may have waited for the network while this trial was being heard. So it is taken to have ended
    when its own time was up, counted from this deal, where that is before it arrived.
    """
    began = trial.dealt
    if previous:
        began = max(began, min(previous.time.timestamp(), trial.dealt + previous.seconds))
    # A negative time means that a clock was set back, which is not the listener's doing.
    return 0 <= now.timestamp() - began < _SHARE_NEEDED * seconds_needed
