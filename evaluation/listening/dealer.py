"""Runs a study's sittings: says what stage a listener is at, and deals their next trials."""

import math
from collections import Counter, OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from random import Random
from typing import Literal

from kolisten.evaluation.listening.haste import Fetches
from kolisten.evaluation.listening.item_pool import Hearing, ItemPool
from kolisten.evaluation.listening.keyring import Keyring
from kolisten.evaluation.listening.progress import Progress
from kolisten.evaluation.listening.sampler import key_of
from kolisten.evaluation.listening.tally import Tally
from kolisten.evaluation.listening.tokens import Trial, new_trial
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.trials.base import Item
from kolisten.evaluation.votes.decisions import counts_towards_size
from kolisten.evaluation.votes.records import Record, Withdrawal

HAND_SIZE = 2  # the trial on the screen, and one fetched ahead
HOLD_SECONDS = 10 * 60
MOST_HANDS = 10_000
_LONGEST_LEAD = 3  # trials by which one system may be ahead of its half of a sitting so far

Stage = Literal["enrol", "trial", "break", "finished", "exhausted", "closed"]
Shortfall = Literal["", "stopped", "skipped", "checks"]


@dataclass(slots=True)
class _Hand:
    """The trials that a listener was dealt and has not answered."""

    trials: dict[Trial, Hearing]
    expires: float


class Dealer:
    def __init__(
        self,
        study: Study,
        keyring: Keyring,
        clock: Callable[[], float],
        rng: Random,
        now: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        """`clock` times the holds, and never goes back. `now` dates trials and records."""
        self.now = now
        self.study, self.stock = study, ItemPool(study, rng)
        self.tally, self.fetches = Tally(study, self.stock), Fetches()
        self.sitting_length = self.tally.sitting_length
        self._settings, self._keyring, self._clock, self._rng = study.settings, keyring, clock, rng
        self._hands: OrderedDict[str, _Hand] = OrderedDict()  # the one that expires first comes first

    @property
    def closed(self) -> bool:
        """Whether no new sitting may begin."""
        return self.tally.closed_by_plan or self.stock.at_target

    def apply(self, record: Record) -> None:
        """Takes note of a stored record."""
        if isinstance(record, Withdrawal):
            self.release(record.listener)
        self.tally.apply(record)

    def deal(self, listener: str, held: Sequence[Trial] = (), *, more: bool = False) -> tuple[Stage, list[Trial]]:
        """Tops up a listener's open trials. `held` are those that the browser has; `more` starts another sitting."""
        self._expire()
        progress, stock = self.tally.progress(listener), self.stock
        open_trials: dict[bytes, Trial] = {}
        for trial in (*self.release(listener), *held):
            if trial.listener == listener and trial.clip_key not in progress.history.clips:
                open_trials.setdefault(trial.clip_key, trial)
        if stage := self._reason_to_wait(progress, more=more, holding=bool(open_trials)):
            return stage, []

        position = progress.next_place(self.sitting_length)[1]
        size = min(HAND_SIZE, self._practice_left(progress) + self.sitting_length - position + 1)
        hand = _Hand({}, self._clock() + HOLD_SECONDS)
        for trial in list(filter(self._can_be_played, open_trials.values()))[:size]:
            self._hold(hand, trial, progress)
        while len(hand.trials) < size and (item := self._choose(progress, [h.item for h in hand.trials.values()])):
            clips = stock.method.arrange(item, self._rng, stock.retired if item.kind == "test" else frozenset())
            order = [key_of(clip) for clip in clips] if len(clips) > 1 else []
            trial = new_trial(self._keyring, self.study.id, listener, item.key, order, self.now().timestamp())
            self.fetches.expect(trial.id, len(clips))
            self._hold(hand, trial, progress)
        if not hand.trials:
            return "exhausted", []
        self._hands[listener] = hand
        return "trial", list(hand.trials)

    def release(self, listener: str) -> list[Trial]:
        """Takes a listener's open trials back. They no longer hold their clips, but their tokens stay good."""
        trials = hand.trials if (hand := self._hands.pop(listener, None)) else {}
        for hearing in trials.values():
            self.stock.add_load(hearing, -1)
        return list(trials)

    def can_go_on(self, listener: str) -> bool:
        progress = self.tally.progress(listener)
        return self._reason_to_wait(progress, more=True) is None and not self._heard_all(progress)

    def shortfall(self, listener: str) -> Shortfall:
        """Why a listener who ended now would not have completed a sitting."""
        progress = self.tally.progress(listener)
        if self._first_sitting_goes_on(progress):
            return "stopped"
        if not counts_towards_size(progress.votes, min(self.sitting_length, self.stock.dealable)):
            return "skipped"
        return "checks" if progress.dodged_checks else ""

    def _reason_to_wait(self, progress: Progress, *, more: bool, holding: bool = False) -> Stage | None:
        settings = self._settings
        paid = settings.crowd is not None
        goes_on = more or holding
        if progress.finished and not (goes_on and (not paid or self._first_sitting_goes_on(progress))):
            return "finished"
        if progress.position >= self.sitting_length:
            if self._heard_all(progress):
                return "exhausted"
            if paid or not goes_on:
                return "break"
        begun = (
            0 < progress.position < self.sitting_length if progress.votes else progress.enrolled or progress.practised
        )
        if not (holding or begun) and self.closed:
            return "closed"
        if (settings.questions or settings.sound_check) and not progress.enrolled:
            return "enrol"
        return "enrol" if settings.consent and not progress.has_accepted(settings.consent) else None

    def _first_sitting_goes_on(self, progress: Progress) -> bool:
        return progress.votes < self.sitting_length and not self._heard_all(progress)

    def _heard_all(self, progress: Progress) -> bool:
        return self.stock.samplers["test"].choose(progress.history, barred=self.stock.barred) is None

    def _can_be_played(self, trial: Trial) -> bool:
        return trial.clip_key not in self.stock.set_aside and bool(self.stock.clips_of(trial))

    def _practice_left(self, progress: Progress) -> int:
        return 0 if progress.votes else max(0, self._settings.practice - progress.practised)

    def _choose(self, progress: Progress, pending: list[Item]) -> Item | None:
        history, samplers = progress.history, self.stock.samplers
        kinds = Counter(item.kind for item in pending)
        if kinds["practice"] < self._practice_left(progress) and (
            practice := samplers["practice"].choose(history, pending, repeats=False)
        ):
            return practice
        sitting, position = progress.next_place(self.sitting_length)
        places = self.sitting_length - position + 1 - kinds["attention"] - kinds["test"]
        if places <= 0:
            return None
        is_new = sitting != progress.sitting
        shares = Counter(item.system for item in pending if item.kind == "test")
        shares.update({} if is_new else progress.shares)
        test = samplers["test"].choose(history, pending, barred=self.stock.barred, avoided=self._over_half(shares))
        rule = self._settings.attention
        due = (
            rule.checks_in(self.sitting_length) - (0 if is_new else progress.checks) - kinds["attention"] if rule else 0
        )
        # Selection sampling: the sitting gets exactly its share of checks, at places that cannot be foreseen.
        if due > 0 and (test is None or self._rng.random() * places < due):
            # Someone who has skipped every check so far may get one of those sentences again, in another voice.
            repeats = not progress.checks_answered and not kinds["attention"]
            return samplers["attention"].choose(history, pending, repeats=repeats) or test
        return test

    def _over_half(self, shares: Counter[str]) -> set[str]:
        """The systems that have had their half of the sitting. Without this, one that is added late would fill it."""
        # The lead varies, so that such a system does not come at every second place.
        most = min(math.ceil(self.sitting_length / 2), shares.total() // 2 + self._rng.randint(1, _LONGEST_LEAD))
        return {system for system, count in shares.items() if count >= most}

    def _hold(self, hand: _Hand, trial: Trial, progress: Progress) -> None:
        item = self.stock.items[trial.clip_key]
        known = item.text in progress.history.texts or any(item.text == h.item.text for h in hand.trials.values())
        hand.trials[trial] = self.stock.hearing(item, self.stock.clips_of(trial)[0].system, first=not known)
        self.stock.add_load(hand.trials[trial], 1)

    def _expire(self) -> None:
        now = self._clock()
        while self._hands:
            listener, hand = next(iter(self._hands.items()))
            if hand.expires > now and len(self._hands) < MOST_HANDS:
                return
            self.release(listener)
