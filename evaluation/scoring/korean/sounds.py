"""How written Hangul is pronounced: the standard sound rules that need no knowledge of a word's parts."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

ONSETS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
# A cluster is written as its two consonants, because the rules split it.
CODAS = (
    "", "ㄱ", "ㄲ", "ㄱㅅ", "ㄴ", "ㄴㅈ", "ㄴㅎ", "ㄷ", "ㄹ", "ㄹㄱ", "ㄹㅁ", "ㄹㅂ", "ㄹㅅ", "ㄹㅌ",
    "ㄹㅍ", "ㄹㅎ", "ㅁ", "ㅂ", "ㅂㅅ", "ㅅ", "ㅆ", "ㅇ", "ㅈ", "ㅊ", "ㅋ", "ㅌ", "ㅍ", "ㅎ",
)  # fmt: skip

# Only seven consonants can end a spoken syllable.
_UNRELEASED = {
    "ㄲ": "ㄱ", "ㅋ": "ㄱ", "ㄱㅅ": "ㄱ", "ㄹㄱ": "ㄱ",
    "ㅅ": "ㄷ", "ㅆ": "ㄷ", "ㅈ": "ㄷ", "ㅊ": "ㄷ", "ㅌ": "ㄷ", "ㅎ": "ㄷ",
    "ㅍ": "ㅂ", "ㅂㅅ": "ㅂ", "ㄹㅍ": "ㅂ",
    "ㄴㅈ": "ㄴ", "ㄴㅎ": "ㄴ", "ㄹㅁ": "ㅁ",
    "ㄹㅂ": "ㄹ", "ㄹㅅ": "ㄹ", "ㄹㅌ": "ㄹ", "ㄹㅎ": "ㄹ",
}  # fmt: skip
_ASPIRATED = {"ㄱ": "ㅋ", "ㄷ": "ㅌ", "ㅂ": "ㅍ", "ㅈ": "ㅊ"}
_TENSE = {"ㄱ": "ㄲ", "ㄷ": "ㄸ", "ㅂ": "ㅃ", "ㅅ": "ㅆ", "ㅈ": "ㅉ"}
_NASAL = {"ㄱ": "ㅇ", "ㄷ": "ㄴ", "ㅂ": "ㅁ"}
_PALATAL = {"ㄷ": "ㅈ", "ㅌ": "ㅊ"}
_TENSING_CLUSTERS = {"ㄴㅈ", "ㄹㅁ", "ㄹㅂ", "ㄹㅌ"}  # they end verb stems: 앉다, 젊다, 넓다, 핥다
_WITHOUT_GLIDE = {"ㅑ": "ㅏ", "ㅒ": "ㅐ", "ㅕ": "ㅓ", "ㅖ": "ㅔ", "ㅛ": "ㅗ", "ㅠ": "ㅜ"}
# Vowels that most speakers no longer tell apart.
_MERGED = {"ㅐ": "ㅔ", "ㅒ": "ㅖ", "ㅙ": "ㅞ", "ㅚ": "ㅞ"}

_HANGUL = re.compile("[가-힣]")
_HANGUL_RUN = re.compile("[가-힣]+")


class Syllable(NamedTuple):
    """A syllable as it is said, in compatibility jamo."""

    onset: str  # ㅇ where there is no consonant
    vowel: str
    coda: str  # one of ㄱㄴㄷㄹㅁㅂㅇ, or empty
    starts_word: bool

    def __str__(self) -> str:
        index = (ONSETS.index(self.onset) * len(VOWELS) + VOWELS.index(self.vowel)) * len(CODAS)
        return chr(ord("가") + index + CODAS.index(self.coda))


def pronounce(phrase: str) -> list[Syllable]:
    """The Hangul of a phrase said in one breath: the rules reach across spaces. Other characters are left out."""
    words = [_HANGUL.findall(word) for word in phrase.split()]
    starts = [position == 0 for word in words for position in range(len(word))]
    return list(_syllables(chain.from_iterable(words), starts))


def sounds(text: str) -> str:
    """The jamo heard in an unspaced text, one character a sound. Texts that sound alike give the same string."""
    return _HANGUL_RUN.sub(lambda run: "".join(map(_heard_between, f" {run[0]}", f"{run[0]} ")), text)


@lru_cache(maxsize=2**15)
def _heard_between(before: str, after: str) -> str:
    """The coda of one syllable, and the onset and vowel of the next. A space stands for the edge of the text."""
    if after == " ":
        return _unreleased(_jamo(before)[2])
    written, vowel, _ = _jamo(after)
    coda, onset = ("", written) if before == " " else _join(_jamo(before)[2], written, vowel, False)
    vowel = _syllable(written, onset, vowel, "", before == " ").vowel
    vowel = _MERGED.get(vowel, vowel)
    return coda + (vowel if onset == "ㅇ" else onset + ("ㅔ" if vowel == "ㅖ" else vowel))  # 계 is said 게


def _syllables(characters: Iterable[str], word_starts: Iterable[bool]) -> Iterator[Syllable]:
    written = zip(map(_jamo, characters), word_starts, strict=False)
    if not (first := next(written, None)):
        return
    (written_onset, vowel, coda), starts_word = first
    onset = written_onset
    for following, across_words in written:
        coda, next_onset = _join(coda, following[0], following[1], across_words)
        yield _syllable(written_onset, onset, vowel, coda, starts_word)
        (written_onset, vowel, coda), onset, starts_word = following, next_onset, across_words
    yield _syllable(written_onset, onset, vowel, _unreleased(coda), starts_word)


def _jamo(syllable: str) -> tuple[str, str, str]:
    rest, coda = divmod(ord(syllable) - ord("가"), len(CODAS))
    onset, vowel = divmod(rest, len(VOWELS))
    return ONSETS[onset], VOWELS[vowel], CODAS[coda]


def _unreleased(coda: str) -> str:
    return _UNRELEASED.get(coda, coda)


def _syllable(written_onset: str, onset: str, vowel: str, coda: str, starts_word: bool) -> Syllable:
    if vowel == "ㅢ" and not (starts_word and written_onset == "ㅇ"):
        vowel = "ㅣ"  # 희망, 동의
    elif onset in "ㅈㅉㅊ":
        vowel = _WITHOUT_GLIDE.get(vowel, vowel)  # 가져 is said 가저
    return Syllable(onset, vowel, coda, starts_word)


def _join(coda: str, onset: str, vowel: str, across_words: bool) -> tuple[str, str]:
    """What a coda and the next syllable's onset become when they meet."""
    if across_words:
        coda = _unreleased(coda)  # 옷 안 is said 오단
    if coda.endswith("ㅎ"):
        if onset in _ASPIRATED:
            return coda[:-1], _ASPIRATED[onset]  # 좋다
        if onset == "ㅅ":
            return coda[:-1], "ㅆ"  # 좋습니다
        if onset == "ㅇ":
            coda = coda[:-1]  # 좋아, 많이
    if onset in "ㅇㅎ" and coda not in ("", "ㅇ"):
        coda, onset = _carry_over(coda) if onset == "ㅇ" else _aspirate(coda, vowel)
        if vowel in "ㅣㅕ" and not across_words:
            onset = _PALATAL.get(onset, onset)  # 같이, 닫혀
        return coda, onset
    return _assimilate(coda, onset)


def _carry_over(coda: str) -> tuple[str, str]:
    kept, carried = coda[:-1], coda[-1]
    return kept, "ㅆ" if kept and carried == "ㅅ" else carried  # 값이 is said 갑씨


def _aspirate(coda: str, vowel: str) -> tuple[str, str]:
    if coda[-1] in _ASPIRATED and (coda != "ㅈ" or vowel in "ㅣㅕ"):
        return coda[:-1], _ASPIRATED[coda[-1]]  # 입학, 앉히다
    coda = _unreleased(coda)
    return ("", _ASPIRATED[coda]) if coda in _ASPIRATED else (coda, "ㅎ")  # 못해


def _assimilate(coda: str, onset: str) -> tuple[str, str]:
    if (coda, onset) == ("ㄹㄱ", "ㄱ"):
        return "ㄹ", "ㄲ"  # 맑게
    tenses = coda in _TENSING_CLUSTERS
    coda = _unreleased(coda)
    if {coda, onset} == {"ㄴ", "ㄹ"}:
        return "ㄹ", "ㄹ"  # 진료, 실내
    if onset == "ㄹ" and coda not in ("", "ㄹ"):
        onset = "ㄴ"  # 종류, 입력
    if onset in "ㄴㅁ":
        return _NASAL.get(coda, coda), onset  # 입니다
    if tenses or coda in _NASAL:
        onset = _TENSE.get(onset, onset)  # 접수
    return coda, onset
