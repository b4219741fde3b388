"""Chooses what a listener hears next, at a cost that does not grow with the study."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from random import Random
from typing import Generic, NamedTuple, TypeVar

from kolisten.evaluation.trials.items import Item

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


@dataclass(slots=True)
class History:
    """What one listener has met."""

    items: set[bytes] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)  # in any study
    systems: Counter[str] = field(default_factory=Counter)
    speakers: Counter[str] = field(default_factory=Counter)

    def add(self, item: Item) -> None:
        self.items.add(item.key)
        self.texts.add(item.text)
        self.systems[item.system] += 1
        self.speakers[speaker_of(item)] += 1


def speaker_of(item: Item) -> str:
    return item.clips[0].speaker


class _Bag(Generic[Key, Value]):
    """A mapping that can be entered at a random place in constant time."""

    __slots__ = ("_pairs", "_places")

    def __init__(self) -> None:
        self._pairs: list[tuple[Key, Value]] = []
        self._places: dict[Key, int] = {}

    def __len__(self) -> int:
        return len(self._pairs)

    def __getitem__(self, key: Key) -> Value:
        return self._pairs[self._places[key]][1]

    def ensure(self, key: Key, make: Callable[[], Value]) -> Value:
        if key not in self._places:
            self._places[key] = len(self._pairs)
            self._pairs.append((key, make()))
        return self._pairs[self._places[key]][1]

    def remove(self, key: Key) -> None:
        place, last = self._places.pop(key), self._pairs.pop()
        if last[0] != key:
            self._pairs[place], self._places[last[0]] = last, place

    def shuffled(self, rng: Random) -> Iterator[tuple[Key, Value]]:
        """A lazy Fisher-Yates shuffle: the caller pays only for the pairs that it looks at."""
        moved: dict[int, int] = {}
        for end in range(len(self._pairs) - 1, -1, -1):
            pick = rng.randrange(end + 1) if end else 0
            yield self._pairs[moved.get(pick, pick)]
            moved[pick] = moved.get(end, end)


class _Load(NamedTuple):
    """An item's votes, with its trials that are dealt and not yet answered. The lowest is dealt first."""

    first_hearings: int = 0
    hearings: int = 0
    new_sentence: bool = False  # no system's version of its sentence has been dealt


_BySpeaker = _Bag[str, _Bag[bytes, Item]]
_Level = _Bag[str, _BySpeaker]  # the items that share one load, by system


def _by_all_hearings(load: _Load) -> tuple[int, int, bool]:
    # Of two clips heard equally often, the one short of first hearings is left for the next listener who can give one.
    return load.hearings, -load.first_hearings, load.new_sentence


class Sampler:
    """Picks a sentence that is new to the listener, then the speaker they have heard least, then the lowest load,
    then the system they have heard least, and then by chance.

    A new sentence goes to the item with the fewest first hearings, and a repeat to that with the fewest of any kind.
    Among unheard items, those whose sentence was heard in another system come first, so that systems share sentences.
    """

    def __init__(self, items: Iterable[Item], rng: Random) -> None:
        self._rng = rng
        self._items = {item.key: item for item in items}
        self._systems = {item.system for item in self._items.values()}
        self._loads: dict[bytes, _Load] = {}
        self._levels: dict[_Load, _Level] = defaultdict(_Bag)
        self._set_aside: set[bytes] = set()
        self._unheard_sentences: dict[str, list[Item]] = defaultdict(list)
        for item in self._items.values():
            self._unheard_sentences[item.sentence].append(item)
            self._insert(item, _Load(new_sentence=True))
        self._sentences_of_speaker = Counter(speaker_of(items[0]) for items in self._unheard_sentences.values())

    def add_load(self, key: bytes, change: int = 1, *, first: bool = True) -> None:
        item = self._items[key]
        for version in self._unheard_sentences.pop(item.sentence, ()):
            self._remove(version)
            self._insert(version, _Load())
        load = self._remove(item)
        self._insert(item, _Load(load.first_hearings + change * first, load.hearings + change))

    def set_aside(self, key: bytes) -> None:
        self._set_aside.add(key)

    def choose(
        self,
        history: History,
        pending: Sequence[Item] = (),
        *,
        spent: Set[str] = frozenset(),
        barred: Set[str] = frozenset(),
        avoided: Set[str] = frozenset(),
        finished_speakers: Set[str] = frozenset(),
    ) -> Item | None:
        """The best item for a listener who has met `history` and will meet `pending` first.

        A `spent` text and a `barred` system are never chosen. An `avoided` system is chosen only in place of a
        repeat, or of nothing. `finished_speakers` need no more votes, so they are owed no turn.
        """
        pending_texts, pending_keys = {item.text for item in pending}, {item.key for item in pending}
        heard = dict(history.systems)
        for item in pending:
            heard[item.system] = heard.get(item.system, 0) + 1
        waiting = self._waiting_speakers(history, pending, finished_speakers)

        def first_open(by_speaker: _BySpeaker, *, repeat: bool, passed: Set[str]) -> Item | None:
            for speaker, items in by_speaker.shuffled(self._rng):
                for key, item in () if speaker in passed else items.shuffled(self._rng):
                    met = key in history.items or key in pending_keys or key in self._set_aside or item.text in spent
                    if not met and (repeat or not (item.text in history.texts or item.text in pending_texts)):
                        return item
            return None

        allowed = self._systems - barred
        for repeat, systems, passed in product(
            (False, True),
            filter(None, (allowed - avoided, allowed & avoided)),
            (waiting, set[str]()) if waiting else (waiting,),
        ):
            counts = {system: heard.get(system, 0) for system in systems}
            for load in sorted(self._levels, key=_by_all_hearings if repeat else None):
                if best := self._best_in(self._levels[load], counts, partial(first_open, repeat=repeat, passed=passed)):
                    return best
        return None

    def _best_in(
        self, level: _Level, heard: dict[str, int], first_open: Callable[[_BySpeaker], Item | None]
    ) -> Item | None:
        """An open item of the system that the listener has heard least, among those in `heard`."""
        best, fewest = None, min(heard.values())
        for system, by_speaker in level.shuffled(self._rng):
            if system in heard and (best is None or heard[system] < heard[best.system]):
                best = first_open(by_speaker) or best
                if best is not None and heard[best.system] == fewest:
                    break
        return best

    def _waiting_speakers(self, history: History, pending: Sequence[Item], finished: Set[str]) -> Set[str]:
        """Those who wait until the listener has heard every other speaker as often."""
        sentences = self._sentences_of_speaker
        if len(sentences) < 2:
            return frozenset()
        heard = history.speakers + Counter(map(speaker_of, pending))
        left = [count for name, count in heard.items() if count < sentences[name] and name not in finished]
        fewest = 0 if len(heard.keys() | finished) < len(sentences) else min(left, default=0)
        return {name for name, count in heard.items() if count > fewest} | finished

    def _insert(self, item: Item, load: _Load) -> None:
        self._loads[item.key] = load
        self._levels[load].ensure(item.system, _Bag).ensure(speaker_of(item), _Bag).ensure(item.key, lambda: item)

    def _remove(self, item: Item) -> _Load:
        load, speaker = self._loads[item.key], speaker_of(item)
        level = self._levels[load]
        by_speaker = level[item.system]
        by_speaker[speaker].remove(item.key)
        if not by_speaker[speaker]:
            by_speaker.remove(speaker)
        if not by_speaker:
            level.remove(item.system)
        if not level:
            del self._levels[load]
        return load
