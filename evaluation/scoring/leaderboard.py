"""The Open Ko-S2S leaderboard's rules, which compare texts as they are written."""

import hashlib
import re
import string
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

PUNCTUATION = string.punctuation + "…·“”‘’「」『』〈〉《》、。，．！？～"
_DELETED = re.compile(rf"[\s{re.escape(PUNCTUATION)}]+")
_SEPARATOR = re.compile(r"\s\|\s")
_LONE_BAR = re.compile(r"(?<!\S)\|(?!\S)")


@dataclass(frozen=True, slots=True)
class Distance:
    errors: float
    length: int

    @property
    def rate(self) -> float:
        return rate(self.errors, self.length)


def rate(errors: float, length: int) -> float:
    """Against an empty reference every inserted character counts in full, as it does in jiwer."""
    return errors / (length or 1)


def rescale(errors: int, own_length: int, first_length: int) -> float:
    """Scales a variant's errors to the length of the first spelling, so that its error rate is kept."""
    return errors * (first_length or 1) / (own_length or 1)


def normalise(text: str) -> str:
    unspaced = unicodedata.normalize("NFC", text).lower().replace(" ", "").rstrip(".?")
    return unspaced if unspaced.isalnum() else _DELETED.sub("", unspaced)  # most texts need no regular expression


def normalise_spellings(reference: str, variants: Iterable[str]) -> list[str]:
    """The reference, then its variants. An empty variant is dropped: it would accept an empty answer."""
    return [normalise(reference), *filter(None, map(normalise, variants))]


def lowest_errors(spellings: Sequence[str], heard: str) -> float:
    """The canonical rule's error count, for texts that are already normalised."""
    length = len(spellings[0])
    return min(rescale(Levenshtein.distance(spelling, heard), len(spelling), length) for spelling in spellings)


def canonical(reference: str, heard: str, variants: Iterable[str] = ()) -> Distance:
    """The lowest error rate of any spelling, over the first spelling's length."""
    spellings = normalise_spellings(reference, variants)
    return Distance(lowest_errors(spellings, normalise(heard)), len(spellings[0]))


def legacy(reference: str, heard: str, variants: Iterable[str] = ()) -> Distance:
    """The fewest errors of any spelling, over that spelling's own length. The earlier spelling wins a tie."""
    answer = normalise(heard)
    distances = (
        Distance(Levenshtein.distance(spelling, answer), len(spelling))
        for spelling in normalise_spellings(reference, variants)
    )
    return min(distances, key=lambda distance: distance.errors)


def reference_hash(cell: str) -> str:
    """What stands in a ledger for a reference that may not be shared. `cell` is its spellings, joined by " | "."""
    return hashlib.sha256(cell.encode()).hexdigest()[:16]


def reference_cell(reference: str, variants: Iterable[str]) -> str:
    """The spellings joined by " | ". A text's own lone bar is doubled, so that it is not taken for a separator."""
    return " | ".join(_LONE_BAR.sub("||", text) for text in (reference, *variants))


def spellings_in(cell: str) -> list[str]:
    return _SEPARATOR.split(cell)
