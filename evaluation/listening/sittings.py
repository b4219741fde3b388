"""Leads a listener through a programme: which part they are at, and when they have ended."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from kolisten.evaluation.listening.dealer import Dealer, Shortfall, Surroundings
from kolisten.evaluation.listening.keyring import ForgeryError
from kolisten.evaluation.listening.programme import Programme
from kolisten.evaluation.listening.progress import ListenerProgress
from kolisten.evaluation.listening.strata import ClipCers
from kolisten.evaluation.listening.tokens import Trial, read_trial
from kolisten.evaluation.record import Record
from kolisten.evaluation.votes.records import Completion

Stage = Literal["enrol", "trial", "break", "finished", "exhausted", "closed"]


class Place(NamedTuple):
    stage: Stage
    part: int
    trials: Sequence[Trial] = ()


class Sittings:
    """A listener takes one sitting in each open part. A volunteer may then go on, one sitting at a time."""

    def __init__(
        self, programme: Programme, surroundings: Surroundings, cers: Mapping[str, ClipCers] | None = None
    ) -> None:
        """`cers` are by study id."""
        self.programme, self.keyring, self.now = programme, surroundings.keyring, surroundings.now
        self.clock = surroundings.clock
        self.dealers = tuple(Dealer(study, surroundings, (cers or {}).get(study.id)) for study in programme.studies)
        self._settings = programme.settings

    @property
    def closed(self) -> bool:
        return all(dealer.closure for dealer in self.dealers)

    def apply(self, record: Record) -> None:
        for dealer in self.dealers:
            dealer.apply(record)

    def read_token(self, token: str) -> tuple[int, Trial]:
        """A trial, and the part that dealt it."""
        for part, dealer in enumerate(self.dealers):
            with suppress(ForgeryError):
                return part, read_trial(self.keyring, dealer.study.id, token)
        raise ForgeryError

    def progress(self, listener: str) -> list[ListenerProgress]:
        return [dealer.tally.progress(listener) for dealer in self.dealers]

    def deal(self, listener: str, held: Sequence[str] = (), *, more: bool = False) -> Place:
        """Tops up a listener's open trials. `held` are the tokens that the browser has. `more` goes on after an end."""
        brought: list[list[Trial]] = [[] for _ in self.dealers]
        known = {trial.token for dealer in self.dealers for trial in dealer.holds(listener)}
        for token in (token for token in held if token not in known):
            with suppress(ForgeryError):
                part, trial = self.read_token(token)
                brought[part].append(trial)
        kept = [dealer.take_back(listener, trials) for dealer, trials in zip(self.dealers, brought, strict=True)]
        progress = self.progress(listener)
        ending = _ending(progress)
        if ending and (self._is_paid_for(ending) or not (more or any(kept))):
            return Place("finished", self.part_of(listener))
        for part in self._parts_to_take(progress, kept, more=more):
            if self._must_enrol(progress[part]):
                return Place("enrol", part)
            if trials := self.dealers[part].deal(listener, kept[part]):
                return Place("trial", part, trials)
        return Place(self._resting_stage(listener, more=more), self.part_of(listener))

    def is_late(self, part: int, trial: Trial) -> bool:
        """Whether the listener has completed the trial's sitting, or earned their code, without it."""
        ending = _ending(self.progress(trial.listener)) if self._settings.crowd else None
        return bool(ending and self._is_paid_for(ending)) or self.dealers[part].is_late(trial)

    def release(self, listener: str) -> None:
        for dealer in self.dealers:
            dealer.take_back(listener)

    def part_of(self, listener: str) -> int:
        """The part that they would be dealt next, or else the last."""
        return next(self._parts_left(listener, more=False), len(self.dealers) - 1)

    def can_go_on(self, listener: str) -> bool:
        ending = _ending(self.progress(listener))
        return not (ending and self._is_paid_for(ending)) and any(True for _ in self._parts_left(listener, more=True))

    def shortfall(self, listener: str) -> Shortfall:
        """Why a listener who ended now would not have completed the programme. They owe a closed part nothing."""
        owed = [dealer for dealer in self.dealers if dealer.tally.progress(listener).begun or not dealer.closure]
        shortfalls = [dealer.shortfall(listener) for dealer in owed or self.dealers]
        return "stopped" if "stopped" in shortfalls else next(filter(None, shortfalls), "")

    def completions(self, listener: str) -> list[Completion]:
        """For each part, the record that the listener has ended: the stored one, if they have not voted since."""
        progress = self.progress(listener)
        if _ending(progress):
            return [each.completion for each in progress if each.completion]
        shortfall, now = self.shortfall(listener), self.now()
        parts = tuple(study.id for study in self.programme.studies)
        # Names that were given at a stop would unblind the parts that are still to come.
        may_name = shortfall != "stopped" or len(parts) == 1
        return [
            Completion(
                study=dealer.study.id,
                listener=listener,
                time=now,
                votes=_answers(progress),
                complete=not shortfall,
                parts=parts if len(parts) > 1 else (),
                systems_named=may_name and _names_systems(dealer) and bool(own.history.systems),
            )
            for dealer, own in zip(self.dealers, progress, strict=True)
        ]

    def _is_paid_for(self, ending: Completion) -> bool:
        return ending.complete and self._settings.crowd is not None

    def _must_enrol(self, progress: ListenerProgress) -> bool:
        settings = self._settings
        if (settings.questions or settings.sound_check) and not progress.enrolled:
            return True
        return settings.consent is not None and not progress.has_accepted(settings.consent)

    def _parts_left(self, listener: str, *, more: bool) -> Iterator[int]:
        parts = self._parts_to_take(self.progress(listener), [[] for _ in self.dealers], more=more)
        return (part for part in parts if not self.dealers[part].has_heard_all(listener))

    def _parts_to_take(self, progress: list[ListenerProgress], kept: list[list[Trial]], *, more: bool) -> Iterator[int]:
        """In order of precedence. A sitting that is under way may be finished even if its study has closed."""
        parts = range(len(self.dealers))
        for part, own in enumerate(progress):
            if kept[part] or (own.begun and own.position < self.dealers[part].sitting_length):
                yield part
        untouched = [part for part in parts if not progress[part].begun]
        open_parts = [part for part in parts if not self.dealers[part].closure]
        yield from (part for part in untouched if part in open_parts)
        if more and not self._settings.crowd:
            yield from sorted(open_parts, key=lambda part: progress[part].sitting)
        # Someone who has consented, or has stopped between two parts, must still be able to earn their code.
        begun, ending = len(untouched) < len(parts), _ending(progress)
        if (ending and not ending.complete) if begun else (progress[0].enrolled and not open_parts):
            yield from untouched[-1:]

    def _resting_stage(self, listener: str, *, more: bool) -> Stage:
        begun = [dealer for dealer in self.dealers if dealer.tally.progress(listener).begun]
        if self.closed and (not begun or (more and not self._settings.crowd)):
            return "closed"
        met = (dealer for dealer in self.dealers if dealer in begun or not dealer.closure)
        return "exhausted" if all(dealer.has_heard_all(listener) for dealer in met) else "break"


def _answers(progress: Sequence[ListenerProgress]) -> int:
    """It only grows, so it tells one of a listener's endings from the next."""
    return sum(each.votes + each.earlier_votes for each in progress)


def _ending(progress: Sequence[ListenerProgress]) -> Completion | None:
    """The record that the listener has ended, unless they have voted since, or a part or its question is new."""
    answers = _answers(progress)
    for each in progress:
        ended = each.completion
        # A server that lost its disk may have the completion and not yet all the votes.
        if not ended or not (ended.votes >= answers if ended.complete else ended.votes == answers):
            return None
        if each.earlier_votes and not each.votes:
            return None
    return progress[0].completion


def _names_systems(dealer: Dealer) -> bool:
    settings = dealer.study.settings
    return settings.listening_test.dictates and settings.revealed != "none"
