"""Follows a study's stored records, to know where each listener stands and which votes count."""

from dataclasses import dataclass, field

from kolisten.evaluation.listening.item_pool import Hearing, ItemPool
from kolisten.evaluation.listening.progress import Progress
from kolisten.evaluation.listening.sampler import clip_key
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.votes.decisions import StoppingState, counts_towards_size, stopping_state_of
from kolisten.evaluation.votes.records import Decision, Haste, Judgement, ListenerRecord, Record, Skip, Vote, Withdrawal


@dataclass(slots=True)
class _Account:
    progress: Progress = field(default_factory=Progress)
    hearings: dict[str, Hearing | None] = field(default_factory=dict)  # by vote id; None for one that never counts
    dropped: frozenset[str] = frozenset()  # the ids of hasty votes that have not arrived yet
    size: int = 0  # the hearings that are not None or practice
    counts: bool = True  # False while the analysis would leave the listener out


class Tally:
    """Votes that the analysis will leave out do not count here either, so that their clips are dealt again."""

    def __init__(self, study: Study, stock: ItemPool) -> None:
        self.sitting_length = min(study.settings.sitting, stock.size)
        self.withdrawn: set[str] = set()
        self.ruling = StoppingState()
        self._study, self._stock = study, stock
        self._accounts: dict[str, _Account] = {}
        self._counted: set[str] = set()
        self._decisions: list[Decision] = []

    @property
    def listeners(self) -> int:
        """How many count towards the study's declared size."""
        return len(self._counted)

    @property
    def closed_by_plan(self) -> bool:
        """Whether a decision or the declared size has closed the study. `kolisten reopen` undoes both."""
        size = self.ruling.size_in_force(self._study.settings.listeners)
        return self.ruling.closed or self._stock.all_retired or (size is not None and self.listeners >= size)

    def knows(self, listener: str) -> bool:
        return listener in self._accounts or listener in self.withdrawn

    def progress(self, listener: str) -> Progress:
        """A new one is not kept, so that visitors who never vote use no memory."""
        account = self._accounts.get(listener)
        return account.progress if account else Progress()

    def apply(self, record: Record) -> None:
        """Records may come in any order, and one that comes again changes nothing."""
        if isinstance(record, ListenerRecord):
            if record.study == self._study.id and record.listener not in self.withdrawn:
                self._apply_own(record)
        elif isinstance(record, Withdrawal):
            self.withdrawn.add(record.listener)
            self._counted.discard(record.listener)
            self._set_counts(self._accounts.pop(record.listener, _Account()), counts=False)
        elif isinstance(record, Decision) and record.study == self._study.id:
            self._decisions.append(record)
            self.ruling = stopping_state_of(self._decisions)
            self._stock.retire(self.ruling.retired)

    def _apply_own(self, record: ListenerRecord) -> None:
        account = self._accounts.get(record.listener) or self._accounts.setdefault(record.listener, _Account())
        progress = account.progress
        if isinstance(record, Vote | Judgement):
            if record.vote_id not in account.hearings:
                self._add_answer(account, record)
        elif isinstance(record, Haste):
            if record.dropped:
                self._drop(account, record.vote_id)
        else:
            progress.add(record)
            if isinstance(record, Skip):
                progress.history.clips.add(key := clip_key(record.system, record.sentence, record.clip_sha256))
                if record.plays and (item := self._stock.items.get(key)):
                    progress.history.texts.add(item.text)
        self._set_counts(account, counts=not (progress.excluded or progress.dodged_checks))
        if account.counts and counts_towards_size(account.size, self.sitting_length):
            self._counted.add(record.listener)
        else:
            self._counted.discard(record.listener)

    def _add_answer(self, account: _Account, answer: Vote | Judgement) -> None:
        progress = account.progress
        hearing = account.hearings[answer.vote_id] = self._stock.hearing_in(answer)
        if hearing:
            # Added first, so that every listener's set shares the study's one copy of the text.
            progress.history.texts.add(hearing.item.text)
        progress.add(answer)
        if not hearing:
            return
        progress.history.clips.add(hearing.item.key)
        if answer.kind == "test":
            progress.history.systems[hearing.item.system] += 1
            progress.shares[hearing.item.system] += answer.sitting == progress.sitting
        self._change(account, hearing, 1)
        if answer.vote_id in account.dropped:
            self._drop(account, answer.vote_id)

    def _drop(self, account: _Account, vote_id: str) -> None:
        if vote_id not in account.hearings:
            account.dropped |= {vote_id}
        elif hearing := account.hearings[vote_id]:
            account.hearings[vote_id] = None
            self._change(account, hearing, -1)

    def _change(self, account: _Account, hearing: Hearing, change: int) -> None:
        account.size += change * (hearing.item.kind != "practice")
        if account.counts:
            self._stock.count_vote(hearing, change)

    def _set_counts(self, account: _Account, *, counts: bool) -> None:
        if counts != account.counts:
            account.counts = counts
            for hearing in filter(None, account.hearings.values()):
                self._stock.count_vote(hearing, 1 if counts else -1)
