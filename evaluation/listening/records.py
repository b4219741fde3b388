"""The records that are stored. Each stands alone, and none changes once it is written."""

import hashlib
from typing import Annotated, ClassVar, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from evaluation.scoring.marks import Entity
from evaluation.study.model import Kind
from evaluation.study.settings import Reveal

Rating = Annotated[int, Field(ge=0, le=10)]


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


class Skip(ListenerRecord):
    """The listener said that the audio did not play."""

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


class Completion(ListenerRecord):
    """The listener finished."""

    folder = "completions"
    identified_by = ("study", "listener", "votes")

    votes: int
    complete: bool  # false if they skipped their way to the end
    systems_named: bool


class Withdrawal(Record):
    """Removes a listener's records from every study, and keeps a resend from bringing them back."""

    folder = "withdrawals"
    identified_by = ("listener",)

    listener: str


class StudyVersion(Record):
    folder = "studies"
    identified_by = ("study", "manifest_sha256")

    study: str
    manifest_sha256: str
    manifest: str


RECORD_CLASSES: dict[str, type[Record]] = {
    kind.folder: kind for kind in (Vote, Skip, Enrolment, Completion, Withdrawal, StudyVersion)
}
