"""What every speech recogniser's adapter offers."""

from pathlib import Path
from typing import Protocol

from pydantic import BaseModel, ConfigDict, FiniteFloat

from kolisten.evaluation.files.names import tidy_name

RecogniserSettings = dict[str, str | int | float | bool]


class Word(BaseModel):
    model_config = ConfigDict(frozen=True)

    text: str
    start: FiniteFloat
    end: FiniteFloat


class Recogniser(Protocol):
    @property
    def settings(self) -> RecogniserSettings:
        """All that decides what it writes. Transcripts with different settings never share a name."""

    def load(self) -> None:
        """Do the slow preparation, so that it does not count as the first clip's processing time."""

    def hear(self, audio: Path) -> tuple[str, tuple[Word, ...]]:
        """The text, and its words with their times."""


def name_from(text: str) -> str:
    """A name for a recogniser or metric, from that of its model, file or column."""
    return tidy_name(text).strip(".+-")
