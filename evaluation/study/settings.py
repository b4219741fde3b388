"""How a study is run. The defaults suit volunteers; everything for paid crowds is off."""

import re
from collections import Counter
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from evaluation.files.text import loose
from evaluation.scoring.languages import DEFAULT_LANGUAGE
from evaluation.scoring.marks import Readings
from evaluation.study.listening_tests import TESTS, ListeningTest, TestName
from evaluation.study.scales import SEPARATE, Scale, parse_range
from evaluation.study.wording import Strict, Text, Wording

Reveal = Literal["none", "answer", "all"]
ScaleName = Literal["naturalness", "clarity"]


def _keyword(value: Any) -> Any:
    return loose(value) if isinstance(value, str) else value


class Question(Strict):
    id: str = Field(min_length=1)
    text: Text
    choices: tuple[Text, ...] = Field(default=(Wording(ko="예", en="Yes"), Wording(ko="아니요", en="No")), min_length=2)


class Attention(Strict):
    """Clips with a known answer, and the rule by which failing them excludes a listener."""

    rate: float = Field(default=0.1, gt=0, le=0.5)
    max_cer: float = Field(default=0.3, ge=0, lt=1)
    allowed_failures: int = Field(default=1, ge=0)

    def checks_in(self, sitting_length: int) -> int:
        return max(1, round(self.rate * sitting_length))


class Crowd(Strict):
    """A recruiting platform, such as Prolific."""

    parameter: str = Field(default="PROLIFIC_PID", min_length=1)
    completion_code: str = ""
    completion_url: str = ""

    @field_validator("completion_url")
    @classmethod
    def _is_a_web_address(cls, url: str) -> str:
        if not re.fullmatch(r"(https?://\S+)?", url.strip()):
            raise ValueError(f'"{url}" is not a web address. Give it whole, starting with https://')
        return url.strip()


class Condition(Strict):
    """How `build` degraded every clip, so that dictation can tell good voices apart."""

    noise_db: float | None = None  # the signal-to-noise ratio of speech-shaped noise
    telephone: bool = False
    seed: int = 0


def _ends(value: Any) -> Any:
    return parse_range(value) if isinstance(value, str) else value


class Settings(Strict):
    test: Annotated[TestName, BeforeValidator(_keyword)] = "dictation"
    language: str = DEFAULT_LANGUAGE
    scale: Annotated[tuple[int, int], BeforeValidator(_ends)] | None = None
    ask: Text | None = None  # the question above the scale
    labels: tuple[Text, ...] = ()
    dictation: bool | None = None  # None leaves it to the test
    baseline: str = ""  # comparisons set each other system against this one
    condition: Condition | None = None
    reveal: Annotated[Reveal, BeforeValidator(_keyword)] = "none"
    sitting: int = Field(default=20, ge=1, le=1000)
    max_plays: int | None = Field(default=None, ge=1)
    target_votes: int | None = Field(default=None, ge=1)
    listeners: int | None = Field(default=None, ge=2)  # the study closes at this size
    stop_when: Annotated[Literal["best", "settled"], BeforeValidator(_keyword)] | None = None
    margins: dict[str, Annotated[float, Field(gt=0)]] = Field(default={})  # by measure: closer systems are alike
    scales: tuple[Annotated[ScaleName, BeforeValidator(_keyword)], ...] = ()
    consent: Text | None = None
    questions: tuple[Question, ...] = ()
    sound_check: bool = False
    practice: int = Field(default=0, ge=0, le=20)
    attention: Attention | None = None
    crowd: Crowd | None = None
    invited: bool = False  # nobody votes without a link from `kolisten invite`
    drop_hasty: bool = False  # `build` turns it on for a new study
    recruitment: str = ""  # how listeners were found, for the methods paragraph
    restricted: bool = False  # the references may not be shared
    readings: Readings = Readings()

    @property
    def listening_test(self) -> ListeningTest:
        return TESTS[self.test]

    @property
    def dictates(self) -> bool:
        return self.listening_test.dictates if self.dictation is None else self.dictation

    @property
    def scales_asked(self) -> tuple[Scale, ...]:
        """The scales of a trial, worded as the page shows them."""
        if self.scales:
            return tuple(SEPARATE[name] for name in self.scales)
        usual = self.listening_test.scale
        low, high = self.scale or (usual.low, usual.high)
        # A label for each point does not fit a scale of another length, but its ends do.
        kept = usual.labels if high - low == usual.high - usual.low else (usual.labels[0], usual.labels[-1])
        return (replace(usual, low=low, high=high, question=self.ask or usual.question, labels=self.labels or kept),)

    @property
    def writes_votes(self) -> bool:
        """Whether a `Vote` can hold this study's answers. Those of any other study are `Judgement`s."""
        usual = self.listening_test.scale
        own_scale = self.scale not in (None, (usual.low, usual.high)) or self.ask or self.labels
        return self.listening_test.dictates and self.dictates and not own_scale

    @model_validator(mode="after")
    def _nothing_twice(self) -> "Settings":
        # Answers are stored under these names, so a repeat would overwrite one.
        for what, names in (("scale", self.scales), ("question", [question.id for question in self.questions])):
            if repeated := [name for name, count in Counter(names).items() if count > 1]:
                raise ValueError(f'the {what} "{repeated[0]}" is given twice. Keep one')
        return self
