"""The strict base of every setting, and text that listeners read in Korean or English."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from kolisten.evaluation.files.text import loose


class Strict(BaseModel):
    # A misspelt setting must not be ignored: it could change what a paid crowd is asked.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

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


class Wording(Strict):
    """Text for listeners. Without an English version, everyone reads the Korean."""

    ko: str = Field(min_length=1)
    en: str = ""

    @classmethod
    def parse(cls, typed: str) -> "Wording":
        """From `한국어 // English`."""
        korean, _, english = typed.partition(" // ")
        return cls(ko=korean.strip(), en=english.strip())

    def read_in(self, language: str) -> str:
        return self.en if language == "en" and self.en else self.ko


def _plain_string_is_korean(value: Any) -> Any:
    return {"ko": value} if isinstance(value, str) else value


Text = Annotated[Wording, BeforeValidator(_plain_string_is_korean)]
