"""Deals one study's trials, and says whether the study is still open."""

import math
import secrets
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from random import Random
from typing import Literal

from kolisten.evaluation.listening.haste import Fetches
from kolisten.evaluation.listening.item_pool import Hearing, ItemPool
from kolisten.evaluation.listening.keyring import Keyring
from kolisten.evaluation.listening.plays import PlayCounts
from kolisten.evaluation.listening.progress import ListenerProgress
from kolisten.evaluation.listening.strata import ClipCers, Pick, Strata
from kolisten.evaluation.listening.tally import Tally
from kolisten.evaluation.listening.tokens import Trial, new_trial
from kolisten.evaluation.record import ListenerRecord, Record
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.trials import trial_kind_for
from kolisten.evaluation.trials.items import Item, key_of
from kolisten.evaluation.trials.response import Response
from kolisten.evaluation.votes.counting import Counting
from kolisten.evaluation.votes.decisions import counts_towards_size
from kolisten.evaluation.votes.records import Decision, Play, Withdrawal

HAND_SIZE = 2  # the trial on the screen, and one fetched ahead
HOLD_SECONDS = 10 * 60
MOST_HANDS = 10_000
_LONGEST_LEAD = 3  # trials by which systems may be ahead of their share of a sitting so far

Shortfall = Literal["", "stopped", "skipped", "checks"]
Closure = Literal["", "target_votes", "listeners", "decided"]


@dataclass(frozen=True, slots=True)
class Surroundings:
    """What dealing takes from outside. The defaults suit a dealer that only follows records."""

    keyring: Keyring = field(default_factory=lambda: Keyring([secrets.token_hex()]))
    rng: Random = field(default_factory=Random)
    clock: Callable[[], float] = time.monotonic  # times the holds, and never goes back
    now: Callable[[], datetime] = lambda: datetime.now(UTC)  # dates trials and records


@dataclass(frozen=True, slots=True)
class StudyStatus:
    closed: bool
    cause: Closure
    done: int  # towards the `goal`, in its `unit`
    goal: int | None
    unit: Literal["votes", "listeners"]
    listeners: int
    votes: int
    retired: frozenset[str]


@dataclass(slots=True)
class _Hand:
    """The trials that a listener was dealt and has not answered."""

    trials: dict[Trial, Hearing]
    expires: float


class Dealer:
    def __init__(self, study: Study, surroundings: Surroundings | None = None, cers: ClipCers | None = None) -> None:
        """`cers` are a recogniser's, and steer a test that looks for faults."""
        self._around = around = surroundings or Surroundings()
        self.study, self.kind = study, trial_kind_for(study)
        self.sitting_length, self.practice = self.kind.sitting_length, self.kind.practice(study.settings)
        self.counting, self.pool = Counting(self.kind), ItemPool(self.kind, around.rng)
        self.tally, self.fetches, self.plays = Tally(self.kind, self.counting), Fetches(), PlayCounts(study)
        self._strata: Strata | None = None
        if self.kind.seeks_faults:
            self._strata = Strata(self.pool.by_kind["test"], cers or {}, around.rng, lambda: around.now().timestamp())
        self._hands: OrderedDict[str, _Hand] = OrderedDict()  # the one that expires first comes first
        self._last_expiry = 0.0

    def apply(self, record: Record) -> None:
        """Takes note of a stored record, of whatever study."""
        if isinstance(record, Play):
            self.plays.apply(record)
            return
        if self._strata and isinstance(record, Response) and self.counting.asks(record):
            self._strata.receive(record)
        retired = self.counting.state.retired
        for change in self.counting.apply(record):
            self.pool.count_vote(Hearing(change.item, change.first_system, change.first_hearing), change.step)
            if self._strata and change.item.kind == "test":
                self._strata.count(change.item, change.vote_id, change.step)
        if isinstance(record, ListenerRecord):
            self.tally.apply(record)
        elif isinstance(record, Withdrawal):
            self.take_back(record.listener)
            self.tally.forget(record.listener)
        if self.counting.state.retired != retired:
            self.pool.retire(self.counting.state.retired)

    @property
    def closure(self) -> Closure:
        """Why no new sitting may begin. Empty while the study is open."""
        if (size := self._size_in_force()) and self.counting.listeners >= size:
            return "listeners"
        if self.counting.state.closed or self.pool.all_retired:
            return "decided"
        return "target_votes" if self._at_target() else ""

    @property
    def is_busy(self) -> bool:
        """Whether a sitting may be under way. Any thread may ask."""
        return bool(self._hands) and self._around.clock() < self._last_expiry

    def status(self) -> StudyStatus:
        cause, listeners, pool = self.closure, self.counting.listeners, self.pool
        done, goal = listeners, self._size_in_force()
        if by_votes := (not goal or cause == "target_votes") and self._target_in_force():
            goal = by_votes * pool.dealable
            done = goal - pool.votes_lacking
        unit: Literal["votes", "listeners"] = "votes" if by_votes else "listeners"
        return StudyStatus(bool(cause), cause, done, goal, unit, listeners, pool.votes, self.counting.state.retired)

    def reopening(self) -> Decision | None:
        """The record that undoes the study's decisions and lifts a size that it reached. None if there are none."""
        state = self.counting.state
        if not (self.closure or state.retired):
            return None
        return Decision(
            study=self.study.id,
            edition=self.kind.edition,
            time=self._around.now(),
            action="reopen",
            reason="organiser",
            listeners=self.counting.listeners,
            target_votes=self._target_in_force() if self._at_target() else 0,
            reopenings=state.reopenings + 1,
        )

    def holds(self, listener: str) -> Iterable[Trial]:
        return hand.trials if (hand := self._hands.get(listener)) else ()

    def take_back(self, listener: str, held: Iterable[Trial] = ()) -> list[Trial]:
        """Ends a listener's holds, and gives those of their trials that can still be answered.

        `held` are the ones that their browser has, which a restarted server does not know.
        """
        dealt = hand.trials if (hand := self._hands.pop(listener, None)) else {}
        for trial, hearing in dealt.items():
            self._weigh(trial, hearing, -1)
        progress, still_open = self.tally.progress(listener), dict[bytes, Trial]()
        for trial in (*dealt, *held):
            if trial.listener == listener and not (self.is_answered(trial) or self.is_late(trial)):
                playable = trial.item_key not in self.pool.set_aside and self.pool.clips_of(trial)
                if playable and (self._practice_left(progress) or not trial.practice):
                    still_open.setdefault(trial.item_key, trial)
        return list(still_open.values())

    def deal(self, listener: str, kept: Sequence[Trial] = ()) -> list[Trial]:
        """Fills up the trials that `take_back` gave, and holds them all. After a full sitting, the next one begins."""
        self._expire()
        progress = self.tally.progress(listener)
        position = progress.next_place(self.sitting_length)[1]
        size = min(HAND_SIZE, self._practice_left(progress) + self.sitting_length - position + 1)
        hand = _Hand({}, self._around.clock() + HOLD_SECONDS)
        for trial in kept[:size]:
            self._hold(hand, trial, progress)
        while len(hand.trials) < size and (new := self._next_trial(listener, progress, hand)):
            self._hold(hand, new, progress)
        if hand.trials:
            self._hands[listener], self._last_expiry = hand, hand.expires
        return list(hand.trials)

    def is_answered(self, trial: Trial) -> bool:
        progress = self.tally.progress(trial.listener)
        return trial.id in progress.ended_trials or trial.item_key in progress.history.items

    def is_late(self, trial: Trial) -> bool:
        """Whether the trial's sitting has been completed without it, as on another device."""
        return 0 < trial.sitting < self.tally.progress(trial.listener).next_place(self.sitting_length)[0]

    def has_heard_all(self, listener: str) -> bool:
        return self.pool.samplers["test"].choose(self.tally.progress(listener).history, barred=self.pool.barred) is None

    def shortfall(self, listener: str) -> Shortfall:
        """Why a listener who ended now would not have completed a sitting."""
        votes = self.tally.progress(listener).votes
        if votes < self.sitting_length and not self.has_heard_all(listener):
            return "stopped"
        if not counts_towards_size(votes, min(self.sitting_length, self.pool.dealable)):
            return "skipped"
        return "checks" if self.counting.dodged_checks(listener) else ""

    def _size_in_force(self) -> int | None:
        return self.counting.state.size_in_force(self.study.settings.listeners)

    def _target_in_force(self) -> int:
        return self.counting.state.target_in_force(self.study.settings.target_votes) or 0

    def _at_target(self) -> bool:
        return bool(self._target_in_force()) and not self.pool.votes_lacking

    def _practice_left(self, progress: ListenerProgress) -> int:
        return 0 if progress.votes else max(0, self.practice - progress.practised)

    def _next_trial(self, listener: str, progress: ListenerProgress, hand: _Hand) -> Trial | None:
        pending = [hearing.item for hearing in hand.trials.values()]
        in_sitting = [hearing.item for trial, hearing in hand.trials.items() if not trial.practice]
        practice = None
        if len(pending) - len(in_sitting) < self._practice_left(progress):
            practice = self._choose_practice(progress, pending)
        if not (pick := Pick(practice) if practice else self._choose(progress, pending, in_sitting)):
            return None
        item, around = pick.item, self._around
        clips = self.kind.arrange(item, around.rng, self.pool.retired if item.kind == "test" else frozenset())
        trial = new_trial(
            around.keyring,
            self.study.id,
            listener,
            item.key,
            order=[key_of(clip) for clip in clips] if len(clips) > 1 else [],
            dealt=around.now().timestamp(),
            sitting=progress.next_place(self.sitting_length)[0],
            practice=practice is not None,
            context=self.pool.context_of(item),
            draw=pick.draw,
        )
        self.fetches.expect(trial.id, len(clips))
        return trial

    def _choose_practice(self, progress: ListenerProgress, pending: list[Item]) -> Item | None:
        if self.pool.by_kind["practice"]:
            return self.pool.samplers["practice"].choose(progress.history, pending, spent=_spent(progress, pending))
        # A test item is then borrowed, by chance: the listener gets it last, so it must not be the one in most need.
        taken = progress.history.items | self.pool.set_aside | {item.key for item in pending}
        free = [item for item in self.pool.by_kind["test"] if item.key not in taken]
        return self._around.rng.choice(free) if free else None

    def _choose(self, progress: ListenerProgress, pending: list[Item], in_sitting: list[Item]) -> Pick | None:
        sitting, position = progress.next_place(self.sitting_length)
        places = self.sitting_length - position + 1 - len(in_sitting)
        if places <= 0:
            return None
        is_new = sitting != progress.sitting
        shares = Counter(item.system for item in in_sitting if item.kind == "test")
        checks_held = len(in_sitting) - shares.total()
        shares.update({} if is_new else progress.shares)
        test = self._choose_test(progress, pending, self._over_their_share(shares))
        rule = self.study.settings.attention
        due = rule.checks_in(self.sitting_length) - (0 if is_new else progress.checks) - checks_held if rule else 0
        # Selection sampling: the sitting gets exactly its share of checks, at places that cannot be foreseen.
        if due > 0 and (test is None or self._around.rng.random() * places < due):
            # Someone who has skipped every check so far may get one of those sentences again, in another voice.
            spent = _spent(progress, pending) if progress.attention.answered or checks_held else set()
            if check := self.pool.samplers["attention"].choose(progress.history, pending, spent=spent):
                return Pick(check)
        return test

    def _choose_test(self, progress: ListenerProgress, pending: list[Item], avoided: set[str]) -> Pick | None:
        history, pool = progress.history, self.pool

        def is_open(item: Item) -> bool:
            return not (item.key in history.items or item.key in pool.set_aside)

        if self._strata and (pick := self._strata.choose(is_open, pool.barred, avoided)):
            return pick
        finished = pool.finished_speakers() if self._target_in_force() else set[str]()
        item = pool.samplers["test"].choose(
            history, pending, barred=pool.barred, avoided=avoided, finished_speakers=finished
        )
        return Pick(item) if item else None

    def _over_their_share(self, shares: Counter[str]) -> set[str]:
        """The systems that have had their part of the sitting so far.

        Systems that were added late, or brought back, have the fewest votes and would fill it. Their listeners must
        hear the others too, or nothing would link the two panels' scores.
        """
        lead = self._around.rng.randint(1, _LONGEST_LEAD)  # it varies, so that no system comes at every second place

        def most(part: float) -> int:
            return min(math.ceil(part * self.sitting_length), int(part * shares.total()) + lead)

        half = most(1 / 2)
        over = {system for system, count in shares.items() if count >= half}
        behind, part = self.pool.systems_behind(self.sitting_length)
        return over | behind if sum(shares[system] for system in behind) >= most(max(1 / 2, part)) else over

    def _hold(self, hand: _Hand, trial: Trial, progress: ListenerProgress) -> None:
        item = self.pool.items[trial.item_key]
        known = item.text in progress.history.texts or any(item.text == h.item.text for h in hand.trials.values())
        hearing = hand.trials[trial] = Hearing(item, self.pool.clips_of(trial)[0].system, first=not known)
        self._weigh(trial, hearing, 1)

    def _weigh(self, trial: Trial, hearing: Hearing, step: int) -> None:
        """An open trial counts as a vote, so that listeners who are there together get different items."""
        if hearing.item.kind == "practice" or not trial.practice:
            self.pool.add_load(hearing, step)
            if self._strata:
                self._strata.hold(hearing.item, step)

    def _expire(self) -> None:
        now = self._around.clock()
        while self._hands:
            listener, hand = next(iter(self._hands.items()))
            if hand.expires > now and len(self._hands) < MOST_HANDS:
                return
            self.take_back(listener)


def _spent(progress: ListenerProgress, pending: Iterable[Item]) -> set[str]:
    """A practice or attention sentence comes once in a study. The parts of a programme often share them."""
    return progress.spent_texts | {item.text for item in pending}
