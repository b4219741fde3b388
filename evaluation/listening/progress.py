"""Where one listener stands. It is rebuilt from the stored records alone, which may come in any order."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from kolisten.evaluation.listening.sampler import History
from kolisten.evaluation.study.wording import Wording
from kolisten.evaluation.trials import trial_kind_of
from kolisten.evaluation.votes.exclusion import broken_allowance, dodged_checks
from kolisten.evaluation.votes.records import Completion, Consent, Enrolment, Judgement, ListenerRecord, Skip, Vote


def choices_in(answer: Vote | Judgement) -> tuple[object, ...]:
    """What a listener chose in a trial. Two requests that agree in this are one answer, sent twice."""
    if isinstance(answer, Vote):
        return answer.vote_id, answer.heard, answer.score, answer.score_naturalness, answer.score_clarity
    return answer.vote_id, answer.heard, answer.score, *(clip.score for clip in answer.clips)


class Latest(NamedTuple):
    """A listener's latest answer."""

    time: datetime  # when it reached the server
    seconds: float  # how long they say that it took, but no less than its clips last
    choices: int  # a hash of them

    @classmethod
    def of(cls, answer: Vote | Judgement) -> "Latest":
        if isinstance(answer, Vote):
            needed = answer.clip_seconds
        else:
            needed = trial_kind_of(answer.test).seconds_needed(clip.seconds for clip in answer.clips)
        return cls(answer.time, max(answer.seconds, needed), hash(choices_in(answer)))


@dataclass(slots=True)
class Progress:
    history: History = field(default_factory=History)
    votes: int = 0
    practised: int = 0
    sitting: int = 1
    position: int = 0  # trials answered in this sitting
    checks: int = 0  # attention checks among them
    shares: Counter[str] = field(default_factory=Counter)  # the other trials among them, by system
    checks_answered: int = 0  # in all sittings
    checks_skipped: int = 0
    failures: list[tuple[datetime, int]] = field(default_factory=list)  # when, and how many were allowed then
    latest: Latest | None = None
    enrolment_consent: str | None = None  # None until they have enrolled
    consents: tuple[Wording, ...] = ()
    unblinded: bool = False
    completion: Completion | None = None

    @property
    def enrolled(self) -> bool:
        return self.enrolment_consent is not None

    @property
    def finished(self) -> bool:
        return self.completion is not None and self.completion.votes >= self.votes

    @property
    def excluded(self) -> bool:
        return bool(self.failures) and broken_allowance(allowed for _, allowed in sorted(self.failures)) is not None

    @property
    def dodged_checks(self) -> bool:
        return dodged_checks(answered=self.checks_answered, skipped=self.checks_skipped)

    def has_accepted(self, consent: Wording) -> bool:
        # The first release stored only the Korean text, in the enrolment.
        return consent in self.consents if self.consents else consent.ko == self.enrolment_consent

    def next_place(self, sitting_length: int) -> tuple[int, int]:
        """The sitting and the position of the next vote."""
        return (self.sitting + 1, 1) if self.position >= sitting_length else (self.sitting, self.position + 1)

    def add(self, record: ListenerRecord) -> None:
        if isinstance(record, Vote | Judgement):
            self.add_vote(record)
        elif isinstance(record, Skip):
            self.checks_skipped += record.kind == "attention"
        elif isinstance(record, Enrolment):
            self.enrolment_consent = record.consent
        elif isinstance(record, Consent):
            self.consents += (Wording(ko=record.ko, en=record.en),)
        elif isinstance(record, Completion):
            self.unblinded |= record.systems_named
            if self.completion is None or record.votes > self.completion.votes:
                self.completion = record

    def add_vote(self, vote: Vote | Judgement) -> None:
        self.history.texts.add(vote.reference)
        self.unblinded |= vote.reveal == "all"
        if self.latest is None or vote.time >= self.latest.time:
            self.latest = Latest.of(vote)
        if vote.kind == "practice":
            self.practised += 1
            return
        self.votes += 1
        if vote.sitting > self.sitting:
            self.sitting, self.position, self.checks, self.shares = vote.sitting, 0, 0, Counter()
        if vote.sitting == self.sitting:
            self.position += 1
            self.checks += vote.kind == "attention"
        if vote.kind == "attention":
            self.checks_answered += 1
            if vote.allowed_failures is not None and not vote.attention_passed:
                self.failures.append((vote.time, vote.allowed_failures))
