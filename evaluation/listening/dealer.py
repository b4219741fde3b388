"""Runs a study's sittings: follows the stored records, and deals each listener's next trials."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal, get_args

from evaluation.listening.keyring import Keyring
from evaluation.listening.progress import Progress
from evaluation.listening.records import Completion, Enrolment, ListenerRecord, Record, Skip, Vote, Withdrawal
from evaluation.listening.sampler import Sampler, clip_key, key_of
from evaluation.listening.tokens import Trial, new_trial
from evaluation.study.model import Clip, Kind, Study

HAND_SIZE = 2  # the trial on the screen, and one fetched ahead
HOLD_SECONDS = 10 * 60
MOST_HANDS = 10_000

Stage = Literal["enrol", "trial", "break", "finished", "exhausted", "closed"]


@dataclass(slots=True)
class _Hand:
    trials: list[Trial]
    expires: float


class Dealer:
    def __init__(self, study: Study, keyring: Keyring, clock: Callable[[], float], rng: Random) -> None:
        self.study = study
        by_kind = {kind: study.clips_to_deal(kind) for kind in get_args(Kind)}
        self.clips = {key_of(clip): clip for clips in by_kind.values() for clip in clips}
        self.withdrawn: set[str] = set()
        self._keyring, self._clock, self._rng = keyring, clock, rng
        self._samplers = {kind: Sampler(clips, rng) for kind, clips in by_kind.items()}
        self._listeners: dict[str, Progress] = {}
        self._hands: OrderedDict[str, _Hand] = OrderedDict()  # the one that expires first comes first
        self._votes: Counter[bytes] = Counter()
        self._test_clips = sum(clip.kind == "test" for clip in self.clips.values())
        self._clips_at_target = 0

    @property
    def sitting_length(self) -> int:
        return min(self.study.settings.sitting, self._test_clips)

    @property
    def closed(self) -> bool:
        return self._clips_at_target == self._test_clips

    def knows(self, listener: str) -> bool:
        return listener in self._listeners or listener in self.withdrawn

    def progress(self, listener: str) -> Progress:
        """A visitor who has stored nothing takes no room."""
        return self._listeners.get(listener) or Progress()

    def apply(self, record: Record) -> None:
        """Takes note of a stored record. Each is applied once."""
        if isinstance(record, Withdrawal):
            self.withdrawn.add(record.listener)
            self._release(record.listener)
            self._uncount(self._listeners.pop(record.listener, Progress()))
        elif isinstance(record, ListenerRecord) and record.study == self.study.id:
            progress = self._listeners[record.listener] = self.progress(record.listener)
            if isinstance(record, Vote | Skip):
                self._apply_answer(record, progress)
            elif isinstance(record, Completion):
                progress.add_completion(record)
            elif isinstance(record, Enrolment):
                progress.enrolled = True

    def deal(self, listener: str, held: Sequence[Trial] = (), *, more: bool = False) -> tuple[Stage, list[Trial]]:
        """Tops up a listener's open trials. `held` are those that the browser has; `more` starts another sitting."""
        self._expire()
        progress = self.progress(listener)
        trials: dict[bytes, Trial] = {}
        for trial in (*self._release(listener), *held):
            if trial.listener == listener and trial.clip_key in self.clips:
                trials.setdefault(trial.clip_key, trial)
        hand = [trial for key, trial in trials.items() if key not in progress.history.clips]
        if stage := self._reason_to_wait(progress, more=more or bool(hand)):
            return stage, []

        sitting, position = progress.next_place(self.sitting_length)
        checks_done = progress.checks if sitting == progress.sitting else 0
        practice_left = self._practice_left(progress)
        size = min(HAND_SIZE, practice_left + self.sitting_length - position + 1)
        del hand[size:]
        while len(hand) < size:
            pending = [self.clips[trial.clip_key] for trial in hand]
            clip = self._choose(progress, pending, position, checks_done)
            if clip is None:
                break
            hand.append(new_trial(self._keyring, self.study.id, listener, key_of(clip)))
        self._hold(listener, hand)
        return ("trial" if hand else "exhausted"), hand

    def can_go_on(self, listener: str) -> bool:
        progress = self.progress(listener)
        return self._reason_to_wait(progress, more=True) is None and not self._heard_all(progress)

    def _reason_to_wait(self, progress: Progress, *, more: bool) -> Stage | None:
        settings = self.study.settings
        paid = settings.crowd is not None
        if progress.finished and (paid or not more):
            return "finished"
        if progress.position >= self.sitting_length:
            if self._heard_all(progress):
                return "exhausted"
            if paid or not more:
                return "break"
        # Someone who is paid for a sitting may end the one that they began.
        if self.closed and not (paid and progress.votes):
            return "closed"
        if (settings.consent or settings.questions or settings.sound_check) and not progress.enrolled:
            return "enrol"
        return None

    def _heard_all(self, progress: Progress) -> bool:
        return self._samplers["test"].choose(progress.history) is None

    def _practice_left(self, progress: Progress) -> int:
        return 0 if progress.votes else max(0, self.study.settings.practice - progress.practised)

    def _choose(self, progress: Progress, pending: list[Clip], position: int, checks_done: int) -> Clip | None:
        kinds = Counter(clip.kind for clip in pending)
        special: Kind | None = None
        if kinds["practice"] < self._practice_left(progress):
            special = "practice"
        elif attention := self.study.settings.attention:
            # Selection sampling: the sitting gets exactly its share of checks, at places that cannot be foreseen.
            due = attention.checks_in(self.sitting_length) - checks_done - kinds["attention"]
            places = self.sitting_length - position + 1 - kinds["attention"] - kinds["test"]
            if self._rng.random() * places < due:
                special = "attention"
        clip = self._samplers[special].choose(progress.history, pending, repeats=False) if special else None
        if clip is None and kinds["practice"] + self.sitting_length - position >= len(pending):
            return self._samplers["test"].choose(progress.history, pending)
        return clip

    def _apply_answer(self, answer: Vote | Skip, progress: Progress) -> None:
        key = clip_key(answer.system, answer.sentence, answer.clip_sha256)
        progress.history.clips.add(key)
        if isinstance(answer, Skip):
            if answer.plays and key in self.clips:
                progress.history.texts.add(self.clips[key].text)
            return
        progress.add_vote(answer)
        if key in self.clips:
            progress.counted.append(key)
            self._count(key, 1)
        if progress.excluded:
            self._uncount(progress)

    def _uncount(self, progress: Progress) -> None:
        """Votes that the analysis will leave out must be collected again."""
        while progress.counted:
            self._count(progress.counted.pop(), -1)

    def _count(self, key: bytes, change: int) -> None:
        self._add_load(key, change)
        before = self._votes[key]
        self._votes[key] += change
        if (target := self.study.settings.target_votes) and self.clips[key].kind == "test":
            self._clips_at_target += (before + change >= target) - (before >= target)

    def _add_load(self, key: bytes, change: int) -> None:
        self._samplers[self.clips[key].kind].add_load(key, change)

    def _hold(self, listener: str, trials: list[Trial]) -> None:
        if trials:
            self._hands[listener] = _Hand(trials, self._clock() + HOLD_SECONDS)
        for trial in trials:
            self._add_load(trial.clip_key, 1)

    def _release(self, listener: str) -> list[Trial]:
        hand = self._hands.pop(listener, None)
        trials = hand.trials if hand else []
        for trial in trials:
            self._add_load(trial.clip_key, -1)
        return trials

    def _expire(self) -> None:
        """An expired trial no longer holds its clip back, but its token stays good."""
        now = self._clock()
        while self._hands:
            listener, hand = next(iter(self._hands.items()))
            if hand.expires > now and len(self._hands) < MOST_HANDS:
                return
            self._release(listener)
