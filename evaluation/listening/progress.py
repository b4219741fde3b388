"""Where one listener stands in one study. It is rebuilt from the stored records alone, which may come in any order."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from kolisten.evaluation.listening.sampler import History
from kolisten.evaluation.record import ListenerRecord
from kolisten.evaluation.study.wording import Wording
from kolisten.evaluation.trials import trial_kind_of
from kolisten.evaluation.trials.response import Response
from kolisten.evaluation.votes.exclusion import AttentionChecks
from kolisten.evaluation.votes.records import Arrival, Completion, Consent, Enrolment, Skip


class Latest(NamedTuple):
    """A listener's latest answer."""

    time: datetime  # when it reached the server
    seconds: float  # how long they say that it took, but no less than its clips last
    choices: int  # a hash of them

    @classmethod
    def of(cls, response: Response) -> "Latest":
        needed = trial_kind_of(response.test).seconds_needed(clip.seconds for clip in response.clips)
        return cls(response.time, max(response.seconds, needed), hash(response.choices))


@dataclass(slots=True)
class ListenerProgress:
    history: History = field(default_factory=History)
    ended_trials: set[str] = field(default_factory=set)  # the ids of those that were answered or skipped
    spent_texts: set[str] = field(default_factory=set)  # of this study's practice trials and checks
    votes: int = 0
    earlier_votes: int = 0  # on a question that the study no longer asks
    practised: int = 0
    sitting: int = 1
    position: int = 0  # trials answered in this sitting
    checks: int = 0  # attention checks among them
    shares: Counter[str] = field(default_factory=Counter)  # the other trials among them, by system
    attention: AttentionChecks = field(default_factory=AttentionChecks)  # of all sittings
    latest: Latest | None = None
    arrived: bool = False
    enrolment_consent: str | None = None  # None until they have enrolled
    consents: tuple[Wording, ...] = ()
    completion: Completion | None = None

    @property
    def enrolled(self) -> bool:
        return self.enrolment_consent is not None

    @property
    def begun(self) -> bool:
        return bool(self.votes or self.practised)

    @property
    def excluded(self) -> bool:
        return self.attention.failed

    @property
    def dodged_checks(self) -> bool:
        return self.attention.dodged

    def has_accepted(self, consent: Wording) -> bool:
        # Some stored enrolments have no `Consent` beside them, and hold only the Korean text.
        return consent in self.consents if self.consents else consent.ko == self.enrolment_consent

    def next_place(self, sitting_length: int) -> tuple[int, int]:
        """The sitting and the position of the next vote."""
        return (self.sitting + 1, 1) if self.position >= sitting_length else (self.sitting, self.position + 1)

    def add(self, record: ListenerRecord) -> None:
        if isinstance(record, Response):
            self._add_response(record)
        elif isinstance(record, Skip) and record.kind == "attention":
            self.attention.add(record)
        elif isinstance(record, Arrival):
            self.arrived = True
        elif isinstance(record, Enrolment):
            self.enrolment_consent = record.consent
        elif isinstance(record, Consent):
            self.consents += (Wording(ko=record.ko, en=record.en),)
        elif isinstance(record, Completion):
            self.completion = max(self.completion or record, record, key=lambda each: (each.complete, each.votes))

    def _add_response(self, response: Response) -> None:
        if response.kind != "test":
            self.spent_texts.add(response.reference)
        if self.latest is None or response.time >= self.latest.time:
            self.latest = Latest.of(response)
        if response.kind == "practice":
            self.practised += 1
            return
        self.votes += 1
        if response.sitting > self.sitting:
            self.sitting, self.position, self.checks, self.shares = response.sitting, 0, 0, Counter()
        if response.sitting == self.sitting:
            self.position += 1
            self.checks += response.kind == "attention"
        if response.kind == "attention":
            self.attention.add(response)
