"""Reads words that may be said, or spelled, in another way than they are written."""

import re
from functools import cache

from kolisten.evaluation.scoring.english import numerals, tables
from kolisten.evaluation.scoring.lattice import Choices, distinct

_ROMAN = re.compile("m{0,3}(?:c[md]|d?c{0,3})(?:x[cl]|l?x{0,3})(?:i[xv]|v?i{0,3})")
_BEFORE_ROMAN = re.compile(rf"\b(?:{'|'.join(tables.BEFORE_ROMAN.split())}) $")
_AFTER_DIGITS = re.compile(r"[0-9][ -]?$")
_AFTER_ONE = re.compile(r"(?:(?<![0-9.,/])1|\b(?:one|a|per))[ -]?$|/$")
_AFTER_FRACTION = re.compile(r"[0-9]/[0-9]+ ?$")
_BEFORE_DIGITS = re.compile(r"\.? ?#?[0-9]|\. [a-z]{1,2}-?[0-9]")
_BEFORE_NAME, _AFTER_NAME = re.compile(r"\.? [A-Z]"), re.compile(r"[A-Z][a-z]+ $")
_BEFORE_WORD = re.compile(r"\.?[ -][a-z0-9]")
_SENTENCE_START = re.compile(r"(?:^|[.?!] )\W*$")
_ACRONYM = re.compile("([A-Z]{2,6})('?s)?")
_LISTED = {*tables.WORDS, *tables.WITH_CAPITAL, *tables.BEFORE_NUMBER, *tables.WITHOUT_APOSTROPHE, *tables.UNITS}
# Mistakes in the list of spellings, and pairs in it that are not said alike.
_SPELLINGS = {"archaeology": "archeology", "flyer": "flier", "pummelling": "pummeling", "snowploughs": "snowplows"}
_NO_SPELLINGS = ("mhm", "mmm", "aeroplane", "aeroplanes")


def is_plain(word: str) -> bool:
    """A quick test that holds for most words: none of the rules below can apply to it."""
    is_listed = word in _LISTED or word in _american()
    return not is_listed and "'" not in word and bool(word.strip("ivxlcdm")) and len(word) > 1


def read_word(cased: str, text: str, start: int, end: int) -> Choices:
    """The readings of `text[start:end]`. `text` is in lower case, and `cased` is the same text as it was typed."""
    word = text[start:end]
    bare = word.replace("'", "")
    before = text[max(0, start - 12) : start]
    said = [*_uncontracted(tables.WITHOUT_APOSTROPHE.get(word, word)), *tables.WORDS.get(bare, ())]
    if word in tables.WITH_CAPITAL and _is_short_form(cased, start, end):
        said += tables.WITH_CAPITAL[word]
    if _BEFORE_NAME.match(cased, end) and not _AFTER_NAME.search(cased, max(0, start - 20), start):
        said = [reading for reading in said if reading not in tables.NOT_BEFORE_NAME]
    if word in tables.BEFORE_NUMBER and _BEFORE_DIGITS.match(text, end):
        said += tables.BEFORE_NUMBER[word]
    if (acronym := _ACRONYM.fullmatch(cased, start, end)) and not (cased.isupper() and " " in cased):
        said.append(" ".join(acronym[1].lower()) + "s" * bool(acronym[2]))
    if _is_unit(word, before, text, end):
        return distinct([*read_unit(word, text, start), *said, bare])
    if _ROMAN.fullmatch(word) and _is_numeral(cased[start:end], before):
        number = numerals.roman_value(word)
        said += (numerals.words(number), f"the {numerals.ordinal(number)[0]}", numerals.ordinal(number)[0])
    return distinct([bare, *said, _american().get(bare, bare)])


def read_unit(symbol: str, text: str, start: int) -> Choices:
    """The singular is also for "a 5 kg bag" and "half a teaspoon"."""
    singulars, plurals = [], []
    for name in tables.UNITS[symbol]:
        one, _, many = name.partition("/")
        singulars.append(one)
        plurals.append(many or re.sub(r"^\w+", r"\g<0>s", one))
    if _AFTER_ONE.search(text, max(0, start - 12), start):
        return distinct(singulars)
    is_either = _BEFORE_WORD.match(text, start + len(symbol)) or _AFTER_FRACTION.search(text, max(0, start - 12), start)
    return distinct(plurals + singulars if is_either else plurals)


def _is_short_form(cased: str, start: int, end: int) -> bool:
    """Sat is Saturday in "on Sat" and "Sat. 5 May", but not in "Sat on the mat"."""
    if end - start == 1:  # N. Main Street
        return cased[start].isupper() and bool(_BEFORE_NAME.match(cased, end))
    is_plain_word = _SENTENCE_START.search(cased[max(0, start - 5) : start]) and re.match(
        " [a-z]", cased[end : end + 2]
    )
    return cased[start].isupper() and not is_plain_word


def _is_unit(word: str, before: str, text: str, end: int) -> bool:
    if word not in tables.UNITS or (word == "in" and before.endswith(" ") and _BEFORE_WORD.match(text, end)):
        return False
    return word not in tables.NEEDS_DIGITS or bool(_AFTER_DIGITS.search(before))


def _is_numeral(typed: str, before: str) -> bool:
    """VIII is one wherever it stands. I, MIX and CD need a word such as "chapter" before them."""
    is_plain = len(typed) > 1 and not typed.lower().strip("ivx")
    return is_plain or (bool(_BEFORE_ROMAN.search(before)) and (typed.isupper() or typed in "ivx"))


def _uncontracted(word: str) -> Choices:
    if "'" not in word or word in tables.CONTRACTIONS:
        return tables.CONTRACTIONS.get(word, ())
    if word.endswith("'s") and word[:-2] in tables.BEFORE_CONTRACTED_IS:
        return f"{word[:-2]} is", f"{word[:-2]} has"
    return tuple(
        f"{word.removesuffix(ending)} {said}".replace("'", "")
        for ending, readings in tables.CONTRACTED_ENDINGS.items()
        if word.endswith(ending)
        for said in readings
    )


@cache
def _american() -> dict[str, str]:
    """The American spelling of each British one, from the list that Whisper's normaliser uses."""
    from whisper_normalizer.english import EnglishSpellingNormalizer

    listed: dict[str, str] = EnglishSpellingNormalizer().mapping | _SPELLINGS
    return {british: american for british, american in listed.items() if british not in _NO_SPELLINGS}
