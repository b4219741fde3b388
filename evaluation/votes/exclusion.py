"""Whose votes are left out because of attention checks."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from kolisten.evaluation.trials.response import Response
from kolisten.evaluation.votes.records import Skip


def broken_allowance(allowances: Iterable[int]) -> int | None:
    """The allowance that a listener exceeded, or None if they are not excluded.

    `allowances` has, for each check that they failed, oldest first, the failures allowed when they answered it.
    So neither a stricter nor a more lenient rule reaches back.
    """
    return next((allowed for failures, allowed in enumerate(allowances, 1) if failures > allowed), None)


@dataclass(slots=True)
class AttentionChecks:
    """One listener's attention checks in one study, whatever its question was at the time."""

    answered: int = 0
    skipped: bool = False
    failures: list[tuple[datetime, int]] = field(default_factory=list)  # when, and how many were allowed then

    def add(self, check: Response | Skip) -> None:
        if isinstance(check, Skip):
            self.skipped = True
            return
        self.answered += 1
        if check.attention_passed is False and check.allowed_failures is not None:
            self.failures.append((check.time, check.allowed_failures))

    @property
    def failed(self) -> bool:
        return bool(self.failures) and broken_allowance(allowed for _, allowed in sorted(self.failures)) is not None

    @property
    def dodged(self) -> bool:
        """They were dealt checks and answered none, so nothing shows that they listened, until they answer one."""
        return self.skipped and not self.answered
