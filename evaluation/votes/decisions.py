"""What a study's stored decisions add up to."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from kolisten.evaluation.study.model import Study
from kolisten.evaluation.trials.items import edition_of
from kolisten.evaluation.votes.records import Decision


@dataclass(frozen=True, slots=True)
class StoppingState:
    retired: frozenset[str] = frozenset()
    closed: bool = False
    reopenings: int = 0
    reopened_with: int = 0  # the listeners that had been counted at the latest reopening

    def size_in_force(self, declared: int | None) -> int | None:
        """The number of listeners at which the study closes. A reopening lifts a size that had been reached."""
        return declared if declared and declared > self.reopened_with else None


def in_force(decisions: Iterable[Decision], study: Study) -> list[Decision]:
    """A decision lapses when the study's question or audio changes, since it rested on votes that may not count."""
    return of_edition([decision for decision in decisions if decision.study in study.ids], edition_of(study))


def of_edition(decisions: Iterable[Decision], edition: str) -> list[Decision]:
    return [decision for decision in decisions if decision.edition in ("", edition)]


def stopping_state_of(decisions: Iterable[Decision], at: datetime | None = None) -> StoppingState:
    """The state of one study now, or `at` an earlier time. Reopening undoes every decision before it."""
    made = [decision for decision in decisions if at is None or decision.time <= at]
    reopenings = max((decision.reopenings for decision in made), default=0)
    standing = [decision for decision in made if decision.reopenings == reopenings]
    retired = frozenset(decision.system for decision in standing if decision.action == "retire")
    closed = any(decision.action == "close" for decision in standing)
    reopened_with = max((decision.listeners for decision in standing if decision.action == "reopen"), default=0)
    return StoppingState(retired, closed, reopenings, reopened_with)


def counts_towards_size(votes: int, sitting_length: int) -> bool:
    """Whether a listener with this many counted answers is one of a study's `--listeners`."""
    return votes > 0 and 2 * votes >= sitting_length
