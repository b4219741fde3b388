"""When the sync may talk to the Hub."""

import math
from collections.abc import Callable

INTERVAL_SECONDS = 180.0
FIRST_RETRY_SECONDS = 2.0
LONGEST_RETRY_SECONDS = 300.0
LONGEST_ASKED_WAIT_SECONDS = 3600
HOUR = 3600


class Backoff:
    """Waits that double after each failure, and are never shorter than the Hub asks."""

    def __init__(self, longest: float = math.inf) -> None:
        self._longest, self._last = min(longest, LONGEST_RETRY_SECONDS), 0.0

    def next_wait(self, retry_after: float) -> float:
        self._last = min(2 * self._last or FIRST_RETRY_SECONDS, self._longest)
        return max(self._last, min(retry_after, LONGEST_ASKED_WAIT_SECONDS))


class _Allowance:
    """A token bucket."""

    def __init__(self, most: int, an_hour: int, now: float) -> None:
        self._gap = HOUR / an_hour
        self._span = (most - 1) * self._gap
        self.ready = now - self._span

    def spend(self, now: float) -> None:
        self.ready = max(self.ready, now - self._span) + self._gap


class Schedule:
    """Every few minutes and on request, within the Hub's limits, and ever more slowly while it fails."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._due = self._not_before = clock()
        self._backoff = Backoff()
        self._urgent = False
        # 9 + 50, and the flush at shutdown, make 60 in any hour.
        self._hourly = _Allowance(most=9, an_hour=50, now=clock())
        # A repo slows down after a few thousand commits. This allows 3,480 in a month that never rests.
        self._monthly = _Allowance(most=600, an_hour=4, now=clock())

    def request(self, *, urgent: bool = False) -> None:
        """Urgent is for someone who waits for a completion code: it sets the monthly allowance aside."""
        self._due = min(self._due, self._clock())
        self._urgent |= urgent

    def seconds_to_wait(self) -> float:
        monthly = self._due if self._urgent else self._monthly.ready
        return max(0, max(self._due, self._not_before, self._hourly.ready, monthly) - self._clock())

    def begin(self) -> bool:
        """Starts a round, and says whether it was urgent. A request from now on asks for another round."""
        urgent, self._urgent = self._urgent, False
        self._due = self._clock() + INTERVAL_SECONDS
        return urgent

    def spend_commit(self) -> None:
        self._hourly.spend(self._clock())
        self._monthly.spend(self._clock())

    def succeeded(self) -> None:
        self._backoff = Backoff()

    def failed(self, retry_after: float, *, urgent: bool) -> None:
        self._not_before = self._clock() + self._backoff.next_wait(retry_after)
        self.request(urgent=urgent)
