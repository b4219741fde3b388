"""Scores Korean by what the texts say, so that 30분 equals 삼십 분."""

import hashlib
import json
import re
from functools import cache
from typing import TYPE_CHECKING

from kolisten.evaluation.scoring import leaderboard
from kolisten.evaluation.scoring.folding import fold
from kolisten.evaluation.scoring.korean import latin
from kolisten.evaluation.scoring.korean.context import Context
from kolisten.evaluation.scoring.korean.counters import PARTICLES
from kolisten.evaluation.scoring.korean.keyboard import as_meant
from kolisten.evaluation.scoring.korean.reader import Reader, foreign_utterance, plain_utterance
from kolisten.evaluation.scoring.korean.sounds import sounds
from kolisten.evaluation.scoring.korean.tables import Tables
from kolisten.evaluation.scoring.language import Language, Phrase
from kolisten.evaluation.scoring.scorer import Scorer
from kolisten.evaluation.scoring.utterance import Ambiguity, Utterance

if TYPE_CHECKING:
    from kolisten.evaluation.scoring.marks import Readings

# Raise it whenever a rule or a built-in table changes any score.
RULES_VERSION = 3

_built_in_tables = cache(Tables)


class KoreanScorer(Scorer):
    attached = re.compile(f"{PARTICLES}|님|씨|들|쪽")

    def __init__(self, language: Language, readings: str) -> None:
        own = _parsed(readings)
        super().__init__(language, f"spoken:{RULES_VERSION}|tables:{_fingerprint(own)}")
        self._tables = Tables(own)
        self._reader = Reader(self._tables)

    def spoken(self, text: str) -> str:
        utterance = self._read_reference(text)
        parts: list[str] = []
        position = 0
        for start, end, readings in utterance.pieces:
            parts += utterance.folded[position:start], readings[0]
            position = end
        return "".join(parts) + utterance.folded[position:]

    def spoken_forms(self, name: str) -> list[str]:
        lattice = self._reader.read(name, Context(fold(name), self._tables)).lattice
        # The last form is the name as it appears in a foreign sentence.
        return [*lattice.listed(), leaderboard.normalise(fold(name))]

    def ambiguous_numbers(self, text: str) -> list[Ambiguity]:
        found: list[Ambiguity] = []
        if not latin.is_foreign(folded := fold(text), self._tables):
            self._reader.read(text, Context(folded, self._tables, ambiguities=found))
        return found

    def _read_reference(self, text: str, respells: str = "") -> Utterance:
        if plain := plain_utterance(text):
            return plain
        folded = fold(text)
        if latin.is_foreign(folded, self._tables):
            return foreign_utterance(text)
        return self._reader.read(text, Context(folded, self._tables, respells))

    def _read_answer(self, heard: str, spelling: Utterance, spellings: list[Utterance]) -> Utterance:
        if spelling.is_foreign:
            return foreign_utterance(heard)
        if plain := plain_utterance(heard):
            return plain
        return self._reader.read(heard, Context(fold(heard), self._tables, answers=spellings))


def is_foreign(folded: str) -> bool:
    """Whether a sentence is in another language, judged by the built-in tables."""
    return latin.is_foreign(folded, _built_in_tables())


def _parsed(readings: str) -> "Readings | None":
    if not readings:
        return None
    from kolisten.evaluation.scoring.marks import Readings  # pydantic is slow to import

    return Readings.model_validate_json(readings)


def _fingerprint(readings: "Readings | None") -> str:
    tables = readings.model_dump(exclude_defaults=True) if readings else {}
    if not tables:
        return "default"
    return hashlib.sha256(json.dumps(tables, sort_keys=True).encode()).hexdigest()[:8]


KOREAN = Language(
    code="ko",
    name=Phrase("한국어", "Korean"),
    make_scorer=KoreanScorer,
    comparison=Phrase(
        "숫자, 단위, 약어는 읽는 소리대로 비교했고, 띄어쓰기와 문장 부호는 CER에 반영하지 않았습니다.",
        "Numbers, units and acronyms were compared by their spoken form, and CER ignores spaces and punctuation.",
    ),
    typing_hint=Phrase(
        "들린 그대로 적어 주세요. 띄어쓰기와 문장 부호는 채점하지 않습니다.",
        "Type exactly what you hear. Spacing and punctuation are not scored.",
    ),
    numbers_hint=Phrase(
        "숫자도 들린 대로 한글로 적어 주세요. 예: ‘7개’ 대신 ‘일곱 개’",
        "Write numbers in Hangul, as you hear them: ‘일곱 개’, not ‘7개’.",
    ),
    digits_hint=Phrase(
        "숫자는 들린 대로 한글로 적어 주시면 더 좋습니다.", "It helps to write numbers in Hangul, as heard."
    ),
    sounds=sounds,
    retyped=as_meant,
    by_spoken_form=True,
    whisper_code="ko",
    espeak_voice="ko",
    three_letter_code="kor",
)
