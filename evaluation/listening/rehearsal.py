"""Takes made-up listeners through the real dealer and ballot. Every record that comes out is marked as simulated."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random

from evaluation.listening.dealer import Dealer
from evaluation.listening.keyring import Keyring
from evaluation.listening.records import Judgement, Vote
from evaluation.listening.voting import Answer, Ballot
from evaluation.study.listening_tests import LOW_ANCHOR, REFERENCE
from evaluation.study.model import Clip, Study

_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)  # plainly not when anyone listened, and the same in every run
_SECONDS_A_TRIAL = 20
_NO_FORMALITIES = {"consent": None, "questions": (), "sound_check": False, "practice": 0, "attention": None}


class Rehearsal:
    """Listeners come one after another. They get test trials only, and stand-ins for references that are missing.

    To retire a system or close the study, give a `Decision` to `dealer.apply`.
    """

    def __init__(self, study: Study, rng: Random) -> None:
        stand_ins = {
            clip.sentence: {name: replace(clip, system=name, sha256=name) for name in (REFERENCE, LOW_ANCHOR)}
            for clip in study.clips
            if REFERENCE not in study.companions.get(clip.sentence, {})
        }
        settings = study.settings.model_copy(update=_NO_FORMALITIES)
        study = replace(study, settings=settings, companions=study.companions | stand_ins)
        self.dealer = Dealer(study, Keyring(["rehearsal"]), lambda: 0.0, rng)
        self.ballot = Ballot(study, self.dealer.sitting_length)
        self.now = _EPOCH

    def sitting(self, listener: str, answer: Callable[[Sequence[Clip]], Answer]) -> Iterator[Vote | Judgement]:
        """One sitting's records, or none if the study is closed. `answer` gets a trial's clips in the page's order."""
        dealer, progress_of = self.dealer, self.dealer.tally.progress
        trials = dealer.deal(listener, more=True)[1]
        while trials:
            clips, progress = dealer.stock.clips_of(trials[0]), progress_of(listener)
            dealer.fetches.forget(trials[0].id)
            trial = replace(trials[0], id=f"{listener}-{progress.votes + 1}")
            self.now += timedelta(seconds=_SECONDS_A_TRIAL)
            record, _ = self.ballot.record(trial, clips, answer(clips), progress, self.now)
            dealer.apply(record)
            yield record.model_copy(update={"simulated": True})
            trials = dealer.deal(listener)[1]
