"""Scores English by what the texts say, so that $42 equals forty-two dollars."""

import re
import unicodedata

from kolisten.evaluation.scoring.english.numerals import words
from kolisten.evaluation.scoring.english.reader import PLAIN, pieces_of
from kolisten.evaluation.scoring.folding import Span, fold
from kolisten.evaluation.scoring.language import Language, Phrase
from kolisten.evaluation.scoring.lattice import Choices, Lattice, distinct
from kolisten.evaluation.scoring.scorer import Scorer
from kolisten.evaluation.scoring.utterance import Piece, Utterance

# Raise it whenever a rule or a table changes any score.
RULES_VERSION = 1

_WORD = re.compile(r"[^\W_]+")
# Two numbers in a list that would be one without their comma: twenty, three.
_LISTED_NUMBERS = re.compile(
    r"(?i)\b([a-z]{3,5}ty|hundred|[1-9][0-9]{0,2}0)([,;]) +([a-z]{3,9}|[1-9][0-9]?)\b(?![,.:/][0-9])"
)


class _EnglishUtterance(Utterance):
    __slots__ = ()

    def counted(self, text: str) -> str:
        return _plain(text).replace(" ", "")


def _plain(text: str) -> str:
    """Words in lower case, without the apostrophes and accents that people leave out."""
    text = text.translate(PLAIN).replace("'", "")
    if not text.isascii():
        text = "".join(map(_unaccented, text))
    return " ".join(_WORD.findall(text))


def _unaccented(character: str) -> str:
    letter = unicodedata.normalize("NFD", character)[0]
    return letter.lower() if letter.isascii() else character


def _with_pauses(folded: str, pieces: list[Piece], reference: Utterance) -> list[Piece]:
    """23 is not "twenty, three". Where only one text lists the two numbers, the answer gains a comma that counts."""
    own, theirs = _listed_numbers(folded), _listed_numbers(reference.folded)
    for pair in own.keys() ^ theirs.keys():
        here, there = ([piece for piece in side if pair in piece.readings[0]] for side in (pieces, reference.pieces))
        if pair in own and there and not here:
            pieces = sorted([*pieces, Piece(*own[pair], (",",))])
        elif pair in theirs and here and not there:
            marked = here[0]._replace(readings=tuple(f"{said} ," for said in here[0].readings))
            pieces = [marked if piece is here[0] else piece for piece in pieces]
    return pieces


def _listed_numbers(folded: str) -> dict[str, Span]:
    """The two words on either side of each such comma, and its place."""

    def said(number: str) -> list[str]:
        return (words(int(number)) if number.isdigit() else number.lower()).split()

    listed = _LISTED_NUMBERS.finditer(folded) if "," in folded or ";" in folded else ()
    return {f"{said(found[1])[-1]} {said(found[3])[0]}": found.span(2) for found in listed}


class EnglishScorer(Scorer):
    def __init__(self, language: Language, readings: str) -> None:
        super().__init__(language, f"spoken:{RULES_VERSION}")

    def _read_reference(self, text: str, respells: str = "") -> Utterance:
        return self._read(text)

    def _read_answer(self, heard: str, spelling: Utterance, spellings: list[Utterance]) -> Utterance:
        return self._read(heard, spelling if len(spellings) == 1 else None)

    def _read(self, text: str, reference: Utterance | None = None) -> Utterance:
        folded = fold(text)
        pieces = list(pieces_of(folded))
        if not folded.isascii():
            pieces = [piece._replace(readings=tuple(map(_plain, piece.readings))) for piece in pieces]
        if reference:
            pieces = _with_pauses(folded, pieces, reference)
        spaced: list[Choices] = []
        position = 0
        for start, end, readings in pieces:
            spaced += (_plain(folded[position:start]),), readings
            position = end
        spaced.append((_plain(folded[position:]),))
        # What both texts write alike, they say alike. That spares the search every pair of its readings.
        like = reference.spaced if reference else ()
        spaced = [slot[:1] if slot[1:] and 0 < like.count(slot) == spaced.count(slot) else slot for slot in spaced]
        lattice = Lattice([distinct([said.replace(" ", "") for said in slot]) for slot in spaced])
        return _EnglishUtterance(text, folded, pieces, lattice, spaced)


ENGLISH = Language(
    code="en",
    name=Phrase("영어", "English"),
    make_scorer=EnglishScorer,
    comparison=Phrase(
        "숫자, 기호, 약어, 축약형은 읽을 수 있는 모든 방식으로 풀어 쓴 뒤 가장 가까운 것끼리 비교했습니다. "
        "영국식과 미국식 철자, 대소문자, 문장 부호는 구별하지 않았고, 띄어쓰기는 CER에 반영하지 않았습니다.",
        "Numbers, symbols, abbreviations and contractions were expanded into the ways in which they can be said, and "
        "the closest readings were compared. British and American spellings were taken as equal, letter case and "
        "punctuation were ignored, and CER also ignores spaces.",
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
