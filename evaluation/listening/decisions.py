"""What a study's stored decisions add up to."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from evaluation.listening.records import Decision


@dataclass(frozen=True, slots=True)
class Ruling:
    retired: frozenset[str] = frozenset()
    closed: bool = False
    reopenings: int = 0


def ruling_of(decisions: Iterable[Decision], at: datetime | None = None) -> Ruling:
    """The state of one study now, or `at` an earlier time. Reopening undoes every decision before it."""
    made = [decision for decision in decisions if at is None or decision.time <= at]
    reopenings = max((decision.reopenings for decision in made), default=0)
    standing = [decision for decision in made if decision.reopenings == reopenings]
    retired = frozenset(decision.system for decision in standing if decision.action == "retire")
    return Ruling(retired, any(decision.action == "close" for decision in standing), reopenings)
