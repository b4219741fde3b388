"""The records that are stored. Each stands alone, and none changes once it is written."""

import hashlib
from typing import Annotated, ClassVar, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from kolisten.evaluation.scoring.marks import Entity
from kolisten.evaluation.study.listening_tests import TestName
from kolisten.evaluation.study.model import Kind
from kolisten.evaluation.study.scales import OVERALL
from kolisten.evaluation.study.settings import Reveal

Rating = Annotated[int, Field(ge=int(OVERALL.low), le=int(OVERALL.high))]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    folder: ClassVar[str]  # where records of this class are kept on the Hub
    identified_by: ClassVar[tuple[str, ...]]

    format: Literal[1] = 1
    time: AwareDatetime

    @property
    def key(self) -> str:
        """Equal for two copies of one record, which makes a resend harmless. It names nothing."""
        parts = (self.folder, *(str(getattr(self, name)) for name in self.identified_by))
        return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]


class ListenerRecord(Record):
    """Something a listener did. A withdrawal removes all of these."""

    study: str
    listener: str


class Vote(ListenerRecord):
    folder = "votes"
    identified_by = ("vote_id",)

    vote_id: str
    system: str
    sentence: str
    clip_sha256: str
    reference: str
    variants: tuple[str, ...] = ()
    category: str = ""
    tags: tuple[str, ...] = ()
    entities: tuple[Entity, ...] = ()
    heard: str  # exactly as typed; empty for "I understood nothing"
    score: Rating
    score_naturalness: Rating | None = None
    score_clarity: Rating | None = None
    cer: float
    errors: float
    length: int
    cer_raw: float
    raw_errors: int
    raw_length: int
    scorer: str
    readings: str = ""  # the study's own tables as JSON, where it has any
    kind: Kind = "test"
    attention_passed: bool | None = None
    allowed_failures: int | None = None  # on attention checks: the rule as declared when the vote was cast
    first_hearing: bool = True
    digits_typed: bool = False
    simulated: bool = False
    held_out: bool = False
    restricted: bool = False
    unblinded: bool = False
    anchor: bool = False
    reveal: Reveal = "none"
    plays: int
    seconds: float  # from seeing the trial to submitting it
    clip_seconds: float
    sitting: int
    position: int  # from 1 among a sitting's trials; 0 for practice
    manifest_sha256: str = ""


class Played(BaseModel):
    """One clip of a trial."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    system: str
    clip_sha256: str
    seconds: float
    plays: int
    score: int | None = None  # None in a comparison, whose one score is the judgement's
    anchor: bool = False


class Judgement(ListenerRecord):
    """The answer to any trial that a `Vote` cannot hold. Its fields mean what a `Vote`'s of the same name do.

    It has a folder of its own, because the first release drops a line under votes/ that it cannot validate.
    """

    folder = "judgements"
    identified_by = ("vote_id",)

    vote_id: str
    test: TestName
    scale_low: int
    scale_high: int
    question: str  # in Korean, as it was shown
    language: str
    sentence: str
    reference: str
    variants: tuple[str, ...] = ()
    category: str = ""
    tags: tuple[str, ...] = ()
    entities: tuple[Entity, ...] = ()
    clips: tuple[Played, ...] = Field(min_length=1)  # in the page's order, without an open reference
    score: int | None = None  # of a comparison: above zero where the second clip was better
    heard: str | None = None  # None where the study has no dictation
    errors: float | None = None
    length: int | None = None
    raw_errors: int | None = None
    raw_length: int | None = None
    scorer: str = ""
    readings: str = ""
    kind: Kind = "test"
    attention_passed: bool | None = None
    allowed_failures: int | None = None
    first_hearing: bool = True
    simulated: bool = False
    held_out: bool = False
    restricted: bool = False
    unblinded: bool = False
    reveal: Reveal = "none"
    seconds: float
    sitting: int
    position: int
    manifest_sha256: str = ""


class Haste(ListenerRecord):
    """Marks a vote or judgement that, by the server's clock, cannot have followed a whole hearing."""

    folder = "hastes"
    identified_by = ("vote_id",)

    vote_id: str
    cause: Literal["not_fetched", "too_soon"]
    dropped: bool  # the study had declared that such votes do not count


class Skip(ListenerRecord):
    """The listener said that the audio did not play.

    For a comparison, `system` is "alpha vs bravo" and `clip_sha256` has both hashes. For MUSHRA, both are those of the
    reference.
    """

    folder = "skips"
    identified_by = ("skip_id",)

    skip_id: str
    system: str
    sentence: str
    clip_sha256: str
    kind: Kind = "test"
    plays: int = 0


class QuestionAnswer(BaseModel):
    model_config = ConfigDict(frozen=True)

    question: str  # its id
    answer: str  # the Korean text of the choice


class Enrolment(ListenerRecord):
    """What a listener agreed to and answered before the first clip."""

    folder = "enrolments"
    identified_by = ("study", "listener")

    consent: str = ""  # the Korean text that they accepted
    answers: tuple[QuestionAnswer, ...] = ()
    sound_check: bool = False


class Consent(ListenerRecord):
    """A text that a listener accepted. They have one `Enrolment`, and one of these for each version of the text."""

    folder = "consents"
    identified_by = ("study", "listener", "ko", "en")

    ko: str
    en: str


class Completion(ListenerRecord):
    """The listener finished."""

    folder = "completions"
    identified_by = ("study", "listener", "votes")

    votes: int
    complete: bool  # false if they stopped early, skipped their way to the end, or skipped every attention check
    systems_named: bool


class Withdrawal(Record):
    """Removes a listener's records from every study, and keeps a resend from bringing them back."""

    folder = "withdrawals"
    identified_by = ("listener",)

    listener: str


class Decision(Record):
    """Retires a system, closes the study, or reopens it. The analysis makes it, and the dealer follows it."""

    folder = "decisions"
    identified_by = ("study", "reopenings", "action", "system")

    study: str
    action: Literal["retire", "close", "reopen"]
    system: str = ""  # the one that is retired
    reason: Literal["worse", "alike", "settled", "best_found", "size_reached", "organiser"]
    against: str = ""  # the system that it was worse than or alike to, or the best one
    measure: str = ""
    listeners: int = 0  # how many had been counted
    reopenings: int = 0  # how often the study has been reopened, this decision included


class StudyVersion(Record):
    folder = "studies"
    identified_by = ("study", "manifest_sha256")

    study: str
    manifest_sha256: str
    manifest: str


RECORD_CLASSES: dict[str, type[Record]] = {
    kind.folder: kind
    for kind in (Vote, Skip, Enrolment, Completion, Withdrawal, StudyVersion, Judgement, Haste, Decision, Consent)
}
