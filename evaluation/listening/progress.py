"""Where one listener stands. It is rebuilt from the stored records alone."""

from dataclasses import dataclass, field
from datetime import datetime

from evaluation.listening.exclusion import broken_allowance
from evaluation.listening.records import Completion, Vote
from evaluation.listening.sampler import History


@dataclass(slots=True)
class Progress:
    history: History = field(default_factory=History)
    counted: list[bytes] = field(default_factory=list)  # the clips whose load includes this listener's vote
    votes: int = 0
    practised: int = 0
    sitting: int = 1
    position: int = 0  # trials answered in this sitting
    checks: int = 0  # attention checks among them
    failures: list[tuple[datetime, int]] = field(default_factory=list)  # when, and how many were allowed then
    enrolled: bool = False
    unblinded: bool = False
    completion: Completion | None = None

    @property
    def finished(self) -> bool:
        return self.completion is not None and self.completion.votes >= self.votes

    @property
    def excluded(self) -> bool:
        return broken_allowance(allowed for _, allowed in sorted(self.failures)) is not None

    def next_place(self, sitting_length: int) -> tuple[int, int]:
        """The sitting and the position of the next vote."""
        return (self.sitting + 1, 1) if self.position >= sitting_length else (self.sitting, self.position + 1)

    def add_vote(self, vote: Vote) -> None:
        """Votes may come in any order: the Hub's and a browser's are merged after a restart."""
        self.history.texts.add(vote.reference)
        self.unblinded |= vote.reveal == "all"
        if vote.kind == "practice":
            self.practised += 1
            return
        self.votes += 1
        if vote.sitting > self.sitting:
            self.sitting, self.position, self.checks = vote.sitting, 0, 0
        if vote.sitting == self.sitting:
            self.position += 1
            self.checks += vote.kind == "attention"
        if vote.kind == "test":
            self.history.systems[vote.system] += 1
        elif vote.allowed_failures is not None and not vote.attention_passed:
            self.failures.append((vote.time, vote.allowed_failures))

    def add_completion(self, completion: Completion) -> None:
        self.unblinded |= completion.systems_named
        if self.completion is None or completion.votes > self.completion.votes:
            self.completion = completion
