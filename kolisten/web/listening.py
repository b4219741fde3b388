"""The steps of a listener's visit: arrive, enrol, be dealt trials, answer them, finish."""

from contextlib import suppress
from datetime import UTC, datetime

from evaluation.listening.dealer import Dealer
from evaluation.listening.keyring import ForgeryError, Keyring
from evaluation.listening.records import Completion, Enrolment, QuestionAnswer, Skip, Vote
from evaluation.listening.tokens import Trial, read_trial, write_proof
from evaluation.listening.voting import Answer, Ballot
from evaluation.study.model import Clip
from kolisten.web import views
from kolisten.web.admission import Admission
from kolisten.web.protocol import CastVote, Deal, Enrol, RefusalError, Reply, SkipTrial, Visit
from kolisten.web.store import Store


class Listening:
    def __init__(self, store: Store, dealer: Dealer, keyring: Keyring) -> None:
        self._store, self._dealer, self._keyring = store, dealer, keyring
        self._study, self._settings = dealer.study, dealer.study.settings
        self._admission = Admission(store, dealer, keyring)
        self._ballot = Ballot(dealer.study, dealer.sitting_length)
        self._description = views.describe_study(dealer.study, dealer.sitting_length)

    async def hello(self, visit: Visit) -> Reply:
        """Deals nothing, so a visitor who only looks holds no clip back."""
        async with self._admission.admit(visit) as listener:
            known = self._dealer.knows(listener)
            return {
                "study": self._description,
                "listener": listener,
                "known": known,
                "closed": self._dealer.closed,
                "storage": self._store.status(),
            }

    async def enrol(self, message: Enrol) -> Reply:
        settings = self._settings
        if settings.consent and not message.consent:
            raise RefusalError(400, "consent", "The study needs the listener's consent.")
        if settings.sound_check and not message.sound_check:
            raise RefusalError(400, "sound_check", "The study needs a passed sound check.")
        if any(message.answers.get(question.id) not in range(len(question.choices)) for question in settings.questions):
            raise RefusalError(400, "questions", "Each of the study's questions needs one of its choices.")
        async with self._admission.admit(message) as listener:
            enrolment = Enrolment(
                study=self._study.id,
                listener=listener,
                time=datetime.now(UTC),
                consent=settings.consent.ko if settings.consent else "",
                answers=tuple(
                    QuestionAnswer(question=question.id, answer=question.choices[message.answers[question.id]].ko)
                    for question in settings.questions
                ),
                sound_check=settings.sound_check,
            )
            await self._store.commit([enrolment])
            return {"receipt": self._store.receipt(enrolment), **self._state(listener, message)}

    async def deal(self, message: Deal) -> Reply:
        async with self._admission.admit(message) as listener:
            return self._state(listener, message, more=message.more)

    async def vote(self, message: CastVote) -> Reply:
        if len(message.heard) > self._study.answer_limit:
            raise RefusalError(400, "too_long", f"An answer is at most {self._study.answer_limit} characters.")
        if len(message.scores) != (wanted := len(self._settings.scales) or 1):
            raise RefusalError(400, "invalid", f"scores: the study asks for {wanted}.")
        async with self._admission.admit(message) as listener:
            trial, clip = self.open_trial(message.trial, listener)
            progress = self._dealer.progress(listener)
            answer = Answer(message.heard, tuple(message.scores), message.plays, message.seconds)
            vote, score = self._ballot.vote(trial, clip, answer, progress, datetime.now(UTC))
            if trial.clip_key in progress.history.clips:
                vote = self._stored_copy(vote)
            else:
                await self._store.commit([vote])
                self._admission.refuse_withdrawn(listener)
            feedback = views.describe_vote(vote, score)
            return {"receipt": self._store.receipt(vote), "feedback": feedback, **self._after_answer(listener, message)}

    async def skip(self, message: SkipTrial) -> Reply:
        async with self._admission.admit(message) as listener:
            trial, clip = self.open_trial(message.trial, listener)
            skip: Skip | None = None
            if trial.clip_key not in self._dealer.progress(listener).history.clips:
                skip = self._ballot.skip(trial, clip, message.plays, datetime.now(UTC))
                await self._store.commit([skip])
            return {"receipt": skip and self._store.receipt(skip), **self._after_answer(listener, message)}

    async def finish(self, visit: Visit) -> Reply:
        """Harmless to repeat: the page asks again until the completion code may be shown."""
        async with self._admission.admit(visit) as listener:
            state = self._state(listener, visit)
            if state["stage"] in ("enrol", "trial"):
                return state
            progress, crowd = self._dealer.progress(listener), self._settings.crowd
            completion = progress.completion if progress.finished else None
            if completion is None:
                completion = Completion(
                    study=self._study.id,
                    listener=listener,
                    time=datetime.now(UTC),
                    votes=progress.votes,
                    complete=2 * progress.votes >= self._dealer.sitting_length,
                    systems_named=self._settings.reveal != "none",
                )
                await self._store.commit([completion])
            safe = self._store.is_safe(listener)
            if not safe:
                self._store.request_sync(urgent=crowd is not None)
            votes = [vote for vote in self._store.database.all(Vote, listener) if vote.study == self._study.id]
            earned = crowd if safe and completion.complete else None
            summary = {
                "votes": completion.votes,
                "complete": completion.complete,
                "safe": safe,
                "systems": views.describe_systems(votes) if completion.systems_named else [],
                "can_go_on": self._dealer.can_go_on(listener),
                "proof": write_proof(self._keyring, completion) if crowd else "",
                "code": earned.completion_code if earned else "",
                "url": earned.completion_url if earned else "",
            }
            return {**state, "stage": "finished", "summary": summary, "receipt": self._store.receipt(completion)}

    def open_trial(self, token: str, listener: str | None = None) -> tuple[Trial, Clip]:
        try:
            trial = read_trial(self._keyring, self._study.id, token)
        except ForgeryError:
            raise RefusalError(403, "forged", "This server did not deal that trial.") from None
        if listener not in (None, trial.listener):
            raise RefusalError(403, "forged", "That trial was dealt to another listener.")
        if trial.clip_key not in self._dealer.clips:
            raise RefusalError(410, "gone", "That clip is no longer in the study.")
        return trial, self._dealer.clips[trial.clip_key]

    def _stored_copy(self, resent: Vote) -> Vote:
        """The same answer again is acknowledged again. Another answer, from a second tab, is not."""
        answer = {"vote_id", "heard", "score", "score_naturalness", "score_clarity"}
        for vote in self._store.database.all(Vote, resent.listener):
            if vote.model_dump(include=answer) == resent.model_dump(include=answer):
                return vote
        raise RefusalError(409, "answered", "This clip was already answered, and the first answer stands.")

    def _after_answer(self, listener: str, visit: Visit) -> Reply:
        state = self._state(listener, visit)
        if state["stage"] != "trial":
            self._store.request_sync()
        return state

    def _state(self, listener: str, visit: Visit, *, more: bool = False) -> Reply:
        held = []
        for token in visit.held:
            with suppress(ForgeryError):
                held.append(read_trial(self._keyring, self._study.id, token))
        stage, trials = self._dealer.deal(listener, held, more=more)
        progress = self._dealer.progress(listener)
        return {
            "stage": stage,
            "trials": [
                {"token": trial.token, "practice": self._dealer.clips[trial.clip_key].kind == "practice"}
                for trial in trials
            ],
            "position": progress.next_place(self._dealer.sitting_length)[1],
            "votes": progress.votes,
            "storage": self._store.status(),
        }
