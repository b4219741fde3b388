"""What a study can tell the scorer beyond the texts."""

from pydantic import BaseModel, ConfigDict


class Entity(BaseModel):
    """A name in a sentence that matters more than the words around it, such as a drug."""

    model_config = ConfigDict(frozen=True)

    text: str
    label: str = "entity"
    aliases: tuple[str, ...] = ()


class Readings(BaseModel):
    """A study's additions to the scorer's tables."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    counters: dict[str, str] = {}  # counter -> "sino", "native" or "both"
    units: dict[str, tuple[str, ...]] = {}  # symbol -> Hangul spellings
    letters: dict[str, tuple[str, ...]] = {}  # letter or acronym -> Hangul spellings
