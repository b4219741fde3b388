"""The steps of a listener's visit: arrive, enrol, be dealt trials, finish. `answering` has what happens in a trial."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from kolisten.evaluation.listening.dealer import Dealer
from kolisten.evaluation.listening.keyring import ForgeryError, Keyring
from kolisten.evaluation.listening.plays import PlayCounts
from kolisten.evaluation.listening.tokens import read_trial, write_proof, write_receipt
from kolisten.evaluation.votes.records import Completion, Consent, Enrolment, QuestionAnswer, Record, Vote
from kolisten.web import views
from kolisten.web.admission import Admission
from kolisten.web.protocol import Deal, Enrol, Finish, RefusalError, Visit
from kolisten.web.replies import Finished, Greeting, Receipt, State, Stored, Summary
from kolisten.web.store import Store


class Listening:
    def __init__(self, store: Store, dealer: Dealer, keyring: Keyring) -> None:
        self.store, self.dealer, self.keyring = store, dealer, keyring
        self.admission = Admission(store, dealer, keyring)
        self.description = views.describe_study(dealer)
        self.plays = PlayCounts(self.description.max_plays)
        self._study, self._settings, self._tally = dealer.study, dealer.study.settings, dealer.tally

    async def hello(self, visit: Visit) -> Greeting:
        """Deals nothing, so that a visitor who only looks holds no clip back."""
        async with self.admission.admit(visit) as listener:
            known, enrolled = self._tally.knows(listener), self._tally.progress(listener).enrolled
            return Greeting(self.description, listener, known, enrolled, self.dealer.closed, self.store.status())

    async def enrol(self, message: Enrol) -> Stored:
        """Someone who declines consent, or who comes after the study has closed, leaves no record."""
        consent = self._settings.consent
        if consent and not message.consent:
            raise RefusalError(400, "consent", "The study needs the listener's consent.")
        if message.consent_version not in ("", self.description.consent_version):
            raise RefusalError(409, "changed", "The consent text has changed since the page was loaded. Reload it.")
        async with self.admission.admit(message) as listener:
            if self.dealer.closed and (state := self.state(listener, message)).stage == "closed":
                return Stored(**vars(state), receipt=None)
            now = self.dealer.now()
            earlier = (each for each in self.store.database.all(Enrolment, listener) if each.study == self._study.id)
            records: list[Record] = [next(earlier, None) or self._enrolment(listener, message, now)]
            if consent:
                # First, because a browser keeps a receipt under the key of its first record, and this key is new.
                records.insert(0, Consent(study=self._study.id, listener=listener, time=now, **consent.model_dump()))
            await self.store.commit(records)
            return Stored(**vars(self.state(listener, message)), receipt=self.receipt(*records))

    async def deal(self, message: Deal) -> State:
        async with self.admission.admit(message) as listener:
            return self.state(listener, message, more=message.more)

    async def finish(self, message: Finish) -> State:
        """Harmless to repeat: the page asks again until the completion code may be shown."""
        async with self.admission.admit(message) as listener:
            state = self.state(listener, message)
            if state.stage == "enrol" or (state.stage == "trial" and not message.stop):
                return state
            self.dealer.release(listener)
            completion, crowd = await self.complete(listener), self._settings.crowd
            safe = self.store.is_safe(listener)
            if not safe:
                self.store.request_sync(urgent=crowd is not None)
            votes = (vote for vote in self.store.database.all(Vote, listener) if vote.study == self._study.id)
            earned = crowd if safe and completion.complete else None
            summary = Summary(
                votes=completion.votes,
                complete=completion.complete,
                shortfall="" if completion.complete else self.dealer.shortfall(listener) or "skipped",
                safe=safe,
                systems=views.describe_systems(votes) if completion.systems_named else [],
                can_go_on=self.dealer.can_go_on(listener),
                proof=write_proof(self.keyring, completion) if crowd else "",
                code=earned.completion_code if earned else "",
                url=earned.completion_url if earned else "",
            )
            state = replace(state, stage="finished", trials=[])
            return Finished(**vars(state), receipt=self.receipt(completion), summary=summary)

    async def complete(self, listener: str) -> Completion:
        """Stores that the listener has ended, unless that is stored already."""
        progress = self._tally.progress(listener)
        if progress.completion and progress.finished:
            return progress.completion
        completion = Completion(
            study=self._study.id,
            listener=listener,
            time=self.dealer.now(),
            votes=progress.votes,
            complete=not self.dealer.shortfall(listener),
            systems_named=self._settings.writes_votes and self._settings.revealed != "none",
        )
        await self.store.commit([completion])
        return completion

    def state(self, listener: str, visit: Visit, *, more: bool = False) -> State:
        held = []
        for token in visit.held:
            with suppress(ForgeryError):
                held.append(read_trial(self.keyring, self._study.id, token))
        stage, trials = self.dealer.deal(listener, held, more=more)
        progress = self._tally.progress(listener)
        position = progress.next_place(self.dealer.sitting_length)[1]
        shown = [views.describe_trial(trial, self.dealer.stock, self.plays) for trial in trials]
        return State(stage, shown, position, progress.votes, self.store.status())

    def receipt(self, *records: Record) -> Receipt:
        return Receipt(records[0].key, write_receipt(self.keyring, *records))

    def _enrolment(self, listener: str, message: Enrol, now: datetime) -> Enrolment:
        settings = self._settings
        if settings.sound_check and not message.sound_check:
            raise RefusalError(400, "sound_check", "The study needs a passed sound check.")
        if any(message.answers.get(question.id) not in range(len(question.choices)) for question in settings.questions):
            raise RefusalError(400, "questions", "Each of the study's questions needs one of its choices.")
        return Enrolment(
            study=self._study.id,
            listener=listener,
            time=now,
            consent=settings.consent.ko if settings.consent else "",
            answers=tuple(
                QuestionAnswer(question=question.id, answer=question.choices[message.answers[question.id]].ko)
                for question in settings.questions
            ),
            sound_check=settings.sound_check,
        )
