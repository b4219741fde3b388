"""How a study is run. The defaults suit volunteers; everything for paid crowds is off."""

import re
from collections import Counter
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from evaluation.files.text import loose
from evaluation.scoring.marks import Readings

Reveal = Literal["none", "answer", "all"]
Scale = Literal["naturalness", "clarity"]


class _Strict(BaseModel):
    # A misspelt setting must not be ignored: it could change what a paid crowd is asked.
    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, value: Any) -> Any:
        return cls.tidy(value) if isinstance(value, dict) else value

    @classmethod
    def tidy(cls, written: dict[str, Any]) -> dict[str, Any]:
        """Names in their one spelling, so that Max-Plays is max_plays, and without nulls, which mean the default."""
        names = {loose(name): name for name in cls.model_fields}
        # A name that is also there in its own spelling stays as typed, and is refused.
        spelled = {key: name for key in written if (name := names.get(loose(key), key)) not in written}
        return {spelled.get(key, key): value for key, value in written.items() if value is not None}


def _keyword(value: Any) -> Any:
    return loose(value) if isinstance(value, str) else value


class Wording(_Strict):
    """Text for listeners. Without an English version, everyone reads the Korean."""

    ko: str = Field(min_length=1)
    en: str = ""


def _plain_string_is_korean(value: Any) -> Any:
    return {"ko": value} if isinstance(value, str) else value


Text = Annotated[Wording, BeforeValidator(_plain_string_is_korean)]


class Question(_Strict):
    id: str = Field(min_length=1)
    text: Text
    choices: tuple[Text, ...] = Field(default=(Wording(ko="예", en="Yes"), Wording(ko="아니요", en="No")), min_length=2)


class Attention(_Strict):
    """Clips with a known answer, and the rule by which failing them excludes a listener."""

    rate: float = Field(default=0.1, gt=0, le=0.5)
    max_cer: float = Field(default=0.3, ge=0, lt=1)
    allowed_failures: int = Field(default=1, ge=0)

    def checks_in(self, sitting_length: int) -> int:
        return max(1, round(self.rate * sitting_length))


class Crowd(_Strict):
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


class Settings(_Strict):
    reveal: Annotated[Reveal, BeforeValidator(_keyword)] = "none"
    sitting: int = Field(default=20, ge=1, le=1000)
    max_plays: int | None = Field(default=None, ge=1)
    target_votes: int | None = Field(default=None, ge=1)
    scales: tuple[Annotated[Scale, BeforeValidator(_keyword)], ...] = ()
    consent: Text | None = None
    questions: tuple[Question, ...] = ()
    sound_check: bool = False
    practice: int = Field(default=0, ge=0, le=20)
    attention: Attention | None = None
    crowd: Crowd | None = None
    restricted: bool = False  # the references may not be shared
    readings: Readings = Readings()

    @model_validator(mode="after")
    def _nothing_twice(self) -> "Settings":
        # Answers are stored under these names, so a repeat would overwrite one.
        for what, names in (("scale", self.scales), ("question", [question.id for question in self.questions])):
            if repeated := [name for name, count in Counter(names).items() if count > 1]:
                raise ValueError(f'the {what} "{repeated[0]}" is given twice. Keep one')
        return self
