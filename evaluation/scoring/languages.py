"""The languages that a study can declare, and the one factory for scorers."""

import re
from collections.abc import Iterable
from functools import lru_cache

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.english.scorer import ENGLISH
from kolisten.evaluation.scoring.folding import fold
from kolisten.evaluation.scoring.korean.latin import has_hangul
from kolisten.evaluation.scoring.korean.scorer import KOREAN, is_foreign
from kolisten.evaluation.scoring.language import Language, Phrase
from kolisten.evaluation.scoring.scorer import Scorer
from kolisten.evaluation.scoring.written import written_language

DEFAULT_LANGUAGE = KOREAN.code

# To give a language rules of its own, write its module and list its record here.
_WITH_RULES = {language.code: language for language in (KOREAN, ENGLISH)}
# Country codes that people type for a language. Kanuri, whose own code is kr, can be given as kau.
_COUNTRIES = {"kr": "ko", "jp": "ja", "cn": "zh", "us": "en", "gb": "en", "vn": "vi"}
_NO_LANGUAGE = re.compile("und|mul|mis|zxx|q[a-t][a-z]")


@lru_cache(maxsize=64)
def language_for(typed: str) -> Language:
    """The language that a code or a name stands for. ko, KO, ko-KR, ko_KR, kor, Korean and 한국어 are all Korean."""
    name = fold(typed).strip()
    code = re.split("[-_]", name.lower())[0]
    if code in _COUNTRIES:
        meant = language_for(_COUNTRIES[code])
        raise InputError(f'"{name}" is the code of a country. For {meant.name.en}, give the language as {meant.code}.')
    return _WITH_RULES.get(code) or _looked_up(name, code)


def _looked_up(name: str, code: str) -> Language:
    import langcodes

    try:
        found = langcodes.get(code) if langcodes.tag_is_valid(code) else langcodes.find(name)
        standard = found.language or "und"
        # The search by name skips punctuation, and would take the list "en,ko" for the French name of N'Ko.
        if _NO_LANGUAGE.fullmatch(standard) or re.search("[,;/+]", name):
            raise LookupError
        language = langcodes.Language.make(standard)
        three_letters = language.to_alpha3()
    except (LookupError, UnicodeError):
        raise InputError(f'"{name[:40]}" is not a language. Give an ISO 639 code, such as ko, en or ja.') from None
    names = Phrase(language.display_name("ko"), language.display_name("en"))
    code = three_letters if standard in _COUNTRIES else standard
    return _WITH_RULES.get(code) or written_language(code, names, language.maximize().script or "", three_letters)


def scorer_for(readings: str = "", language: str = DEFAULT_LANGUAGE) -> Scorer:
    """`readings` are a study's own tables, as `Readings.as_stored` writes them. Only Korean uses them."""
    return _scorer(readings, language_for(language).code)


@lru_cache(maxsize=16)
def _scorer(readings: str, code: str) -> Scorer:
    language = language_for(code)
    return language.make_scorer(language, readings)


def language_code_in(signature: str) -> str:
    """The language of a scorer, from a signature such as ko-spoken:1|tables:default, en-spoken:1 or ja-written:1."""
    found = re.match(r"([a-z]{2,3})-[a-z]+:\d", signature)
    return found[1] if found else DEFAULT_LANGUAGE


def language_doubt(sentences: Iterable[str], declared: str | None) -> str:
    """A message if most of the sentences do not look like their language, and otherwise an empty string.

    `declared` is None where the user has named no language, so that Korean is assumed.
    """
    texts = {fold(sentence) for sentence in sentences} - {""}
    if declared is None:
        odd = sum(map(is_foreign, texts))
        problem = "no Hangul, but no language was declared, so Korean is assumed"
        advice = "Declare the language, for example with `language='en'`."
    else:
        language = language_for(declared)
        odd = 0 if language is KOREAN else sum(map(has_hangul, texts))
        problem = f"Hangul, but the declared language is {language.name.en}"
        advice = "For Korean, use `language='ko'`."
    if 2 * odd <= len(texts):
        return ""
    subject = "The sentence has" if len(texts) == 1 else f"{odd:,} of the {len(texts):,} sentences have"
    return f"{subject} {problem}. {advice}"
