"""The records that are stored. Each stands alone, and none changes once it is written."""

from typing import Annotated, ClassVar, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from evaluation.scoring.marks import Entity
from evaluation.study.model import Kind
from evaluation.study.settings import Reveal

Rating = Annotated[int, Field(ge=0, le=10)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    folder: ClassVar[str]  # where records of this class are kept on the Hub

    format: Literal[1] = 1
    study: str
    listener: str
    time: AwareDatetime

    @property
    def key(self) -> str:
        """Equal for two records of a class when they are the same record, which makes a resend harmless."""
        return f"{self.study}/{self.listener}"


class Vote(Record):
    folder = "votes"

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

    @property
    def key(self) -> str:
        return self.vote_id


class Skip(Record):
    """The listener said that the audio did not play."""

    folder = "skips"

    skip_id: str
    system: str
    sentence: str
    clip_sha256: str
    kind: Kind = "test"
    plays: int = 0

    @property
    def key(self) -> str:
        return self.skip_id
