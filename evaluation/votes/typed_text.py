"""What listeners type, before it is scored or stored."""

from kolisten.evaluation.scoring.folding import folded_length


def is_too_long(text: str, limit: int) -> bool:
    """The scorer's work grows with the folded text, in which one character such as ㎯ becomes six."""
    return len(text) > limit or folded_length(text) > limit


def has_digits(text: str) -> bool:
    return any(character.isdigit() for character in text)
