"""Any language without a module of its own. Its texts are compared as they are written."""

import re
import unicodedata

from kolisten.evaluation.scoring.folding import fold
from kolisten.evaluation.scoring.language import Language, Phrase
from kolisten.evaluation.scoring.lattice import Lattice
from kolisten.evaluation.scoring.scorer import Scorer
from kolisten.evaluation.scoring.utterance import Piece, Utterance

# Raise it whenever a rule changes any score.
RULES_VERSION = 1

# ISO 15924 scripts that put no spaces between words.
_UNSPACED_SCRIPTS = {"Hans", "Hant", "Hani", "Jpan", "Thai", "Laoo", "Khmr", "Mymr", "Tibt", "Lana", "Talu", "Yiii"}
_WHISPER_CODES = {"cmn": "zh", "fil": "tl", "jv": "jw", "nb": "no"}
_ESPEAK_VOICES = {"zh": "cmn", "no": "nb"}
# Not punctuation, or 3.5 would equal 35. Before exactly three digits it is taken to group thousands.
_DECIMAL_POINT = re.compile(r"(?<=\d)[.,](?=\d)(?!\d{3}(?!\d))")


class WrittenUtterance(Utterance):
    __slots__ = ()

    def counted(self, text: str) -> str:
        return _counted(text)


class WrittenScorer(Scorer):
    def __init__(self, language: Language, readings: str) -> None:
        super().__init__(language, f"written:{RULES_VERSION}")

    def _read_reference(self, text: str, respells: str = "") -> Utterance:
        folded = fold(text)
        points = [Piece(*found.span(), (".",)) for found in _DECIMAL_POINT.finditer(folded)]
        parts = _DECIMAL_POINT.split(folded)
        slots: list[tuple[str, ...]] = [slot for part in parts for slot in ((".",), (_counted(part),))]
        return WrittenUtterance(text, folded, points, Lattice(slots[1:]))


def _counted(folded: str) -> str:
    return "".join(map(_counted_character, folded))


def _counted_character(character: str) -> str:
    """Keeps marks, which are the vowels of Hindi and Thai, and the signs that are read aloud, such as € and %."""
    kind = unicodedata.category(character)
    is_said = kind[0] in "LMN" or kind == "Sc" or character in "%‰&°+=×÷±"
    return character.lower()[0] if is_said else ""


def written_language(code: str, name: Phrase, script: str, three_letter_code: str) -> Language:
    return Language(
        code=code,
        name=name,
        make_scorer=WrittenScorer,
        comparison=Phrase(
            "글은 적힌 그대로 비교했으므로, 숫자를 아라비아 숫자로 적은 것과 말로 풀어 적은 것은 다른 것으로 셌습니다. "
            "대소문자와 문장 부호는 구별하지 않았고, 띄어쓰기는 CER에 반영하지 않았습니다.",
            "Texts were compared as written, so a number in digits differs from the same number in words. "
            "Letter case and punctuation were ignored, and CER also ignores spaces.",
        ),
        typing_hint=Phrase(
            "들린 그대로 적어 주세요. 문장 부호는 채점하지 않습니다.",
            "Type exactly what you hear. Punctuation is not scored.",
        ),
        has_words=script not in _UNSPACED_SCRIPTS,
        whisper_code=_WHISPER_CODES.get(code, code),
        espeak_voice=_ESPEAK_VOICES.get(code, code),
        three_letter_code=three_letter_code,
    )
