"""Reads Latin letters and units."""

import re

from kolisten.evaluation.scoring.korean.context import Context
from kolisten.evaluation.scoring.korean.symbols import SHARED_SHORT_FORMS, SHORT_FORM_CONTINUATIONS
from kolisten.evaluation.scoring.korean.tables import Tables
from kolisten.evaluation.scoring.lattice import Choices, distinct
from kolisten.evaluation.scoring.utterance import Piece

_LONGEST_ACRONYM = 6
_VOWEL = re.compile("[aeiouyAEIOUY]")
_HANGUL_NUMBER_BEFORE = re.compile("[0-9영일이삼사오육칠팔구십백천만몇] ?$")
_SHORT_FORM = re.compile(f"(?:{'|'.join(SHARED_SHORT_FORMS)})(?! ?(?:{SHORT_FORM_CONTINUATIONS}))")
_HANGUL = re.compile("[가-힣ㄱ-ㅣ]")
_WORD = re.compile(r"[^\W\d_]+")
_TWO_WORDS = re.compile(r"[A-Za-z][,.!?]? +[A-Za-z]|[A-Za-z]'[A-Za-z]")


def unit_piece(start: int, end: int, context: Context) -> Piece:
    written = context.text[start:end]
    readings = context.tables.units.get(written) or context.tables.units[written.lower()]
    if context.is_answer and not SHARED_SHORT_FORMS.isdisjoint(readings):
        # An answer's mg may be said 밀리 only where the reference says just that. Otherwise 5mg would equal 5ml.
        unsaid = SHARED_SHORT_FORMS.difference(_SHORT_FORM.findall(context.spellings))
        readings = tuple([said for said in readings if said not in unsaid]) or readings
    if written.isupper() and written.isalpha() and written.isascii():
        readings = distinct((*readings, *_spelled(written, context.tables)))  # the G of 5G is not grams
    return Piece(start, end, readings)


def read_unit(found: re.Match[str], context: Context) -> list[Piece] | None:
    """Reads a unit that has no digits before it, as in 삼십%, 오백 mg and 몇 kg."""
    start, end = found.span()
    if found[0] in ("ω", "a", "A") and not context.text[:start].rstrip().endswith(tuple("십백천만몇")):
        return None  # without a number these are letters, as in ω-3 and 이 A형
    if not (found[0].isascii() and found[0].isalpha()):
        return [unit_piece(start, end, context)]
    if len(found[0]) == 1 and not _HANGUL_NUMBER_BEFORE.search(context.text, max(0, start - 2), start):
        return None
    as_unit, as_letters = unit_piece(start, end, context).readings, _spelled(found[0], context.tables)
    return [Piece(start, end, distinct(as_letters + as_unit if found[0].isupper() else as_unit + as_letters))]


def read_name(found: re.Match[str], context: Context) -> list[Piece]:
    written, letters = found[0], context.tables.letters
    name = written.lower()
    if name in letters:
        return [Piece(*found.span(), letters[name])]
    if len(name) <= _LONGEST_ACRONYM and (len(name) <= 3 or written.isupper() or not _VOWEL.search(name)):
        return [Piece(position, position + 1, letters[letter]) for position, letter in enumerate(name, found.start())]
    # A word is not read. A short one may also be spelled out, so that it matches the same word typed in capitals.
    return [Piece(*found.span(), (name, *(_spelled(name, context.tables) if len(name) <= _LONGEST_ACRONYM else ())))]


def _spelled(word: str, tables: Tables) -> Choices:
    names = [tables.letters[letter] for letter in word.lower()]
    usual = "".join(name[0] for name in names)
    return distinct((usual, usual.replace("시", "씨"), "".join(name[-1] for name in names)))


def has_hangul(text: str) -> bool:
    return bool(_HANGUL.search(text))


def is_foreign(text: str, tables: Tables) -> bool:
    """Whether a reference is in another language. 3kg and MRI have no Hangul, but are read in Korean."""
    if _HANGUL.search(text):
        return False
    return bool(_TWO_WORDS.search(text)) or not all(_is_symbol(word, tables) for word in _WORD.finditer(text))


def _is_symbol(word: re.Match[str], tables: Tables) -> bool:
    written = word[0]
    if tables.unit.match(word.string, word.start()) or (len(written) == 1 and written in tables.letters):
        return True
    return written.isascii() and (
        (written.isupper() and len(written) <= 4) or len(written) == 1 or not _VOWEL.search(written) or written == "ray"
    )
