"""Korean text as the phones, lengths and pitches that MBROLA's hn1 voice takes."""

import re
from collections.abc import Iterator

from kolisten.evaluation.scoring.korean.sounds import Syllable, pronounce

# The voice's own symbols (X-SAMPA), with a length in milliseconds.
ONSETS = {
    "ㄱ": ("k", 70), "ㄲ": ("k_>", 100), "ㅋ": ("k_h", 110),
    "ㄷ": ("t", 65), "ㄸ": ("t_>", 100), "ㅌ": ("t_h", 110),
    "ㅂ": ("p", 65), "ㅃ": ("p_>", 100), "ㅍ": ("p_h", 110),
    "ㅈ": ("ts\\", 85), "ㅉ": ("ts\\_>", 110), "ㅊ": ("ts\\_h", 120),
    "ㅅ": ("s", 90), "ㅆ": ("s_>", 115), "ㅎ": ("h", 55),
    "ㄴ": ("n", 55), "ㅁ": ("m", 60), "ㄹ": ("4", 30),
}  # fmt: skip
VOICED = {"ㄱ": ("g", 50), "ㄷ": ("d", 45), "ㅂ": ("b", 50), "ㅈ": ("dz\\", 65)}
LATERAL = ("l", 45)
PALATAL_S = ("s\\", 95)
CODAS = {"ㄱ": "k_}", "ㄴ": "n_}", "ㄷ": "t_}", "ㄹ": "l_}", "ㅁ": "m_}", "ㅂ": "p_}", "ㅇ": "N"}
VOWELS = {
    "ㅏ": "a", "ㅐ": "E", "ㅑ": "ja", "ㅒ": "jE", "ㅓ": "V", "ㅔ": "e", "ㅕ": "jV",
    "ㅖ": "je", "ㅗ": "o", "ㅘ": "wa", "ㅙ": "wE", "ㅚ": "we", "ㅛ": "jo", "ㅜ": "u",
    "ㅝ": "wV", "ㅞ": "we", "ㅟ": "wi", "ㅠ": "ju", "ㅡ": "M", "ㅢ": "M\\i", "ㅣ": "i",
}  # fmt: skip
CODA_LENGTH, PAUSE = 70, 200

# Seoul intonation: a word rises from low to high, and starts high after these consonants.
HIGH_ONSETS = "ㄲㄸㅃㅉㅆㅋㅌㅍㅊㅅㅎ"
FIRST_PITCH, DECLINE, SWING = 128, 16, 9  # Hz
ENDINGS = {"?": 155, ",": 122, ".": 86}  # Hz at a phrase's end


def phones(text: str) -> str:
    """The lines of a .pho file for Hangul text."""
    lines = [f"_ {PAUSE}"]
    for phrase, mark in re.findall(r"([^,.?!;:…]+)([,.?!;:…]?)", text):
        if syllables := pronounce(phrase):
            lines += [*_phrase(syllables, ENDINGS.get(mark, ENDINGS["."])), f"_ {PAUSE}"]
    return "\n".join(lines) + "\n"


def _phrase(syllables: list[Syllable], ending: int) -> Iterator[str]:
    for place, syllable in enumerate(syllables):
        before = syllables[place - 1] if place else None
        if syllable.onset in ONSETS:
            yield "{} {}".format(*_onset(syllable, before))
        pitch = FIRST_PITCH - DECLINE * place // len(syllables)
        length = (85 if syllable.coda else 105) + (30 if VOWELS[syllable.vowel][1:] else 0)
        if place == len(syllables) - 1:
            yield f"{VOWELS[syllable.vowel]} {length + 85} 15 {pitch - SWING} 100 {ending}"
        elif syllables[place + 1].starts_word:
            yield f"{VOWELS[syllable.vowel]} {length + 20} 60 {pitch + SWING}"
        else:
            tone = 0 if not syllable.starts_word else SWING if syllable.onset in HIGH_ONSETS else -SWING
            yield f"{VOWELS[syllable.vowel]} {length} 50 {pitch + tone}"
        if syllable.coda:
            yield f"{CODAS[syllable.coda]} {CODA_LENGTH}"


def _onset(syllable: Syllable, before: Syllable | None) -> tuple[str, int]:
    if before is None:
        return ONSETS[syllable.onset]
    if syllable.onset == before.coda == "ㄹ":
        return LATERAL
    if syllable.onset == "ㅅ" and syllable.vowel == "ㅣ":
        return PALATAL_S
    # After ㄹ and ㅇ the voice has the voiced sounds only.
    between_voiced = before.coda in ("ㄹ", "ㅇ") or (before.coda in ("", "ㄴ", "ㅁ") and not syllable.starts_word)
    return VOICED[syllable.onset] if between_voiced and syllable.onset in VOICED else ONSETS[syllable.onset]
