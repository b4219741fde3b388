"""A study's items: how often each has been heard, and which may still be dealt."""

from collections import Counter
from collections.abc import Set
from random import Random
from typing import NamedTuple, get_args

from kolisten.evaluation.listening.sampler import Sampler, clip_key, key_of
from kolisten.evaluation.listening.tokens import Trial
from kolisten.evaluation.study.model import Clip, Kind, Study
from kolisten.evaluation.trials import trial_kind_for
from kolisten.evaluation.trials.base import Item
from kolisten.evaluation.votes.records import Judgement, Vote


class Hearing(NamedTuple):
    """One trial's part in the load of its item."""

    item: Item
    first_system: str  # whose clip came first
    first: bool  # the listener had not heard the sentence before


class ItemPool:
    def __init__(self, study: Study, rng: Random) -> None:
        self.method, self._settings = trial_kind_for(study), study.settings
        by_kind = {kind: self.method.items(kind) for kind in get_args(Kind)}
        self.items = {item.key: item for items in by_kind.values() for item in items}
        self.samplers = {kind: Sampler(items, rng) for kind, items in by_kind.items()}
        self.size = len(by_kind["test"])
        self.retired: Set[str] = frozenset()
        self.barred: Set[str] = frozenset()  # the items' systems that are dealt no more
        self.all_retired = False
        self.set_aside: set[bytes] = set()
        self._examples = {item.system: item for item in by_kind["test"]}
        self._sizes = Counter(item.system for item in by_kind["test"])
        self._short = self._sizes.copy()  # items below the study's target, by system
        self._votes: Counter[bytes] = Counter()
        self._scale = self._settings.scales_asked[0]

    @property
    def dealable(self) -> int:
        return self.size - sum(self._sizes[system] for system in self.barred)

    @property
    def at_target(self) -> bool:
        return not any(count for system, count in self._short.items() if system not in self.barred)

    def retire(self, systems: Set[str]) -> None:
        """If that would leave nothing to deal, everything stays, so that the sittings under way can finish."""
        barred = {name for name, item in self._examples.items() if self.method.is_retired(item, systems)}
        self.all_retired = len(barred) == len(self._examples)
        self.retired, self.barred = (frozenset(), frozenset()) if self.all_retired else (systems, barred)

    def set_clip_aside(self, clip: Clip) -> None:
        """Deals no more of any item that plays this clip."""
        for item in self.items.values():
            if clip in item.clips or clip == item.reference:
                self.set_aside.add(item.key)
                self.samplers[item.kind].set_aside(item.key)

    def clips_of(self, trial: Trial) -> tuple[Clip, ...]:
        """A trial's clips as the page shows them, or none if the study no longer has them all."""
        if not (item := self.items.get(trial.clip_key)):
            return ()
        if not trial.order:
            return item.clips if len(item.clips) == 1 else ()
        known = {key_of(clip): clip for clip in item.clips}
        return tuple(known[key] for key in trial.order) if known.keys() >= set(trial.order) else ()

    def hearing(self, item: Item, first_system: str, *, first: bool) -> Hearing:
        # Only a dictation is spoiled by knowing the sentence, so other tests balance all hearings alike.
        return Hearing(item, first_system, first or not self._settings.dictates)

    def hearing_in(self, answer: Vote | Judgement) -> Hearing | None:
        """None for an answer to another test or scale, or about clips that have left the study."""
        if isinstance(answer, Vote):
            fits = self._settings.writes_votes
            system, sha256, first_system = answer.system, answer.clip_sha256, answer.system
        else:
            asked = (self._settings.test, self._scale.low, self._scale.high)
            fits = (answer.test, answer.scale_low, answer.scale_high) == asked
            (system, sha256), first_system = self.method.identify(answer.clips, answer.kind), answer.clips[0].system
        item = self.items.get(clip_key(system, answer.sentence, sha256)) if fits else None
        return self.hearing(item, first_system, first=answer.first_hearing) if item else None

    def add_load(self, hearing: Hearing, change: int) -> None:
        self.samplers[hearing.item.kind].add_load(hearing.item.key, change, first=hearing.first)
        self.method.note_order(hearing.item, hearing.first_system, change)

    def count_vote(self, hearing: Hearing, change: int) -> None:
        self.add_load(hearing, change)
        item, before = hearing.item, self._votes[hearing.item.key]
        self._votes[item.key] += change
        if (target := self._settings.target_votes) and item.kind == "test":
            self._short[item.system] -= (before + change >= target) - (before >= target)
