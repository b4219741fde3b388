"""Korean that was typed with the keyboard left on English: dkssud is 안녕 on the standard two-set layout."""

import re
import string

from kolisten.evaluation.scoring.folding import fold
from kolisten.evaluation.scoring.korean.latin import has_hangul
from kolisten.evaluation.scoring.korean.sounds import CODAS, ONSETS, VOWELS, Syllable

_UNSHIFTED = dict(
    zip("qwertyuiopasdfghjklzxcvbnm", "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡ", strict=True)
)
_SHIFTED = dict(zip("QWERTOP", "ㅃㅉㄸㄲㅆㅒㅖ", strict=True))
_JAMO = str.maketrans({key: _SHIFTED.get(key, _UNSHIFTED[key.lower()]) for key in string.ascii_letters})
_DIPHTHONGS = {"ㅗㅏ": "ㅘ", "ㅗㅐ": "ㅙ", "ㅗㅣ": "ㅚ", "ㅜㅓ": "ㅝ", "ㅜㅔ": "ㅞ", "ㅜㅣ": "ㅟ", "ㅡㅣ": "ㅢ"}
# A consonant before a vowel starts the next syllable, so it is no coda.
_SYLLABLE = re.compile(
    f"([{ONSETS}])({'|'.join(_DIPHTHONGS)}|[{VOWELS}])({'|'.join(sorted(CODAS, key=len, reverse=True))})(?![{VOWELS}])"
    f"|([{ONSETS}])([{VOWELS}])"
)
_KEYS = re.compile("[A-Za-z]+")
_LONE_JAMO = re.compile("[ㄱ-ㅣ]")
_FEWEST_KEYS = 4  # KTX, OK and mg are not keystrokes
_MOST_SLIPS = 0.2  # of a word's keys may form no syllable; a word with more, such as MRI, is left as it is
_MOST_KEYS = 0.75  # must be in words that spell Korean


def korean_of_keys(text: str) -> str | None:
    """The text with its keystrokes in Hangul, or None if its Latin letters do not look like keystrokes.

    >>> korean_of_keys("dkssudgktpdy"), korean_of_keys("iPhone")
    ('안녕하세요', None)
    """
    meant = _keystrokes(text)
    return _KEYS.sub(lambda run: meant.get(run[0], run[0]), text) if meant else None


def as_meant(heard: str, reference: str) -> str:
    """Keys that are too few to be told by their looks also count, where they spell a part of the sentence.

    >>> as_meant("CTfmf Wlrdjdy", "CT를 찍어요")
    'CT를 찍어요'
    """
    if not _KEYS.search(heard):
        return heard
    meant, sentence = _keystrokes(heard), fold(reference).replace(" ", "")

    def spelled(run: re.Match[str]) -> str:
        keys = run[0]
        after_acronym = keys.lstrip(string.ascii_uppercase)
        acronym = keys.removesuffix(after_acronym)
        # A phone makes the first key a capital, which is another letter: 감 becomes 깜.
        ways = _composed(keys), _composed(keys[0].lower() + keys[1:]), acronym + _composed(after_acronym)
        return next((way for way in ways if way in sentence), meant.get(keys, keys))

    return _KEYS.sub(spelled, heard)


def _keystrokes(text: str) -> dict[str, str]:
    """The Hangul of each run of keys, and nothing if the text's Latin letters do not look like keystrokes."""
    runs = _KEYS.findall(text)
    keys = "".join(runs)
    # Beside Hangul, a short Latin word is more likely to be meant, even if its keys spell something, as wifi's do.
    fewest = 2 * _FEWEST_KEYS if has_hangul(text) else _FEWEST_KEYS
    caps_lock = 2 * sum(map(str.isupper, keys)) > len(keys) and not has_hangul(text)
    typed = {run: _composed(run.swapcase() if caps_lock else run) for run in runs}
    meant = {run: said for run, said in typed.items() if len(_LONE_JAMO.findall(said)) <= _MOST_SLIPS * len(run)}
    return meant if sum(len(run) for run in runs if run in meant) >= max(fewest, _MOST_KEYS * len(keys)) else {}


def _composed(keys: str) -> str:
    return _SYLLABLE.sub(_syllable, keys.translate(_JAMO))


def _syllable(found: re.Match[str]) -> str:
    onset, vowel, coda = found.group(1, 2, 3) if found[1] else (found[4], found[5], "")
    return str(Syllable(onset, _DIPHTHONGS.get(vowel, vowel), coda, starts_word=False))
