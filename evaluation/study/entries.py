"""Sentences, clips and systems as people write them, in a manifest or a sentence table."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Any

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

from evaluation.files.text import loose, one_line
from evaluation.scoring.marks import Entity
from evaluation.study.model import Kind

LONGEST_SENTENCE = 1000
LONGEST_NAME = 200

_KINDS = {"본문항": "test", "평가": "test", "시험": "test", "테스트": "test", "연습": "practice", "주의": "attention"}
_YES = {"true", "yes", "y", "1", "o", "예", "네", "참", "비공개", "○", "✓"}
_NO = {"false", "no", "n", "0", "아니요", "아니오", "거짓", "공개", "-"}
# A label starts with a letter, so that the colon of 3:30 is not taken for its mark.
_LABELLED = re.compile(r"(.+):\s*([^\W\d][^:]*)")


def _words(value: Any) -> Any:
    """Numbers are accepted because spreadsheets and JSON turn ids into them."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return one_line(str(value))
    return value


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
    word = str(_words(value)).casefold()
    if word not in _YES | _NO:
        raise ValueError(f'"{value}" is not a clear yes or no. Write yes (예), or leave it empty')
    return word in _YES


Words = Annotated[str, BeforeValidator(_words)]
Name = Annotated[str, Field(max_length=LONGEST_NAME), BeforeValidator(_words)]
Spelling = Annotated[str, Field(max_length=LONGEST_SENTENCE), BeforeValidator(_words)]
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
            if control := re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", spelling):
                raise ValueError(f"{spelling!r} holds the unprintable character {control[0]!r}. Remove it")
        return self


class ClipEntry(SentenceEntry):
    model_config = ConfigDict(extra="allow")  # so that rebuilding keeps the author's notes

    system: Name = Field(validation_alias=AliasChoices("system", "model"))
    file: str
    sha256: Words = ""
    given: str = ""  # what the engine was asked to say, where that is not `text`
    source_sha256: Words = ""  # of the recording that the clip was prepared from
    source_faults: tuple[str, ...] = ()  # found before preparation, which hides them


class SystemEntry(Entry):
    model_config = ConfigDict(extra="allow")

    name: Name = Field(validation_alias=AliasChoices("name", "system", "id"))
    anchor: Flag = False
    engine: Words = ""
    model: Words = ""
    version: Words = ""
    seed: int | None = None


def explain(error: ValidationError, where: str) -> Iterator[str]:
    """One line for each fault that pydantic found."""
    for fault in error.errors():
        field = ".".join(part for part in fault["loc"] if isinstance(part, str))
        if fault["type"] == "missing":
            yield f'{where}: "{field}" is missing or empty. Fill it in.'
        elif fault["type"] == "extra_forbidden":
            yield f'{where}: "{field}" is not a known name. Correct its spelling or remove it.'
        elif fault["type"] == "value_error":
            yield f"{where}{f', {field}' if field else ''}: {fault['msg'].removeprefix('Value error, ')}."
        else:
            yield f"{where}{f', {field}' if field else ''}: {fault['msg']}, not {str(fault['input'])[:40]!r}."
