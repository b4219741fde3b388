"""A listener's answer to one trial of any kind, with all that is needed to read it without the study."""

from dataclasses import dataclass
from typing import Any, Final

from pydantic import BaseModel, ConfigDict, Field

from kolisten.evaluation.record import ListenerRecord
from kolisten.evaluation.scoring.leaderboard import rate
from kolisten.evaluation.scoring.marks import Entity
from kolisten.evaluation.study.listening_tests import TestName
from kolisten.evaluation.study.model import Clip, Kind
from kolisten.evaluation.study.settings import Condition, Reveal, Settings
from kolisten.evaluation.study.wording import Wording

# The folders of responses: one for dictations on the usual scale, and one for all others.
VOTES: Final = "votes"
JUDGEMENTS: Final = "judgements"
MOST_COMMENT = 500  # characters

Cells = dict[str, Any]  # a row as JSON holds it, by column


@dataclass(frozen=True, slots=True)
class Answer:
    """What the page sent, before it is checked."""

    heard: str | None = None
    scores: tuple[int, ...] = ()  # one for each of the study's scales, or for each slider
    plays: tuple[int, ...] = (1,)  # of each clip
    seconds: float = 0.0
    marks: tuple[int, ...] | None = None
    other: bool = False
    comment: str = ""
    page_language: str = ""


class Played(BaseModel):
    """One clip of a trial."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    system: str
    clip_sha256: str
    seconds: float
    plays: int
    score: int | None = None  # None in a comparison, whose one score is the response's
    anchor: bool = False


class Response(ListenerRecord):
    vote_id: str
    kind: Kind = "test"
    sitting: int
    position: int  # from 1 among a sitting's trials; 0 for practice
    seconds: float  # from seeing the trial to submitting it
    manifest_sha256: str = ""
    edition: str = ""

    # The question. The usual dictation leaves its wording empty.
    test: TestName
    scale_low: int
    scale_high: int
    language: str  # of the speech
    question: str  # in Korean
    question_en: str = ""
    labels: tuple[str, ...] = ()  # each as `한국어 // English`
    condition: str = ""
    question_id: str = ""
    page_language: str = ""

    # The sentence and its clips.
    sentence: str
    reference: str  # its text
    variants: tuple[str, ...] = ()
    category: str = ""
    tags: tuple[str, ...] = ()
    entities: tuple[Entity, ...] = ()
    speaker: str = ""
    instruction: str = ""  # as `한국어 // English`
    held_out: bool = False
    restricted: bool = False
    prompt_sha256: str = ""  # of the reference that was played openly
    clips: tuple[Played, ...] = Field(min_length=1)  # in the page's order, without the open reference

    # The answer.
    score: int | None = None  # in a comparison, above zero where the second clip was better
    score_naturalness: int | None = None
    score_clarity: int | None = None
    comment: str = ""
    heard: str | None = None  # as typed; empty for "I understood nothing", and None without dictation
    errors: float | None = None
    length: int | None = None
    raw_errors: int | None = None
    raw_length: int | None = None
    scorer: str = ""
    readings: str = ""  # the study's own tables as JSON, where it has any
    words: tuple[str, ...] = ()  # as they were shown for marking
    marks: tuple[int, ...] = ()  # places among the words, from 0
    other: bool = False  # something was wrong that is no word's fault

    # How the clip was drawn, where clips are dealt by groups.
    group: str = ""  # empty for a clip that was dealt again, which no rate uses
    group_size: int | None = None
    round: str = ""  # names one division of a system's clips into groups
    round_size: int | None = None  # the clips in all of its groups

    # The listener.
    attention_passed: bool | None = None
    allowed_failures: int | None = None  # on attention checks: the rule as it was declared then
    first_hearing: bool = True
    unblinded: bool = False
    reveal: Reveal = "none"
    simulated: bool = False

    @property
    def identity(self) -> tuple[str, ...]:
        return JUDGEMENTS if self.question else VOTES, self.vote_id

    @property
    def system(self) -> str:
        """The system of the first clip."""
        return self.clips[0].system

    @property
    def cer(self) -> float:
        return rate(self.errors or 0, self.length or 0)

    @property
    def cer_raw(self) -> float:
        return rate(self.raw_errors or 0, self.raw_length or 0)

    @property
    def marked(self) -> bool:
        return bool(self.marks) or self.other

    @property
    def choices(self) -> tuple[object, ...]:
        """What the listener chose. Two requests that agree in this are one answer, sent twice."""
        scores = self.score, self.score_naturalness, self.score_clarity, *(clip.score for clip in self.clips)
        return self.vote_id, self.heard, self.marks, self.other, self.comment, *scores


def question_cells(settings: Settings) -> Cells:
    """The fields that are the same in every response under these settings."""
    scale, test = settings.scales_asked[0], settings.listening_test
    own_scale = settings.scale not in (None, (test.scale.low, test.scale.high)) or settings.ask or settings.labels
    question = None if test.dictates and settings.dictates and not own_scale else scale.question
    return {
        "test": settings.test,
        "scale_low": int(scale.low),
        "scale_high": int(scale.high),
        "language": settings.language,
        "question": question.ko if question else "",
        "question_en": question.en if question else "",
        "labels": tuple(map(typed, scale.labels)) if question else (),
        "condition": str(settings.condition or Condition()),
        "question_id": settings.question_id,
        "restricted": settings.restricted,
        "reveal": settings.revealed,
    }


def sentence_cells(clip: Clip) -> Cells:
    names = "sentence", "kind", "variants", "category", "tags", "entities", "speaker", "held_out"
    return {name: getattr(clip, name) for name in names} | {
        "reference": clip.text,
        "instruction": typed(clip.instruction),
    }


def cells_of(clip: Played) -> Cells:
    return clip.model_dump(exclude={"seconds"}) | {"clip_seconds": clip.seconds}


def typed(wording: Wording | None) -> str:
    """What `Wording.parse` reads."""
    return " // ".join(filter(None, (wording.ko, wording.en))) if wording else ""
