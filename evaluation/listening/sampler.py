"""Chooses what a listener hears next, at a cost that does not grow with the study."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from random import Random
from typing import Generic, Protocol, TypeVar

KEY_BYTES = 8


class Hearable(Protocol):
    """A clip, or an item of several clips."""

    @property
    def system(self) -> str: ...
    @property
    def sentence(self) -> str: ...
    @property
    def sha256(self) -> str: ...
    @property
    def text(self) -> str: ...


Member = TypeVar("Member", bound=Hashable)
Choice = TypeVar("Choice", bound=Hearable)


def clip_key(system: str, sentence: str, sha256: str) -> bytes:
    """Includes the audio's hash, so that votes on a clip that was replaced do not count for its successor."""
    return hashlib.blake2b(f"{system}\0{sentence}\0{sha256}".encode(), digest_size=KEY_BYTES).digest()


def key_of(clip: Hearable) -> bytes:
    return clip_key(clip.system, clip.sentence, clip.sha256)


@dataclass(slots=True)
class History:
    """What one listener has met."""

    clips: set[bytes] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)
    systems: Counter[str] = field(default_factory=Counter)

    def add(self, clip: Hearable) -> None:
        self.clips.add(key_of(clip))
        self.texts.add(clip.text)
        self.systems[clip.system] += 1


class _Bag(Generic[Member]):
    """A set that can be entered at a random place in constant time."""

    def __init__(self) -> None:
        self._items: list[Member] = []
        self._places: dict[Member, int] = {}

    def __len__(self) -> int:
        return len(self._items)

    def add(self, item: Member) -> None:
        self._places[item] = len(self._items)
        self._items.append(item)

    def remove(self, item: Member) -> None:
        place, last = self._places.pop(item), self._items.pop()
        if last != item:
            self._items[place], self._places[last] = last, place

    def shuffled(self, rng: Random) -> Iterator[Member]:
        """A lazy Fisher-Yates shuffle: the caller pays only for the items that it looks at."""
        moved: dict[int, int] = {}
        for end in range(len(self._items) - 1, -1, -1):
            pick = rng.randrange(end + 1)
            yield self._items[moved.get(pick, pick)]
            moved[pick] = moved.get(end, end)


@dataclass(slots=True, eq=False)
class _Entry(Generic[Choice]):
    clip: Choice
    key: bytes
    load: tuple[int, int] = (0, 0)  # first hearings, and all hearings
    set_aside: bool = False


@dataclass(slots=True)
class _Level(Generic[Choice]):
    """The clips that share one load, by system."""

    systems: _Bag[str] = field(default_factory=_Bag)
    entries: dict[str, _Bag[_Entry[Choice]]] = field(default_factory=dict)


def _by_all_hearings(load: tuple[int, int]) -> tuple[int, int]:
    # Of two clips heard equally often, the one short of first hearings is left for the next listener who can give one.
    return load[1], -load[0]


class Sampler(Generic[Choice]):
    """Picks a sentence that is new to the listener, then the lowest load, then the system heard least, then by chance.

    A clip's load is its votes plus the trials of it that are dealt and not yet answered. A new sentence goes to the
    clip with the fewest first hearings, and a repeat goes to the clip with the fewest hearings of any kind.
    """

    def __init__(self, clips: Iterable[Choice], rng: Random) -> None:
        self._rng = rng
        self._entries = {key: _Entry(clip, key) for clip in clips for key in [key_of(clip)]}
        self._systems = {entry.clip.system for entry in self._entries.values()}
        self._levels: dict[tuple[int, int], _Level[Choice]] = {}
        for entry in self._entries.values():
            self._insert(entry)

    def add_load(self, key: bytes, change: int = 1, *, first: bool = True) -> None:
        entry = self._entries[key]
        self._remove(entry)
        entry.load = (entry.load[0] + change * first, entry.load[1] + change)
        self._insert(entry)

    def set_aside(self, key: bytes) -> None:
        self._entries[key].set_aside = True

    def choose(
        self,
        history: History,
        pending: Sequence[Choice] = (),
        *,
        repeats: bool = True,
        barred: Set[str] = frozenset(),
        avoided: Set[str] = frozenset(),
    ) -> Choice | None:
        """The best clip for a listener who has met `history` and will meet `pending` first.

        A `barred` system is never chosen. An `avoided` one is chosen only in place of a repeat, or of nothing.
        """
        pending_texts = {clip.text for clip in pending}
        pending_keys = {key_of(clip) for clip in pending}
        heard = Counter(clip.system for clip in pending) + history.systems

        def is_open(entry: _Entry[Choice], repeat: bool) -> bool:
            if entry.set_aside or entry.key in history.clips or entry.key in pending_keys:
                return False
            return repeat or not (entry.clip.text in history.texts or entry.clip.text in pending_texts)

        allowed = self._systems - barred
        for repeat in (False, True) if repeats else (False,):
            for systems in filter(None, (allowed - avoided, allowed & avoided)):
                fewest = min(heard.get(name, 0) for name in systems)
                for load in sorted(self._levels, key=_by_all_hearings if repeat else None):
                    level, best = self._levels[load], None
                    for system in level.systems.shuffled(self._rng):
                        if system in systems and (best is None or heard[system] < heard[best.system]):
                            entries = level.entries[system].shuffled(self._rng)
                            best = next((entry.clip for entry in entries if is_open(entry, repeat)), best)
                        if best is not None and heard[best.system] <= fewest:
                            break
                    if best is not None:
                        return best
        return None

    def _insert(self, entry: _Entry[Choice]) -> None:
        level = self._levels.get(entry.load) or self._levels.setdefault(entry.load, _Level())
        system = entry.clip.system
        if system not in level.entries:
            level.systems.add(system)
            level.entries[system] = _Bag()
        level.entries[system].add(entry)

    def _remove(self, entry: _Entry[Choice]) -> None:
        level, system = self._levels[entry.load], entry.clip.system
        level.entries[system].remove(entry)
        if not level.entries[system]:
            del level.entries[system]
            level.systems.remove(system)
        if not level.entries:
            del self._levels[entry.load]
