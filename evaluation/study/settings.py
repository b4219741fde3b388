"""How a study is run. The defaults suit volunteers; everything for paid crowds is off."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from evaluation.scoring.marks import Readings

Reveal = Literal["none", "answer", "all"]
Scale = Literal["naturalness", "clarity"]


class _Strict(BaseModel):
    # A misspelt setting must not be ignored: it could change what a paid crowd is asked.
    model_config = ConfigDict(frozen=True, extra="forbid")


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


class Crowd(_Strict):
    """A recruiting platform, such as Prolific."""

    parameter: str = Field(default="PROLIFIC_PID", min_length=1)
    completion_code: str = ""
    completion_url: str = Field(default="", pattern=r"^(https?://\S+)?$")


class Settings(_Strict):
    reveal: Reveal = "none"
    sitting: int = Field(default=20, ge=1, le=1000)
    max_plays: int | None = Field(default=None, ge=1)
    target_votes: int | None = Field(default=None, ge=1)
    scales: tuple[Scale, ...] = ()
    consent: Text | None = None
    questions: tuple[Question, ...] = ()
    sound_check: bool = False
    practice: int = Field(default=0, ge=0, le=20)
    attention: Attention | None = None
    crowd: Crowd | None = None
    restricted: bool = False  # the references may not be shared
    readings: Readings = Readings()
