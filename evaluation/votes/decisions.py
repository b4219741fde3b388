"""What a study's stored decisions add up to."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from kolisten.evaluation.trials.response import Response
from kolisten.evaluation.votes.records import Decision, StudyVersion


class Served(NamedTuple):
    """A time, and what the study was then."""

    time: datetime
    manifest_sha256: str
    edition: str

    @classmethod
    def of(cls, record: Response | StudyVersion) -> "Served":
        return cls(record.time, record.manifest_sha256, record.edition)


@dataclass(frozen=True, slots=True)
class StoppingState:
    retired: frozenset[str] = frozenset()
    closed: bool = False
    reopenings: int = 0
    reopened_with: int = 0  # the listeners that had been counted at the latest reopening
    lifted_target: int = 0

    def size_in_force(self, declared: int | None) -> int | None:
        """The number of listeners at which the study closes. A reopening lifts a size that had been reached."""
        return declared if declared and declared > self.reopened_with else None

    def target_in_force(self, declared: int | None) -> int | None:
        """The same for the votes that each item is to get."""
        return declared if declared and declared > self.lifted_target else None


def of_edition(decisions: Iterable[Decision], edition: str, manifest_sha256: str) -> list[Decision]:
    """A decision lapses when the study's question or audio changes, since it rested on votes that may not count."""
    return [decision for decision in decisions if decision.edition in ("", edition, manifest_sha256)]


def with_edition(decision: Decision, served: Collection[Served]) -> Decision:
    """One of format 1 names none. It gets that of the manifest that was served then, or else that manifest's hash."""
    if decision.edition or not (earlier := [each for each in served if each.time <= decision.time]):
        return decision
    manifest = max(earlier).manifest_sha256
    edition = next((each.edition for each in sorted(served) if each.edition and each.manifest_sha256 == manifest), "")
    return decision.model_copy(update={"edition": edition or manifest})


def stopping_state_of(decisions: Iterable[Decision], at: datetime | None = None) -> StoppingState:
    """The state of one study now, or `at` an earlier time. Reopening undoes every decision before it."""
    made = [decision for decision in decisions if at is None or decision.time <= at]
    reopenings = max((decision.reopenings for decision in made), default=0)
    standing = [decision for decision in made if decision.reopenings == reopenings]
    retired = frozenset(decision.system for decision in standing if decision.action == "retire")
    closed = any(decision.action == "close" for decision in standing)
    reopened_with = max((decision.listeners for decision in standing if decision.action == "reopen"), default=0)
    lifted_target = max((decision.target_votes for decision in made), default=0)
    return StoppingState(retired, closed, reopenings, reopened_with, lifted_target)


def counts_towards_size(votes: int, sitting_length: int) -> bool:
    """Whether a listener with this many counted answers is one of a study's `--listeners`."""
    return votes > 0 and 2 * votes >= sitting_length
