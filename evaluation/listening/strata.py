"""Deals a proofreading where the faults are, in a way that still gives an unbiased fault rate.

A system's clips are put in groups by a recogniser's CER, and drawn at random within each group (stratified sampling,
as in Fisch et al. 2024, arXiv 2406.04291). Each drawn answer records its group's size, which becomes its weight.
When the clips or groups change, a new round begins, in which only the clips that nobody has drawn are grouped.
"""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import combinations
from random import Random
from typing import NamedTuple

from kolisten.evaluation.listening.tokens import Draw, Group
from kolisten.evaluation.trials.items import Item
from kolisten.evaluation.trials.response import Response

ClipCers = Mapping[tuple[str, str], float]  # by system and sentence

MOST_HEARINGS = 3  # of a clip on which listeners disagree
_SUSPECT_SHARE = 0.1
_SMALLEST_GROUP = 0.5  # times the suspects; fewer clips with an error join them, since each group costs precision
_SHORTEST_ROUND = 200  # drawn answers before faults that were found later in another system begin a new round
_OTHER = -1  # stands for "something else is wrong" among the places of marked words


class Pick(NamedTuple):
    item: Item
    draw: Draw | None = None  # None for a clip that is heard again, which no rate uses


class _Hearing(NamedTuple):
    marks: frozenset[int]
    time: float
    round: str  # empty unless the clip was drawn
    group: str


@dataclass(slots=True)
class _Round:
    name: str  # when it began, and a hash of the clips and of the groups that the recogniser gave
    follows: str  # the latest round that had an answer when this one was made
    groups: dict[Item, Group]
    queues: dict[Group, dict[str, Item]]  # the clips that are still to be drawn, by sentence and in random order
    overtaken: bool = False  # one of them has since been found faulty in another system
    sizes: Counter[Group] = field(init=False)
    shares: dict[Group, float] = field(init=False)

    def __post_init__(self) -> None:
        """The suspects get half of the draws, and the other groups share the rest by their sizes."""
        self.sizes = Counter(self.groups.values())
        others = sum(size for group, size in self.sizes.items() if group not in ("suspect", "recheck"))
        self.shares = {group: size / (others or 1) for group, size in self.sizes.items()} | {"suspect": 1.0}

    @property
    def drawn(self) -> int:
        return len(self.groups) - sum(map(len, self.queues.values()))


def groups_by_cer(items: Sequence[Item], cers: ClipCers) -> dict[bytes, Group]:
    """One system's clips: the worst tenth or so, the others with an error, and those with none."""
    known = {item.key: cers[item.system, item.sentence] for item in items if (item.system, item.sentence) in cers}
    erring = sorted((key for key, cer in known.items() if cer > 0), key=lambda key: (-known[key], key))
    tenth = math.ceil(_SUSPECT_SHARE * len(known))
    suspects = erring if len(erring) < (1 + _SMALLEST_GROUP) * tenth else erring[:tenth]
    groups: dict[bytes, Group] = {item.key: "clean" if item.key in known else "all" for item in items}
    groups.update(dict.fromkeys(erring, "error"))
    groups.update(dict.fromkeys(suspects, "suspect"))
    return groups


class Strata:
    def __init__(self, items: Iterable[Item], cers: ClipCers, rng: Random, now: Callable[[], float]) -> None:
        self._cers, self._rng, self._now = cers, rng, now
        self._items: dict[str, list[Item]] = defaultdict(list)
        for item in items:
            self._items[item.system].append(item)
        self._received: dict[str, _Hearing] = {}  # by vote id, whether or not they count
        self._counted: dict[Item, dict[str, _Hearing]] = defaultdict(dict)
        self._latest: dict[str, str] = defaultdict(str)  # each system's latest round that has an answer
        self._rounds: dict[str, _Round] = {}
        self._unsettled: dict[Item, None] = {}  # in the order in which they were marked
        self._held: Counter[Item] = Counter()

    def receive(self, response: Response) -> None:
        marks = frozenset([*response.marks, *[_OTHER] * response.other])
        self._received[response.vote_id] = _Hearing(marks, response.time.timestamp(), response.round, response.group)

    def count(self, item: Item, vote_id: str, step: int) -> None:
        """Is told when a received answer begins or ceases to count."""
        hearing, hearings = self._received[vote_id], self._counted[item]
        if step > 0:
            hearings[vote_id] = hearing
        else:
            del hearings[vote_id]
        if _needs_another(list(hearings.values())):
            self._unsettled[item] = None
        else:
            self._unsettled.pop(item, None)
        if hearing.round:
            self._latest[item.system] = max(self._latest[item.system], hearing.round)
            self._requeue(item, hearing.round)
        self._note_fault(item)

    def hold(self, item: Item, step: int) -> None:
        self._held[item] += step

    def choose(self, is_open: Callable[[Item], bool], barred: Set[str], avoided: Set[str]) -> Pick | None:
        """A clip to confirm, else one to recheck, else a draw from the system that has had the fewest."""

        def is_free(item: Item) -> bool:
            return not self._held[item] and item.system not in barred and is_open(item)

        if marked := next(filter(is_free, self._unsettled), None):
            return Pick(marked)
        rounds = (self._round_of(system) for system in self._items if system not in barred)
        ranked = [
            ((draw.group != "recheck", item.system in avoided, dealt, self._rng.random()), Pick(item, draw))
            for item, draw, dealt in filter(None, (_next_draw(each, is_free) for each in rounds))
        ]
        return min(ranked, key=lambda pair: pair[0])[1] if ranked else None

    def _requeue(self, item: Item, name: str) -> None:
        if (current := self._rounds.get(item.system)) is None:
            return
        if name != current.name and name > current.follows:
            # It was made without these answers, as when the Hub was slow. It is made again when it is needed.
            del self._rounds[item.system]
        elif group := current.groups.get(item):
            if any(each.round for each in self._counted[item].values()):
                current.queues[group].pop(item.sentence, None)
            else:
                current.queues[group][item.sentence] = item

    def _round_of(self, system: str) -> _Round:
        current = self._rounds.get(system) or self._make_round(system)
        if current.overtaken and current.drawn >= _SHORTEST_ROUND:
            return self._make_round(system, anew=True)
        return current

    def _make_round(self, system: str, *, anew: bool = False) -> _Round:
        """Goes on with the latest round, as its answers name it, unless the system's clips or groups have changed."""
        groups = groups_by_cer(self._items[system], self._cers)
        clips = sorted((item.key, item.text, groups[item.key]) for item in self._items[system])
        digest = hashlib.sha256(repr(clips).encode()).hexdigest()[:8]
        latest_start, _, latest_digest = self._latest[system].partition("-")
        start = int(latest_start or 0)
        if anew or digest != latest_digest:
            start = max(start + 1, math.ceil(self._now()))
        name = f"{start:010}-{digest}"

        faulty = {
            item.sentence
            for item, hearings in self._counted.items()
            if item.system != system and _stands_marked([each for each in hearings.values() if each.time <= start])
        }
        members: dict[Item, Group] = {}
        queues: dict[Group, dict[str, Item]] = defaultdict(dict)
        for item in self._rng.sample(self._items[system], len(groups)):
            drawn = [each for each in self._counted.get(item, {}).values() if each.round]
            if all(each.round == name for each in drawn):
                group = members[item] = "recheck" if item.sentence in faulty else groups[item.key]
                if not drawn:
                    queues[group][item.sentence] = item
        made = self._rounds[system] = _Round(name, self._latest[system], members, queues)
        for item in self._counted:
            self._note_fault(item)
        return made

    def _note_fault(self, item: Item) -> None:
        if sum(bool(each.marks) for each in self._counted[item].values()) >= 2:
            for system, other in self._rounds.items():
                waiting = (queue for group, queue in other.queues.items() if group != "recheck")
                other.overtaken |= system != item.system and any(item.sentence in queue for queue in waiting)


def _next_draw(current: _Round, is_free: Callable[[Item], bool]) -> tuple[Item, Draw, int] | None:
    """From the group that is furthest behind its share, with how many of the round's clips have been dealt.

    A clip that this listener cannot take stays at the head of its queue, for the next one.
    """
    heads: dict[Group, Item] = {}
    dealt: dict[Group, int] = {}
    for group, queue in current.queues.items():
        dealt[group] = current.sizes[group] - len(queue)
        for item in queue.values():
            if is_free(item):
                heads[group] = item
                break
            dealt[group] += 1
    if not heads:
        return None
    group = min(heads, key=lambda each: (each != "recheck", dealt[each] / current.shares[each]))
    draw = Draw(current.name, group, current.sizes[group], len(current.groups))
    return heads[group], draw, sum(dealt.values())


def _needs_another(hearings: Sequence[_Hearing]) -> bool:
    """A marked clip is heard until two listeners agree. So is a rechecked one: one ear may miss a fault that stayed."""
    if len(hearings) >= MOST_HEARINGS or not any(each.marks or each.group == "recheck" for each in hearings):
        return False
    return not any(one.marks & other.marks or one.marks == other.marks for one, other in combinations(hearings, 2))


def _stands_marked(hearings: Sequence[_Hearing]) -> bool:
    marked = sum(bool(each.marks) for each in hearings)
    return marked > 0 and 2 * marked >= len(hearings)
