"""Counts plays as they start, so that neither a reload nor a second device begins again from zero."""

from collections import OrderedDict

from kolisten.evaluation.listening.tokens import Trial

MOST_CLIPS = 100_000


class PlayCounts:
    """Kept in memory, by listener and item: a trial that expired and is dealt again keeps its plays."""

    def __init__(self, limit: int | None) -> None:
        self.limit = limit
        self._plays: OrderedDict[tuple[str, bytes, int], tuple[int, str]] = OrderedDict()  # with the latest tap's id

    def of(self, trial: Trial, place: int) -> int:
        return self._plays.get((trial.listener, trial.clip_key, place), (0, ""))[0]

    def start(self, trial: Trial, place: int, tap: str, before: int = 0) -> bool:
        """Counts a play, unless the clip's plays are spent. `before` is the count that the browser remembers."""
        key = trial.listener, trial.clip_key, place
        count, latest_tap = self._plays.get(key, (0, ""))
        if tap == latest_tap:
            return True
        count = max(count, before)
        allowed = self.limit is None or count < self.limit
        self._plays[key] = (count + 1, tap) if allowed else (count, latest_tap)
        if len(self._plays) > MOST_CLIPS:
            self._plays.popitem(last=False)
        return allowed
