"""What happens in a trial: its clips are fetched and played, and it is answered or skipped."""

import logging

from kolisten.evaluation.listening.haste import is_too_soon
from kolisten.evaluation.listening.keyring import ForgeryError
from kolisten.evaluation.listening.progress import Latest, choices_in
from kolisten.evaluation.listening.tokens import Trial, read_trial
from kolisten.evaluation.listening.voting import Answer, Ballot
from kolisten.evaluation.study.model import Clip
from kolisten.evaluation.votes.records import Haste, Judgement, Record, Vote
from kolisten.evaluation.votes.typed_text import is_too_long
from kolisten.web import views
from kolisten.web.listening import Listening
from kolisten.web.protocol import Answered, CastVote, Judge, Play, RefusalError, SkipTrial, Visit
from kolisten.web.replies import PlayCounted, State, Stored, Voted
from kolisten.web.slow_lane import SlowLane
from kolisten.web.sound import ChangedClipError, Encodings, padded

log = logging.getLogger("kolisten")


class Answering:
    def __init__(self, listening: Listening) -> None:
        self._listening, self._admission, self._plays = listening, listening.admission, listening.plays
        self._store, self._dealer, self._stock = listening.store, listening.dealer, listening.dealer.stock
        self._study, self._settings = self._dealer.study, self._dealer.study.settings
        self._ballot = Ballot(self._study, self._dealer.sitting_length)
        self._encodings, self._slow_lane = Encodings(), SlowLane()

    async def audio(self, token: str, place: int | None) -> bytes:
        """The clip at a place in a trial, or its open reference if `place` is None."""
        trial, clips = self._open(token)
        wanted = self._stock.items[trial.clip_key].reference if place is None else dict(enumerate(clips)).get(place)
        if wanted is None:
            raise RefusalError(404, "gone", "That trial has no such clip.")
        try:
            content = await self._encodings.of(wanted)
            if self._stock.method.hides_sizes:
                content = padded(content, max([len(await self._encodings.of(clip)) for clip in (wanted, *clips)]))
        except ChangedClipError as error:
            if trial.clip_key not in self._stock.set_aside:
                log.error("%s changed or vanished while the app ran. It is not dealt until a restart.", error.clip.path)
                self._stock.set_clip_aside(error.clip)
            raise _gone() from None
        if place is not None:
            self._dealer.fetches.note(trial.id, place)
        return content

    async def play(self, message: Play) -> PlayCounted:
        async with self._admission.admit(message) as listener:
            trial, clips = self._open(message.trial, listener)
            if message.place >= len(clips):
                raise RefusalError(400, "invalid", "place: that trial has no such clip.")
            if not self._plays.start(trial, message.place, message.id, message.before):
                raise RefusalError(409, "plays_spent", f"The study's limit on a clip's plays is {self._plays.limit}.")
            return PlayCounted(self._plays.of(trial, message.place), self._store.status())

    async def vote(self, message: CastVote) -> Voted:
        if not self._settings.writes_votes:
            raise RefusalError(409, "changed", "This study's answers go to /judge. Reload the page.")
        return await self._answer(message, message.heard, message.scores, [message.plays])

    async def judge(self, message: Judge) -> Voted:
        return await self._answer(message, message.heard, message.scores, message.plays)

    async def skip(self, message: SkipTrial) -> Stored:
        async with self._admission.admit(message) as listener:
            trial, clips = self._open(message.trial, listener)
            receipt = None
            if trial.clip_key not in self._dealer.tally.progress(listener).history.clips:
                plays = max(message.plays, sum(self._plays.of(trial, place) for place in range(len(clips))))
                skip = self._ballot.skip(trial, self._stock.items[trial.clip_key], plays, self._dealer.now())
                await self._store.commit([skip])
                receipt = self._listening.receipt(skip)
            return Stored(**vars(await self._move_on(listener, message)), receipt=receipt)

    async def _answer(self, message: Answered, heard: str | None, scores: list[int], plays: list[int]) -> Voted:
        self._check_form(message, heard)
        async with self._admission.admit(message) as listener:
            trial, clips = self._open(message.trial, listener)
            if problem := self._stock.method.answer_problem(clips, scores):
                raise RefusalError(400, "invalid", problem)
            if len(plays) != len(clips):
                raise RefusalError(400, "invalid", f"plays: give one count for each of the {len(clips)} clips.")
            counted = tuple(max(said, self._plays.of(trial, place)) for place, said in enumerate(plays))
            answer, now = Answer(heard, tuple(scores), counted, message.seconds), self._dealer.now()
            async with self._slow_lane.scoring(heard, clips[0].text):
                record, score = self._ballot.record(trial, clips, answer, self._dealer.tally.progress(listener), now)
                feedback = views.describe_vote(record, score)
            records = await self._commit(trial, clips, record)
            state = await self._move_on(listener, message)
            return Voted(**vars(state), receipt=self._listening.receipt(*records), feedback=feedback)

    def _check_form(self, message: Answered, heard: str | None) -> None:
        if message.form_version not in ("", self._listening.description.form_version):
            raise RefusalError(409, "changed", "The study's question or scale has changed. Reload the page.")
        if heard is None and self._settings.dictates:
            raise RefusalError(400, "invalid", "heard: the study asks what the listener heard.")
        if heard and not self._settings.dictates:
            raise RefusalError(400, "invalid", "heard: the study has no dictation.")
        if heard and is_too_long(heard, self._study.answer_limit):
            raise RefusalError(400, "too_long", f"An answer is at most {self._study.answer_limit} characters.")

    async def _commit(self, trial: Trial, clips: tuple[Clip, ...], answer: Vote | Judgement) -> list[Record]:
        """Stores an answer with its mark of haste, if it earns one, and gives the records that the receipt seals."""
        progress_of = self._dealer.tally.progress
        if trial.clip_key in progress_of(trial.listener).history.clips:
            return self._stored_copy(answer)
        records = [answer, *self._haste(trial, clips, answer)]
        await self._store.commit(records)
        self._admission.refuse_withdrawn(trial.listener)
        self._dealer.fetches.forget(trial.id)
        # Another instance on the same database may have stored an answer to this trial first.
        return records if progress_of(trial.listener).latest == Latest.of(answer) else self._stored_copy(answer)

    def _haste(self, trial: Trial, clips: tuple[Clip, ...], answer: Vote | Judgement) -> list[Record]:
        needed = self._stock.method.seconds_needed(clip.seconds for clip in clips)
        missing = self._dealer.fetches.is_missing(trial.id)
        if not (missing or is_too_soon(trial, needed, self._dealer.tally.progress(trial.listener).latest, answer.time)):
            return []
        marked = answer.model_dump(include={"study", "listener", "time", "vote_id"})
        return [Haste(**marked, cause="not_fetched" if missing else "too_soon", dropped=self._settings.drop_hasty)]

    def _stored_copy(self, resent: Vote | Judgement) -> list[Record]:
        """The same answer again is acknowledged again. Another answer, from a second tab, is not."""
        database, choices = self._store.database, choices_in(resent)
        for stored in database.all(type(resent), resent.listener):
            if choices_in(stored) == choices:
                marks = (mark for mark in database.all(Haste, resent.listener) if mark.vote_id == resent.vote_id)
                return [stored, *marks]
        raise RefusalError(409, "answered", "This clip was already answered, and the first answer stands.")

    async def _move_on(self, listener: str, visit: Visit) -> State:
        state = self._listening.state(listener, visit)
        if state.stage in ("break", "exhausted") and self._settings.crowd:
            # A participant who closes the tab now has done all that was asked.
            await self._listening.complete(listener)
        if state.stage != "trial":
            self._store.request_sync()
        return state

    def _open(self, token: str, listener: str | None = None) -> tuple[Trial, tuple[Clip, ...]]:
        try:
            trial = read_trial(self._listening.keyring, self._study.id, token)
        except ForgeryError:
            raise RefusalError(403, "forged", "This server did not deal that trial.") from None
        if listener not in (None, trial.listener):
            raise RefusalError(403, "forged", "That trial was dealt to another listener.")
        if not (clips := self._stock.clips_of(trial)):
            raise _gone()
        return trial, clips


def _gone() -> RefusalError:
    return RefusalError(410, "gone", "That clip is no longer in the study.")
