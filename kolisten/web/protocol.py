"""What the listener's page sends, and how it is refused. `replies` has what it gets back."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

Plays = Annotated[int, Field(ge=0, le=10_000)]


class RefusalError(Exception):
    """`code` is for the page, which words it in the listener's language; `message` is for programs and logs."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


class Message(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class Visit(Message):
    key: str = Field(min_length=16, max_length=128)  # random, made and kept by the browser
    link: str = Field(default="", max_length=4096)  # the page's query string, which may name a participant
    held: list[str] = Field(default=[], max_length=4)  # the open trials that the browser has
    boot: str = ""  # the server process that the browser's kept records were last checked against


class Enrol(Visit):
    consent: bool = False
    answers: dict[str, int] = {}
    sound_check: bool = False
    consent_version: str = ""  # of the text that the page showed


class Deal(Visit):
    more: bool = False


class Finish(Visit):
    stop: bool = False  # end the sitting even though it has trials left


class SkipTrial(Visit):
    trial: str
    plays: Plays = 0


class PlayClip(Visit):
    """A clip is about to start."""

    trial: str
    place: int = Field(default=0, ge=0)
    id: str = Field(min_length=1, max_length=64)  # made anew for each tap, so that a retry is counted once
    before: Plays = 0  # the plays that the page knew of when this one began


def _listed(plays: object) -> object:
    return plays if isinstance(plays, list) else [plays]


class AnswerTrial(Visit):
    """The trial's kind says which of the optional fields it needs."""

    trial: str
    seconds: float = Field(ge=0, le=1e9)
    plays: Annotated[list[Annotated[Plays, Field(ge=1)]], BeforeValidator(_listed)]  # of each clip
    scores: list[int] = []  # one for each scale, or for each slider
    heard: str | None = None
    marks: list[int] | None = None  # the places of the words that were said wrongly
    other: bool = False  # something else is wrong
    comment: str = ""
    language: Literal["", "ko", "en"] = ""  # of the page
    form_version: str = ""  # of the question and scale that the page showed


class CheckKept(Message):
    keys: list[str] = Field(default=[], max_length=1000)


class Resend(Message):
    receipts: list[str] = Field(max_length=100)
