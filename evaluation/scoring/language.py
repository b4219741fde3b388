"""What kolisten knows about a language. `languages.language_for` finds the record for a code."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from kolisten.evaluation.scoring.scorer import Scorer


class Phrase(NamedTuple):
    """A text in both of the languages that pages and reports are written in."""

    ko: str
    en: str

    def read_in(self, language: str) -> str:
        return self.ko if language == "ko" else self.en


@dataclass(frozen=True, slots=True, kw_only=True)
class Language:
    code: str  # the shortest ISO 639 code, without a region: ko, en, yue
    name: Phrase
    make_scorer: "Callable[[Language, str], Scorer]"  # given this record and a study's stored readings
    comparison: Phrase  # whole sentences for a report's methods paragraph
    typing_hint: Phrase  # on the welcome screen
    numbers_hint: Phrase | None = None  # on the welcome screen
    digits_hint: Phrase | None = None  # under the text box, while an answer holds a digit
    leads_with: Literal["cer", "wer"] = "cer"
    has_words: bool = True  # False for a script without spaces, whose WER is NaN
    # From scored characters to the sounds that they make. A character's sound may depend on its two neighbours.
    sounds: Callable[[str], str] | None = None
    # From keystrokes on an English layout to the text that they spell, given the answer and its sentence.
    retyped: Callable[[str, str], str] | None = None
    by_spoken_form: bool = False  # whether `cer` takes 42 and its spoken form to be the same
    whisper_code: str
    espeak_voice: str
    three_letter_code: str  # ISO 639-3, which names the MMS models

    @property
    def has_sounds(self) -> bool:
        """Without sound rules, the sound error rate is NaN."""
        return self.sounds is not None

    @property
    def title(self) -> Phrase:
        return Phrase(f"{self.name.ko} 음성 듣기 평가", f"{self.name.en} speech listening test")

    @property
    def native_question(self) -> Phrase:
        return Phrase(f"{self.name.ko}가 모국어인가요?", f"Is {self.name.en} your native language?")
