"""The steps of a listener's visit: arrive, enrol, be dealt trials, finish. `answering` has what happens in a trial."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kolisten.evaluation.listening.tokens import write_proof
from kolisten.evaluation.record import Record
from kolisten.evaluation.trials.response import Response
from kolisten.evaluation.votes.records import Completion, Consent, Enrolment, QuestionAnswer
from kolisten.web import views
from kolisten.web.admission import Admission
from kolisten.web.http import Peer
from kolisten.web.protocol import Deal, Enrol, Finish, RefusalError, Visit
from kolisten.web.receipts import write_receipt
from kolisten.web.replies import Ending, Finished, Greeting, Receipt, Receipted, State
from kolisten.web.store import Store


class Listening:
    def __init__(self, store: Store) -> None:
        self._store, self._sittings, self._settings = store, store.sittings, store.sittings.programme.settings
        self.admission = Admission(store)
        self.descriptions = [views.describe_study(dealer, store.sittings.programme) for dealer in store.dealers]

    async def hello(self, visit: Visit) -> Greeting:
        """Deals nothing, so that a visitor who only looks holds no clip back."""
        async with self.admission.admit(visit) as listener:
            progress, part = self._sittings.progress(listener), self._sittings.part_of(listener)
            return Greeting(
                study=self.descriptions[part],
                parts=self.descriptions,
                part=part,
                programme=views.describe_programme(self.descriptions),
                listener=listener,
                known=any(own.ended_trials or own.enrolled or own.completion for own in progress),
                enrolled=all(own.enrolled for own in progress),
                closed=self._sittings.closed,
                storage=self._store.status(),
            )

    async def enrol(self, message: Enrol, peer: Peer) -> Receipted:
        """Someone who declines consent, or who comes after the study has closed, leaves no record."""
        if self._settings.consent and not message.consent:
            raise RefusalError(400, "consent", "The study needs the listener's consent.")
        if message.consent_version not in ("", self.descriptions[0].consent_version):
            raise RefusalError(409, "changed", "The consent text has changed since the page was loaded. Reload it.")
        async with self.admission.admit(message) as listener:
            if self._sittings.closed and (state := self.state(listener, message)).stage == "closed":
                return Receipted(**vars(state), receipt=None)
            arrivals = self.admission.arrivals(listener, self._store.dealers, peer)
            await self._store.commit(records := [*self._enrolments(listener, message), *arrivals])
            return Receipted(**vars(self.state(listener, message)), receipt=self.receipt(records))

    async def deal(self, message: Deal) -> State:
        async with self.admission.admit(message) as listener:
            return self.state(listener, message, more=message.more)

    async def finish(self, message: Finish) -> State:
        """Harmless to repeat: the page asks again until the completion code may be shown."""
        async with self.admission.admit(message) as listener:
            state = self.state(listener, message)
            if state.stage == "enrol" or (state.stage == "trial" and not message.stop):
                return state
            self._sittings.release(listener)
            completions = await self.complete(listener)
            ending = self._ending(listener, completions)
            if not ending.safe:
                self._store.request_sync(urgent=self._settings.crowd is not None)
            state = replace(state, stage="finished", trials=[], can_go_on=ending.can_go_on)
            return Finished(**vars(state), receipt=self.receipt(completions), summary=ending)

    async def complete(self, listener: str) -> list[Completion]:
        """Stores that the listener has ended, unless that is stored already."""
        completions = self._sittings.completions(listener)
        if completions != [own.completion for own in self._sittings.progress(listener)]:
            await self._store.commit(completions)
        return completions

    def state(self, listener: str, visit: Visit, *, more: bool = False) -> State:
        stage, part, trials = self._sittings.deal(listener, visit.held, more=more)
        dealer, progress = self._store.dealers[part], self._sittings.progress(listener)
        return State(
            stage=stage,
            part=part,
            begun=progress[part].begun,
            trials=[views.describe_trial(trial, dealer) for trial in trials],
            position=progress[part].next_place(dealer.sitting_length)[1],
            votes=sum(own.votes for own in progress),
            can_go_on=bool(trials) or self._sittings.can_go_on(listener),
            storage=self._store.status(),
        )

    def receipt(self, records: Sequence[Record]) -> Receipt:
        return Receipt(records[0].key, write_receipt(self._store.receipt_keyring, *records))

    def _ending(self, listener: str, completions: Sequence[Completion]) -> Ending:
        crowd, complete, safe = self._settings.crowd, completions[0].complete, self._store.is_safe(listener)
        earned = crowd if safe and complete else None
        named = [dealer for dealer, each in zip(self._store.dealers, completions, strict=True) if each.systems_named]
        responses = self._store.database.all(Response, listener) if named else ()
        return Ending(
            votes=sum(own.votes for own in self._sittings.progress(listener)),
            complete=complete,
            shortfall="" if complete else self._sittings.shortfall(listener) or "skipped",
            safe=safe,
            systems=views.describe_systems(each for each in responses if named[0].counting.asks(each)),
            can_go_on=self._sittings.can_go_on(listener),
            proof=write_proof(self._sittings.keyring, completions[0]) if crowd else "",
            code=earned.completion_code if earned else "",
            url=earned.completion_url if earned else "",
        )

    def _enrolments(self, listener: str, message: Enrol) -> Iterator[Record]:
        """Each part gets its own records, so that its votes can be reported without the other parts'."""
        consent, now = self._settings.consent, self._sittings.now()
        earlier = {each.study: each for each in self._store.database.all(Enrolment, listener)}
        for study in self._sittings.programme.studies:
            if consent:
                # First, because a browser keeps a receipt under the key of its first record, and this key is new.
                yield Consent(study=study.id, listener=listener, time=now, **consent.model_dump())
            yield earlier.get(study.id) or Enrolment(
                study=study.id,
                listener=listener,
                time=now,
                consent=consent.ko if consent else "",
                answers=self._answers_in(message),
                sound_check=self._settings.sound_check,
            )

    def _answers_in(self, message: Enrol) -> tuple[QuestionAnswer, ...]:
        questions = self._settings.questions
        if self._settings.sound_check and not message.sound_check:
            raise RefusalError(400, "sound_check", "The study needs a passed sound check.")
        if any(message.answers.get(question.id) not in range(len(question.choices)) for question in questions):
            raise RefusalError(400, "questions", "Each of the study's questions needs one of its choices.")
        return tuple(
            QuestionAnswer(question=question.id, answer=question.choices[message.answers[question.id]].ko)
            for question in questions
        )
