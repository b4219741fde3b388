"""What listeners type, before it is scored or stored."""

import re

from kolisten.evaluation.scoring.folding import folded_length

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def without_controls(text: str) -> str:
    """Pasting can bring a NUL, which makes a CSV file unreadable. Tabs and line breaks stay."""
    return _CONTROLS.sub(lambda found: " " if found[0].isspace() else "", text)


def is_too_long(text: str, limit: int) -> bool:
    """The scorer's work grows with the folded text, in which one character such as ㎯ becomes six."""
    return len(text) > limit or folded_length(text) > limit


def has_digits(text: str) -> bool:
    return any(character.isdigit() for character in text)
