"""A study's items: how often each has been heard, and which may still be dealt."""

import zlib
from collections import Counter
from collections.abc import Set
from random import Random
from typing import NamedTuple, get_args

from kolisten.evaluation.listening.sampler import Sampler, speaker_of
from kolisten.evaluation.listening.tokens import Trial
from kolisten.evaluation.study.model import Clip, Kind
from kolisten.evaluation.trials.base import TrialKind
from kolisten.evaluation.trials.items import Item, key_of
from kolisten.evaluation.trials.response import typed


class Hearing(NamedTuple):
    """One trial's part in the load of its item."""

    item: Item
    first_system: str  # whose clip came first
    first: bool  # the listener had not heard the sentence before


class ItemPool:
    def __init__(self, kind: TrialKind, rng: Random) -> None:
        self.kind, self.items, self._target = kind, kind.all_items, kind.settings.target_votes or 0
        self._dictates = kind.settings.dictates
        self.by_kind = {name: kind.items(name) for name in get_args(Kind)}
        self.samplers = {name: Sampler(items, rng) for name, items in self.by_kind.items()}
        self.retired: Set[str] = frozenset()
        self.barred: Set[str] = frozenset()  # the items' systems that are dealt no more
        self.all_retired = False
        self.set_aside: set[bytes] = set()
        tests = self.by_kind["test"]
        self._examples = {item.system: item for item in tests}
        self._sizes = Counter(item.system for item in tests)
        self._votes: Counter[bytes] = Counter()
        self._system_votes: Counter[str] = Counter()
        # The votes that the study's target still asks for, by system and then by speaker.
        self._lacking: dict[str, Counter[str]] = {system: Counter() for system in self._sizes}
        for item in tests if self._target else ():
            self._lacking[item.system][speaker_of(item)] += self._target

    @property
    def dealable(self) -> int:
        return sum(size for system, size in self._sizes.items() if system not in self.barred)

    @property
    def votes(self) -> int:
        return self._system_votes.total()

    @property
    def votes_lacking(self) -> int:
        return sum(lacking.total() for system, lacking in self._lacking.items() if system not in self.barred)

    def finished_speakers(self) -> Set[str]:
        """Those whose items all have the study's target of votes."""
        dealt = [lacking for system, lacking in self._lacking.items() if system not in self.barred]
        return set().union(*dealt).difference(*(+lacking for lacking in dealt))

    def systems_behind(self, by_votes: int) -> tuple[set[str], float]:
        """Those that lack this many votes to be level with the most heard system, and their share of all systems."""
        rates = {name: self._system_votes[name] / size for name, size in self._sizes.items() if name not in self.barred}
        most = max(rates.values())
        behind = {name for name, rate in rates.items() if (most - rate) * self._sizes[name] >= by_votes}
        return behind, len(behind) / len(rates)

    def retire(self, systems: Set[str]) -> None:
        """If that would leave nothing to deal, everything stays, so that the sittings under way can finish."""
        barred = {name for name, item in self._examples.items() if self.kind.is_retired(item, systems)}
        self.all_retired = len(barred) == len(self._examples)
        self.retired, self.barred = (frozenset(), frozenset()) if self.all_retired else (systems, barred)

    def set_clip_aside(self, clip: Clip) -> None:
        """Deals no more of any item that plays this clip."""
        for item in self.items.values():
            if clip in item.clips or clip == item.reference:
                self.set_aside.add(item.key)
                self.samplers[item.kind].set_aside(item.key)

    def context_of(self, item: Item) -> int:
        """A checksum of the text, instruction and reference that a listener gets beside an item's clips."""
        text, reference = item.text * self.kind.shows_text, item.reference.sha256 if item.reference else ""
        return zlib.crc32(f"{text}\0{typed(item.clips[0].instruction)}\0{reference}".encode())

    def clips_of(self, trial: Trial) -> tuple[Clip, ...]:
        """A trial's clips as the page shows them, or none if the study no longer has the trial as it was dealt."""
        if not (item := self.items.get(trial.item_key)) or trial.context not in (0, self.context_of(item)):
            return ()
        if not trial.order:
            return item.clips if len(item.clips) == 1 else ()
        known = {key_of(clip): clip for clip in item.clips}
        return tuple(known[key] for key in trial.order) if known.keys() >= set(trial.order) else ()

    def add_load(self, hearing: Hearing, step: int) -> None:
        # Only a dictation is spoiled by knowing the sentence, so other tests balance all hearings alike.
        self.samplers[hearing.item.kind].add_load(hearing.item.key, step, first=hearing.first or not self._dictates)
        self.kind.note_order(hearing.item, hearing.first_system, step)

    def count_vote(self, hearing: Hearing, step: int) -> None:
        self.add_load(hearing, step)
        item, before = hearing.item, self._votes[hearing.item.key]
        if item.kind == "test":
            self._votes[item.key] += step
            self._system_votes[item.system] += step
            if target := self._target:
                self._lacking[item.system][speaker_of(item)] -= min(before + step, target) - min(before, target)
