"""Matches a recruiting platform's list of participants to what they did."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kolisten.evaluation.files.lists import read_list
from kolisten.evaluation.files.tables import read_table
from kolisten.evaluation.listening.keyring import Keyring
from kolisten.evaluation.listening.links import INVITATION, invitee, parameter_in
from kolisten.evaluation.listening.progress import ListenerProgress
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.record import ListenerRecord, Record
from kolisten.evaluation.votes.records import Arrival, Completion, Withdrawal

_COLUMN = "participant id"
_ALIASES = ("participant", "PROLIFIC_PID", "Prolific ID", "WorkerId", "참가자", "참가자 ID", "참여자", "참여자 ID")


@dataclass(frozen=True, slots=True)
class Standing:
    study: str
    status: str
    votes: int
    completed: bool = False  # also true of someone who completed the sitting and was excluded


class Match(NamedTuple):
    participant: str
    listener: str
    standing: Standing


def read_participants(path: Path) -> list[str]:
    """The ids in a platform's export, or in a file of one id a line."""
    listed = read_list(path, (_COLUMN, *_ALIASES), re.compile(r"[^,;\t|][,;\t|]+[^,;\t|]"))
    lines = [line.strip(' \t,;"') for line in listed.values()]
    lines = lines or list(read_table(path, {_COLUMN: _ALIASES}, [_COLUMN])[_COLUMN])
    if not any(lines):
        raise InputError(f"{path}: there are no participant ids in it.")
    return list(dict.fromkeys(filter(None, lines)))


def pseudonyms_of(participant: str, keyring: Keyring) -> list[str]:
    """The pseudonyms that a platform's id or an invitation link may be stored under, the likeliest first."""
    invited = invitee(parameter_in(participant, INVITATION))
    return [invited] if invited else keyring.participant_pseudonyms(participant)


def _standing(name: str, parts: list[ListenerProgress]) -> Standing:
    # Each part's completion speaks for the whole programme.
    finished = any(progress.completion and progress.completion.complete for progress in parts)
    complete = finished and not any(progress.dodged_checks for progress in parts)
    status = "excluded" if any(p.excluded for p in parts) else "complete" if complete else "incomplete"
    return Standing(name, status, sum(p.votes for p in parts), complete)


class Standings:
    """The parts of a programme count as one study, since a participant is paid once for all of them."""

    def __init__(self, records: Iterable[Record], study: str = "") -> None:
        """With a `study`, only it and the other parts of its programme are looked at."""
        self._withdrawn: set[str] = set()
        self._progress: dict[str, dict[str, ListenerProgress]] = defaultdict(lambda: defaultdict(ListenerProgress))
        self._programmes: dict[str, tuple[str, ...]] = {}  # by each of their parts
        fingerprinted = set()
        for record in records:
            if isinstance(record, Withdrawal):
                self._withdrawn.add(record.listener)
            elif isinstance(record, ListenerRecord):
                self._progress[record.listener][record.study].add(record)
            if isinstance(record, Arrival):
                fingerprinted.add(record.listener)
            elif isinstance(record, Completion):
                joined = tuple(dict.fromkeys(each for part in record.parts for each in self._programme_of(part)))
                self._programmes |= dict.fromkeys(joined, joined)
        # Their records do not say which secret made them.
        self.without_fingerprint = self._progress.keys() - fingerprinted
        self.studies = self._programme_of(study) if study else ()  # none stands for all

    def _programme_of(self, study: str) -> tuple[str, ...]:
        return self._programmes.get(study, (study,))

    def of(self, listener: str) -> Iterator[Standing]:
        """One for each study or programme that the listener came to."""
        if listener in self._withdrawn:
            yield Standing("", "withdrawn", 0)
        progress = self._progress.get(listener, {})
        for programme in dict.fromkeys(map(self._programme_of, progress)):
            if self.studies in ((), programme):
                yield _standing(" + ".join(programme), [progress[part] for part in programme if part in progress])

    def paid_finishers(self) -> set[str]:
        return {each for each in self._progress if each.startswith("P-") and any(s.completed for s in self.of(each))}

    def match(self, participant: str, keyring: Keyring) -> list[Match]:
        pseudonyms = pseudonyms_of(participant, keyring)
        found = [Match(participant, listener, standing) for listener in pseudonyms for standing in self.of(listener)]
        return found or [Match(participant, pseudonyms[0], Standing("", "not seen", 0))]
