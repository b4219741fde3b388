"""How long work shows its progress without knowing of screens."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

_Item = TypeVar("_Item")


class Track(Protocol):
    def __call__(self, items: Sequence[_Item], description: str, /) -> Iterable[_Item]: ...


def untracked(items: Sequence[_Item], _description: str, /) -> Iterable[_Item]:
    return items
