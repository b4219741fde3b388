"""Chooses a listener's next clip, at a cost that does not grow with the study."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Generic, TypeVar

from evaluation.study.model import Clip

Item = TypeVar("Item", bound=Hashable)

KEY_BYTES = 8


def clip_key(system: str, sentence: str, sha256: str) -> bytes:
    """Includes the audio's hash, so that votes on a clip that was replaced do not count for its successor."""
    return hashlib.blake2b(f"{system}\0{sentence}\0{sha256}".encode(), digest_size=KEY_BYTES).digest()


def key_of(clip: Clip) -> bytes:
    return clip_key(clip.system, clip.sentence, clip.sha256)


@dataclass(slots=True)
class History:
    """What one listener has met."""

    clips: set[bytes] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)
    systems: Counter[str] = field(default_factory=Counter)

    def add(self, clip: Clip) -> None:
        self.clips.add(key_of(clip))
        self.texts.add(clip.text)
        self.systems[clip.system] += 1


class _Bag(Generic[Item]):
    """A set that can be entered at a random place in constant time."""

    def __init__(self) -> None:
        self._items: list[Item] = []
        self._places: dict[Item, int] = {}

    def __len__(self) -> int:
        return len(self._items)

    def add(self, item: Item) -> None:
        self._places[item] = len(self._items)
        self._items.append(item)

    def remove(self, item: Item) -> None:
        place, last = self._places.pop(item), self._items.pop()
        if last != item:
            self._items[place], self._places[last] = last, place

    def shuffled(self, rng: Random) -> Iterator[Item]:
        """A lazy Fisher-Yates shuffle: the caller pays only for the items that it looks at."""
        moved: dict[int, int] = {}
        for end in range(len(self._items) - 1, -1, -1):
            pick = rng.randrange(end + 1)
            yield self._items[moved.get(pick, pick)]
            moved[pick] = moved.get(end, end)


@dataclass(slots=True, eq=False)
class _Entry:
    clip: Clip
    key: bytes
    load: int = 0


@dataclass(slots=True)
class _Level:
    """The clips that share one load, by system."""

    systems: _Bag[str] = field(default_factory=_Bag)
    entries: dict[str, _Bag[_Entry]] = field(default_factory=dict)


class Sampler:
    """Unheard sentences first; among them the lowest load; then the system heard least; then chance.

    A clip's load is its votes plus the trials of it that are dealt and not yet answered.
    """

    def __init__(self, clips: Iterable[Clip], rng: Random) -> None:
        self._rng = rng
        self._entries = {key: _Entry(clip, key) for clip in clips for key in [key_of(clip)]}
        self._systems = {entry.clip.system for entry in self._entries.values()}
        self._levels: dict[int, _Level] = {}
        for entry in self._entries.values():
            self._insert(entry)

    def add_load(self, key: bytes, change: int = 1) -> None:
        entry = self._entries[key]
        self._remove(entry)
        entry.load += change
        self._insert(entry)

    def choose(self, history: History, pending: Sequence[Clip] = (), *, repeats: bool = True) -> Clip | None:
        """The best clip for a listener who has met `history` and will meet `pending` first."""
        pending_texts = {clip.text for clip in pending}
        pending_keys = {key_of(clip) for clip in pending}
        heard = Counter(clip.system for clip in pending) + history.systems
        fewest = 0 if len(heard) < len(self._systems) else min((heard[name] for name in self._systems), default=0)

        def is_open(entry: _Entry, repeat: bool) -> bool:
            if entry.key in history.clips or entry.key in pending_keys:
                return False
            return repeat or not (entry.clip.text in history.texts or entry.clip.text in pending_texts)

        for repeat in (False, True) if repeats else (False,):
            for load in sorted(self._levels):
                level, best = self._levels[load], None
                for system in level.systems.shuffled(self._rng):
                    if best is None or heard[system] < heard[best.system]:
                        entries = level.entries[system].shuffled(self._rng)
                        best = next((entry.clip for entry in entries if is_open(entry, repeat)), best)
                    if best is not None and heard[best.system] <= fewest:
                        break
                if best is not None:
                    return best
        return None

    def _insert(self, entry: _Entry) -> None:
        level = self._levels.get(entry.load) or self._levels.setdefault(entry.load, _Level())
        system = entry.clip.system
        if system not in level.entries:
            level.systems.add(system)
            level.entries[system] = _Bag()
        level.entries[system].add(entry)

    def _remove(self, entry: _Entry) -> None:
        level, system = self._levels[entry.load], entry.clip.system
        level.entries[system].remove(entry)
        if not level.entries[system]:
            del level.entries[system]
            level.systems.remove(system)
        if not level.entries:
            del self._levels[entry.load]
