"""What the listener's page is sent. Programs read these too, so a field may be added but not removed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from kolisten.evaluation.listening.dealer import Shortfall
from kolisten.evaluation.listening.sittings import Stage
from kolisten.evaluation.study.listening_tests import TestName, TrialKindName
from kolisten.evaluation.study.scales import Scale
from kolisten.evaluation.study.settings import Question
from kolisten.evaluation.study.wording import Wording

Marks = Sequence[tuple[str, bool]]  # pieces of a text, each with whether it differs from the other text


@dataclass(frozen=True, slots=True)
class StorageStatus:
    place: str  # hub, local or ephemeral
    cause: str  # why the Hub is behind, or empty
    boot: str


@dataclass(frozen=True, slots=True)
class Receipt:
    key: str
    sealed: str


@dataclass(frozen=True, slots=True)
class StudyDescription:
    id: str
    title: str  # empty where it would name a system
    length: int  # of a sitting
    minutes: int
    answer_limit: int
    paid: bool
    invited: bool
    max_plays: int | None  # of each clip; an open reference has no limit
    scales: Sequence[str]
    consent: Wording | None
    consent_version: str
    questions: Sequence[Question]
    sound_check: bool
    practice: int
    test: TestName
    trial: TrialKindName
    dictates: bool
    is_choice: bool
    has_reference: bool
    scales_asked: Sequence[Scale]
    form_version: str
    language: str
    show_text: bool
    comments: bool
    comment_limit: int
    leaderboard: bool
    route: Literal["judge"] = "judge"  # where answers are sent


@dataclass(frozen=True, slots=True)
class ProgrammeDescription:
    id: str
    title: str
    minutes: int


@dataclass(frozen=True, slots=True)
class Greeting:
    study: StudyDescription  # the part that the listener is at
    parts: Sequence[StudyDescription]
    part: int
    programme: ProgrammeDescription
    listener: str
    known: bool
    enrolled: bool  # the questions and the sound check are done, though a changed consent may still be asked
    closed: bool
    storage: StorageStatus


@dataclass(frozen=True, slots=True)
class OpenTrial:
    token: str
    practice: bool
    clips: Sequence[str]  # addresses under the routes' prefix, in the order in which the page shows them
    reference: str | None
    plays: Sequence[int]  # of each clip, as the server counted them
    text: str  # the sentence, where the study shows it
    words: Sequence[str] | None  # those that can be marked, each with its trailing space
    instruction: Wording | None


@dataclass(frozen=True)
class State:
    stage: Stage
    part: int
    begun: bool  # the listener has answered something in this part
    trials: Sequence[OpenTrial]
    position: int
    votes: int  # in all parts
    can_go_on: bool
    storage: StorageStatus


@dataclass(frozen=True)
class Receipted(State):
    receipt: Receipt | None


@dataclass(frozen=True, slots=True)
class Feedback:
    reference: Marks
    variant: Marks | None
    heard: Marks
    cer: float
    cer_raw: float
    system: str | None


@dataclass(frozen=True)
class Voted(Receipted):
    feedback: Feedback | None


@dataclass(frozen=True, slots=True)
class PlayCounted:
    plays: int
    storage: StorageStatus


@dataclass(frozen=True, slots=True)
class SystemSummary:
    name: str
    votes: int
    score: float
    cer: float | None


@dataclass(frozen=True, slots=True)
class Ending:
    votes: int
    complete: bool
    shortfall: Shortfall  # why the sitting is not complete
    safe: bool
    systems: Sequence[SystemSummary]
    can_go_on: bool
    proof: str
    code: str
    url: str


@dataclass(frozen=True)
class Finished(Receipted):
    summary: Ending
