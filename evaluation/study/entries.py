"""Sentences, clips and systems as people write them, in a manifest or a sentence table."""

import json
import math
import re
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from kolisten.evaluation.files import cells
from kolisten.evaluation.files.text import first_unprintable, loose, one_line
from kolisten.evaluation.scoring.marks import Entity, Readings
from kolisten.evaluation.study.listening_tests import Role
from kolisten.evaluation.study.model import Kind

LONGEST_SENTENCE = 1000
LONGEST_NAME = 200

_KINDS = {"본문항": "test", "평가": "test", "시험": "test", "테스트": "test", "연습": "practice", "주의": "attention"}
# A label starts with a letter, so that the colon of 3:30 is not taken for its mark.
_LABELLED = re.compile(r"(.+):\s*([^\W\d][^:]*)")


def _words(value: Any) -> Any:
    """Numbers are accepted because spreadsheets and JSON turn ids into them."""
    is_plain = isinstance(value, str | int | float) and not isinstance(value, bool)
    return one_line(cells.as_text(value)) if is_plain else value


def _spelling(value: Any) -> Any:
    """What follows a control character, as in a terminal's colour code, is no part of the sentence either."""
    if isinstance(value, str) and (control := first_unprintable(value)):
        raise ValueError(f"{value[:80]!r} holds the unprintable character {control!r}. Remove it")
    return _words(value)


def _items(value: Any, separators: str = "|") -> Any:
    if isinstance(value, str):
        value = json.loads(value) if re.match(r'\s*\[\s*["{\]]', value) else re.split(f"[{separators}\n]", value)
    if not isinstance(value, list | tuple):
        value = [value]
    return [item for item in map(_words, value) if item not in ("", None)]


def _entity(value: Any) -> Any:
    """An object, or `name=alias=alias:label` where only the name is needed."""
    if isinstance(value, dict):
        fields = {key: _words(item) for key, item in value.items() if item is not None}
        return {"label": fields.get("type", "entity"), **fields, "aliases": _items(fields.get("aliases"))}
    if not isinstance(value, str):
        return value
    names, label = match.groups() if (match := _LABELLED.fullmatch(value)) else (value, "entity")
    text, *aliases = (name.strip() for name in names.split("="))
    return {"text": text, "label": label, "aliases": aliases}


def _flag(value: Any) -> bool:
    try:
        return cells.flag(one_line(cells.as_text(value)))
    except ValueError as error:
        raise ValueError(f'"{value}" {error}') from None


def _signed(value: Any) -> str:
    return one_line(cells.as_text(value)).replace("−", "-")


Words = Annotated[str, BeforeValidator(_words)]
Name = Annotated[str, Field(max_length=LONGEST_NAME), BeforeValidator(_words)]
Spelling = Annotated[str, Field(max_length=LONGEST_SENTENCE), BeforeValidator(_spelling)]
Flag = Annotated[bool, BeforeValidator(_flag)]


class Entry(BaseModel):
    """Keys may be in any case, an empty value is the same as none, and unknown keys are the author's own notes."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            raise ValueError("this must be a JSON object, in {braces}")
        return {
            re.sub("[ -]", "_", key.strip().lower()): item
            for key, item in value.items()
            if item is not None and not (isinstance(item, str) and not _words(item))
        }


class SentenceEntry(Entry):
    sentence: Name = Field(default="", validation_alias=AliasChoices("sentence", "sentence_id"))
    text: Spelling
    category: Name = ""
    tags: Annotated[tuple[Name, ...], BeforeValidator(lambda value: _items(value, "|,;"))] = ()
    variants: Annotated[tuple[Spelling, ...], BeforeValidator(_items)] = ()
    entities: Annotated[tuple[Annotated[Entity, BeforeValidator(_entity)], ...], BeforeValidator(_items)] = ()
    kind: Kind = "test"
    held_out: Flag = False
    # The score that a spoken attention check tells the listener to choose. Older studies may have a note here.
    expected: Annotated[int | str | None, Field(union_mode="left_to_right"), BeforeValidator(_signed)] = None
    # Kept as written, since older studies may have notes of any type under these names.
    speaker: Any = ""
    instruction: Any = ""

    def words_in(self, name: Literal["speaker", "instruction"]) -> str:
        words = _words(getattr(self, name))
        return words if isinstance(words, str) else ""

    @property
    def expected_score(self) -> int | None:
        return self.expected if self.kind == "attention" and isinstance(self.expected, int) else None

    @field_validator("kind", mode="before")
    @classmethod
    def _in_any_language(cls, value: Any) -> Any:
        word = loose(str(value))
        if word not in (*_KINDS, *_KINDS.values()):
            raise ValueError(
                f'"{value}" is not test (평가), practice (연습) or attention (주의). '
                'A topic belongs under "category" (범주)'
            )
        return _KINDS.get(word, word)

    @model_validator(mode="after")
    def _can_be_typed(self) -> "SentenceEntry":
        for spelling in (self.text, *self.variants, *(entity.text for entity in self.entities)):
            if not loose(spelling):
                raise ValueError(f'"{spelling}" has no letters for a listener to type. Correct it or remove it')
            if "\ufffd" in spelling:
                raise ValueError(f'"{spelling}" has letters that were lost when it was saved. Type it again')
        return self


class ClipEntry(SentenceEntry):
    model_config = ConfigDict(extra="allow")  # so that rebuilding keeps the author's notes

    system: Name = Field(validation_alias=AliasChoices("system", "model"))
    file: str
    sha256: Words = ""
    given: str = ""  # what the engine was asked to say, where that is not `text`
    source_sha256: Words = ""  # of the recording that the clip was prepared from
    source_faults: tuple[str, ...] = ()  # found before preparation, which hides them
    degradation: Words = ""  # what `build` did to it, in a study that has a condition

    @property
    def metrics(self) -> dict[str, float]:
        """The author's own error rates: numbers under a key such as whisper_cer."""
        extra = self.model_extra or {}
        rates = {key: cells.number_if_any(cells.as_text(extra[key])) for key in extra if is_error_rate(key)}
        return {key: rate for key, rate in rates.items() if math.isfinite(rate)}


class CompanionEntry(Entry):
    """Audio that accompanies a sentence and belongs to no system."""

    role: Role
    sentence: Name
    file: str
    sha256: Words = ""
    source_sha256: Words = ""  # of the recording or clip that it was made from
    source_rate: int | None = None  # of a reference before preparation, which limits its bandwidth


class SystemEntry(Entry):
    model_config = ConfigDict(extra="allow")

    name: Name = Field(validation_alias=AliasChoices("name", "system", "id"))
    anchor: Flag = False
    engine: Words = ""
    model: Words = ""
    version: Words = ""
    seed: int | None = None
    added: Annotated[date | Any, Field(union_mode="left_to_right")] = None  # older studies may have a note here


def entities_in(cell: str) -> tuple[Entity, ...]:
    if cells.is_missing(cell):
        return ()
    try:
        return SentenceEntry.model_validate({"text": "any", "entities": cell}).entities
    except ValidationError:
        raise ValueError("is not a list of entities") from None


def readings_in(cell: str) -> str:
    if cells.is_missing(cell):
        return ""
    try:
        return Readings.model_validate_json(cell).model_dump_json()
    except ValidationError:
        raise ValueError("is not a study's readings as JSON") from None


def is_error_rate(name: str) -> bool:
    """Whether a metric of this name, such as whisper_cer, is a CER or a WER."""
    return bool(re.search(r"(?:cer|wer)$(?<!answer)(?<!power)(?<!viewer)", name, re.IGNORECASE))
