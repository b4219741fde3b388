"""Scores English after Whisper's text normaliser, which the English ASR leaderboards use."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from rapidfuzz.distance import Levenshtein

from evaluation.scoring.folding import Span, fold
from evaluation.scoring.language import Language, Phrase
from evaluation.scoring.lattice import Choices, Lattice
from evaluation.scoring.scorer import Scorer
from evaluation.scoring.utterance import Utterance

# Raise it whenever a rule changes any score.
RULES_VERSION = 1

_TYPED_WORD = re.compile(r"[$£€]?\w+(?:['’.,:]\w+)*%?")


@dataclass(slots=True)
class EnglishUtterance(Utterance):
    normalised: list[str]

    def words(self) -> list[str]:
        return self.normalised

    def folded_spans(self, choices: Choices) -> list[Span]:
        """A word that the normaliser rewrote points at all of the words that it came from: $42 at forty two dollars."""
        typed = list(_TYPED_WORD.finditer(self.folded))
        kept = Levenshtein.opcodes([word[0].lower() for word in typed], self.normalised).as_matching_blocks()
        spans: list[Span] = []
        typed_at = at = 0
        for block in kept:
            sources = typed[typed_at : block.a] or typed[max(0, block.a - 1) : block.a + 1]
            source = (sources[0].start(), sources[-1].end()) if sources else (0, len(self.folded))
            spans += [source] * sum(map(len, self.normalised[at : block.b]))
            typed_at, at = block.a + block.size, block.b + block.size
            spans += ((place, place + 1) for word in typed[block.a : typed_at] for place in range(*word.span()))
        return spans


class EnglishScorer(Scorer):
    def __init__(self, language: Language, readings: str) -> None:
        super().__init__(language, f"whisper:{RULES_VERSION}")

    def _read_reference(self, text: str, respells: str = "") -> Utterance:
        folded = fold(text)
        words = _normaliser()(re.sub(r"[()<>\[\]]", " ", folded)).split()
        return EnglishUtterance(text, folded, [], Lattice([("".join(words),)]), words)


@cache
def _normaliser() -> Callable[[str], str]:
    from whisper_normalizer.english import EnglishTextNormalizer

    return EnglishTextNormalizer()


ENGLISH = Language(
    code="en",
    name=Phrase("영어", "English"),
    make_scorer=EnglishScorer,
    comparison=Phrase(
        "두 글은 Whisper의 영어 정규화기(whisper-normalizer)로 숫자, 축약형, 철자, 대소문자, 문장 부호를 통일한 뒤 "
        "비교했습니다. 괄호 안의 말은 지우지 않았고, 시각과 단위의 표기도 통일했으며, "
        "띄어쓰기는 CER에 반영하지 않았습니다.",
        "Both texts were normalised with Whisper's English normaliser (whisper-normalizer), which unifies numbers, "
        "contractions, spellings, letter case and punctuation. Bracketed words were kept, clock times and units "
        "were unified as well, and CER ignores spaces.",
    ),
    typing_hint=Phrase(
        "들린 그대로 적어 주세요. 대소문자와 문장 부호는 채점하지 않습니다.",
        "Type exactly what you hear. Capitals and punctuation are not scored.",
    ),
    numbers_hint=Phrase(
        "숫자는 ‘42’와 ‘forty two’ 중 어느 쪽으로 적어도 됩니다.", "Write numbers in digits or in words, as you like."
    ),
    leads_with="wer",
    by_spoken_form=True,
    whisper_code="en",
    espeak_voice="en-us",
    three_letter_code="eng",
)
