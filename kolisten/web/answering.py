"""What happens in a trial: its clips are fetched and played, and it is answered or skipped."""

import logging
from dataclasses import replace
from typing import NamedTuple

from kolisten.evaluation.listening.dealer import Dealer
from kolisten.evaluation.listening.haste import is_too_soon
from kolisten.evaluation.listening.keyring import ForgeryError
from kolisten.evaluation.listening.progress import Latest
from kolisten.evaluation.listening.tokens import Trial
from kolisten.evaluation.listening.voting import Ballot
from kolisten.evaluation.record import Record
from kolisten.evaluation.scoring.folding import folded_length
from kolisten.evaluation.study.model import Clip
from kolisten.evaluation.trials.response import Answer, Response
from kolisten.evaluation.votes.records import Arrival, Haste
from kolisten.web import views
from kolisten.web.http import Peer
from kolisten.web.listening import Listening
from kolisten.web.protocol import AnswerTrial, PlayClip, RefusalError, SkipTrial, Visit
from kolisten.web.replies import PlayCounted, Receipted, State, Voted
from kolisten.web.slow_lane import SlowLane
from kolisten.web.sound import ChangedClipError, Encodings, padded
from kolisten.web.store import Store

log = logging.getLogger("kolisten")


class _Opened(NamedTuple):
    part: int
    dealer: Dealer
    trial: Trial
    clips: tuple[Clip, ...]  # in the page's order

    def plays(self) -> list[int]:
        return [self.dealer.plays.of(self.trial, place) for place in range(len(self.clips))]


class Answering:
    def __init__(self, store: Store, listening: Listening) -> None:
        self._store, self._sittings = store, store.sittings
        self._listening, self._admission = listening, listening.admission
        self._ballots = [Ballot(dealer.kind) for dealer in store.dealers]
        self._encodings, self._slow_lane = Encodings(), SlowLane()

    async def audio(self, token: str, place: int | None) -> bytes:
        """The clip at a place in a trial, or its open reference if `place` is None."""
        _, dealer, trial, clips = self._open(token)
        wanted = dealer.pool.items[trial.item_key].reference if place is None else dict(enumerate(clips)).get(place)
        if wanted is None:
            raise RefusalError(404, "gone", "That trial has no such clip.")
        try:
            content = await self._encodings.of(wanted)
            if dealer.kind.hides_sizes:
                content = padded(content, max([len(await self._encodings.of(clip)) for clip in (wanted, *clips)]))
        except ChangedClipError as error:
            if trial.item_key not in dealer.pool.set_aside:
                log.error("%s changed or vanished while the app ran. It is not dealt until a restart.", error.clip.path)
                dealer.pool.set_clip_aside(error.clip)
            raise _gone() from None
        if place is not None:
            dealer.fetches.note(trial.id, place)
        return content

    async def play(self, message: PlayClip) -> PlayCounted:
        async with self._admission.admit(message) as listener:
            _, dealer, trial, clips = self._open(message.trial, listener)
            if message.place >= len(clips):
                raise RefusalError(400, "invalid", "place: that trial has no such clip.")
            plays = dealer.plays
            if not (play := plays.next_play(trial, message.place, message.id, message.before, self._sittings.now())):
                raise RefusalError(409, "plays_spent", f"The study's limit on a clip's plays is {plays.limit}.")
            if plays.limit:
                await self._store.commit([play])
            else:
                plays.apply(play)  # only a limit must outlast a restart
            return PlayCounted(plays.of(trial, message.place), self._store.status())

    async def answer(self, message: AnswerTrial, peer: Peer) -> Voted:
        async with self._admission.admit(message) as listener:
            part, dealer, trial, clips = opened = self._open(message.trial, listener)
            answer, now = self._checked(message, opened), self._sittings.now()
            progress, unblinded = dealer.tally.progress(listener), dealer.tally.is_unblinded(listener)
            async with self._slow_lane.scoring(answer.heard, clips[0].text):
                response, score = self._ballots[part].record(trial, clips, answer, progress, now, unblinded=unblinded)
                feedback = views.describe_vote(response, score)
            records = await self._commit(opened, response, peer)
            state = await self._move_on(listener, message)
            return Voted(**vars(state), receipt=self._listening.receipt(records), feedback=feedback)

    async def skip(self, message: SkipTrial, peer: Peer) -> Receipted:
        async with self._admission.admit(message) as listener:
            part, dealer, trial, _ = opened = self._open(message.trial, listener)
            receipt = None
            if not (dealer.is_answered(trial) or self._sittings.is_late(part, trial)):
                item, plays = dealer.pool.items[trial.item_key], max(message.plays, sum(opened.plays()))
                skip = self._ballots[part].skip(trial, item, plays, self._sittings.now())
                await self._store.commit(records := [skip, *self._admission.arrivals(listener, [dealer], peer)])
                receipt = self._listening.receipt(records)
            return Receipted(**vars(await self._move_on(listener, message)), receipt=receipt)

    def _checked(self, message: AnswerTrial, opened: _Opened) -> Answer:
        if message.form_version not in ("", self._listening.descriptions[opened.part].form_version):
            raise RefusalError(409, "changed", "The study's question or scale has changed. Reload the page.")
        heard, limit = message.heard or "", opened.dealer.study.answer_limit
        # The scorer's work grows with the folded text, in which one character such as ㎯ becomes six.
        if len(heard) > limit or folded_length(heard) > limit:
            raise RefusalError(400, "too_long", f"An answer is at most {limit} characters.")
        answer = Answer(
            heard=message.heard,
            scores=tuple(message.scores),
            plays=tuple(message.plays),
            seconds=message.seconds,
            marks=None if message.marks is None else tuple(message.marks),
            other=message.other,
            comment=message.comment,
            page_language=message.language,
        )
        if problem := opened.dealer.kind.answer_problem(opened.clips, answer):
            raise RefusalError(400, "invalid", problem)
        return replace(answer, plays=tuple(map(max, answer.plays, opened.plays())))

    async def _commit(self, opened: _Opened, response: Response, peer: Peer) -> list[Record]:
        """Stores an answer with its mark of haste, if it earns one, and gives the records that the receipt seals."""
        part, dealer, trial, _ = opened
        if dealer.is_answered(trial):
            return self._stored_copy(opened, response)
        if self._sittings.is_late(part, trial):
            raise _ended()
        records: list[Record] = [response, *_haste(opened, response)]
        records += self._admission.arrivals(trial.listener, [dealer], peer)
        await self._store.commit(records)
        self._admission.refuse_withdrawn(trial.listener)
        dealer.fetches.forget(trial.id)
        # Another instance on the same database may have stored an answer to this trial first.
        is_ours = dealer.tally.progress(trial.listener).latest == Latest.of(response)
        return records if is_ours else self._stored_copy(opened, response)

    def _stored_copy(self, opened: _Opened, resent: Response) -> list[Record]:
        """The same answer again is acknowledged again. Another answer, from a second tab, is not."""
        database, listener = self._store.database, resent.listener
        for stored in database.all(Response, listener):
            if stored.choices == resent.choices:
                marks = (mark for mark in database.all(Haste, listener) if mark.vote_id == resent.vote_id)
                return [stored, *marks, *database.all(Arrival, listener)]
        if self._sittings.is_late(opened.part, opened.trial):
            raise _ended()
        raise RefusalError(409, "answered", "This clip was already answered, and the first answer stands.")

    async def _move_on(self, listener: str, visit: Visit) -> State:
        state = self._listening.state(listener, visit)
        if state.stage in ("break", "exhausted") and self._sittings.programme.settings.crowd:
            # A participant who closes the tab now has done all that was asked.
            await self._listening.complete(listener)
        if state.stage != "trial":
            self._store.request_sync()
        return state

    def _open(self, token: str, listener: str | None = None) -> _Opened:
        try:
            part, trial = self._sittings.read_token(token)
        except ForgeryError:
            raise RefusalError(403, "forged", "This server did not deal that trial.") from None
        if listener not in (None, trial.listener):
            raise RefusalError(403, "forged", "That trial was dealt to another listener.")
        dealer = self._store.dealers[part]
        if not (clips := dealer.pool.clips_of(trial)):
            raise _gone()
        return _Opened(part, dealer, trial, clips)


def _haste(opened: _Opened, response: Response) -> list[Haste]:
    _, dealer, trial, clips = opened
    needed = dealer.kind.seconds_needed(clip.seconds for clip in clips)
    missing = dealer.fetches.is_missing(trial.id)
    if not (missing or is_too_soon(trial, needed, dealer.tally.progress(trial.listener).latest, response.time)):
        return []
    marked = response.model_dump(include={"study", "listener", "time", "vote_id"})
    return [Haste(**marked, cause="not_fetched" if missing else "too_soon", dropped=dealer.study.settings.drop_hasty)]


def _gone() -> RefusalError:
    return RefusalError(410, "gone", "That trial is no longer in the study.")


def _ended() -> RefusalError:
    return RefusalError(409, "ended", "That trial's sitting has been completed without it. Nothing was stored.")
