"""Removes differences that nobody can see or hear, and remembers where each character came from."""

import re
import unicodedata

Span = tuple[int, int]

_UNUSUAL = re.compile("[^ -~가-힣]")
_UNSAID = re.compile(r"[\W_]+")
# Hangul fillers, variation selectors and the grapheme joiner are invisible, though Unicode does not class them so.
_INVISIBLE = re.compile("[\u115f\u1160\u3164\uffa0\ufe00-\ufe0f\u034f]")
_LOOK_ALIKES = {
    **dict.fromkeys("‐‑‒–—−﹣", "-"),
    **dict.fromkeys("〜∼〰˜", "~"),
    **dict.fromkeys("ㆍ・･‧∙", "·"),
    **dict.fromkeys("⁄∕", "/"),
    **dict.fromkeys("º˚", "°"),
    "∶": ":",
    "ς": "σ",
}
# Full-width, squared (㎖), circled and similar forms. Full NFKC would also turn 10² into 102 and ㅋ into a bare onset.
_COMPATIBLE = ("<wide>", "<narrow>", "<square>", "<font>", "<small>")
_COMPATIBLE_SIGNS = "℃℉µ"
_STANDING_APART = ("<fraction>", "<circle>")  # these get a space before them, or 1½ would become 11/2


def fold(text: str) -> str:
    """The text with look-alike characters unified. ASCII letters keep their case, which marks an acronym."""
    if not _UNUSUAL.search(text):
        return text
    return unicodedata.normalize("NFC", _UNUSUAL.sub(lambda found: _fold_character(found[0]), text))


def said_characters(folded: str) -> str:
    """Letters and digits, in lower case: spaces, punctuation and emoji are not said."""
    unspaced = folded.replace(" ", "").rstrip(".?")  # most texts then need no regular expression
    return (unspaced if unspaced.isalnum() or not unspaced else _UNSAID.sub("", unspaced)).lower()


def origins(text: str) -> list[Span]:
    """For each character of `fold(text)`, the part of `text` that it came from."""
    if not _UNUSUAL.search(text):
        return [(position, position + 1) for position in range(len(text))]
    clusters: list[tuple[str, int, int]] = []
    for position, typed in enumerate(text):
        for character in _fold_character(typed) if _UNUSUAL.match(typed) else typed:
            if clusters and _attaches(character, clusters[-1][0]):
                cluster, start, _ = clusters.pop()
                clusters.append((cluster + character, start, position + 1))
            else:
                clusters.append((character, position, position + 1))
    return [(start, end) for cluster, start, end in clusters for _ in unicodedata.normalize("NFC", cluster)]


def _attaches(character: str, cluster: str) -> bool:
    if unicodedata.combining(unicodedata.normalize("NFD", character)[0]):
        return True
    apart = unicodedata.normalize("NFC", cluster) + unicodedata.normalize("NFC", character)
    return unicodedata.normalize("NFC", cluster + character) != apart


def _fold_character(character: str) -> str:
    if character.isspace():
        return " "
    if unicodedata.category(character) in ("Cc", "Cf") or _INVISIBLE.match(character):
        return ""
    if "ⅰ" <= character.lower() <= "ⅻ":
        return f" {unicodedata.numeric(character):.0f}"
    form = unicodedata.decomposition(character)
    if form.startswith(_STANDING_APART):
        character = " " + unicodedata.normalize("NFKC", character)
    elif form.startswith(_COMPATIBLE) or character in _COMPATIBLE_SIGNS:
        character = unicodedata.normalize("NFKC", character)
    # İ is left alone, because its lower case is two characters, and the first would be read as the letter i.
    return "".join(
        _LOOK_ALIKES.get(part, part if part.isascii() or part == "İ" else part.lower()) for part in character
    )


def folded_length(text: str) -> int:
    """The length that a limit should apply to. Folding can make a text longer: ㎯ becomes the six characters rad/s²."""
    return max(len(text), len(fold(text)))
