"""A study without audio, and a dealer whose clock the test holds."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from kolisten.evaluation.listening.dealer import Dealer
from kolisten.evaluation.listening.keyring import Keyring
from kolisten.evaluation.listening.voting import Answer, Ballot
from kolisten.evaluation.study.listening_tests import LOW_ANCHOR, REFERENCE
from kolisten.evaluation.study.model import Clip, Study, System
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.votes.records import Decision


def make_clips(sentences, systems="ab", kind="test"):
    return [
        Clip(system, f"{kind}{n}", f"{kind} 문장 {n}", Path(), f"{system}{n}", 2.0, kind=kind)
        for n in range(sentences)
        for system in systems
    ]


def make_study(clips, **settings):
    systems = {clip.system: System(clip.system, anchor=clip.system == "human") for clip in clips}
    companions = {
        clip.sentence: {role: replace(clip, system=role, sha256=role) for role in (REFERENCE, LOW_ANCHOR)}
        for clip in clips
    }
    return Study("room", "", tuple(clips), systems, Path(), Settings(**settings), companions=companions)


class Room:
    def __init__(self, clips, seed=0, **settings):
        self.study = make_study(clips, **settings)
        self.now, self.seed, self.records = 0.0, seed, []
        self.restart()

    def restart(self, study=None):
        self.study = study or self.study
        self.dealer = Dealer(self.study, Keyring(["secret"]), lambda: self.now, Random(self.seed))
        self.ballot = Ballot(self.study, self.dealer.sitting_length)
        for record in self.records:
            self.dealer.apply(record)

    def store(self, record):
        self.records.append(record)
        self.dealer.apply(record)
        return record

    def retire(self, system):
        self.store(Decision(study="room", time=datetime.now(UTC), action="retire", system=system, reason="worse"))

    def dealt(self, listener, **options):
        return [self.dealer.stock.clips_of(trial)[0] for trial in self.dealer.deal(listener, **options)[1]]

    def vote(self, listener, heard=None, more=False):
        trial = self.dealer.deal(listener, more=more)[1][0]
        clips, stock = self.dealer.stock.clips_of(trial), self.dealer.stock
        scores = (7, 3) if self.study.settings.writes_votes else (1,) * len(clips)
        answer = Answer(clips[0].text if heard is None else heard, scores[: stock.method.scores_wanted(clips)], 1, 5)
        vote, _ = self.ballot.record(trial, clips, answer, self.dealer.tally.progress(listener), datetime.now(UTC))
        self.store(vote)
        self.dealer.deal(listener)
        return vote

    def sit(self, listener):
        votes = []
        while self.dealer.deal(listener)[0] == "trial":
            votes.append(self.vote(listener))
        return votes

    def skip(self, listener, plays=0):
        trial = self.dealer.deal(listener)[1][0]
        return self.store(self.ballot.skip(trial, self.dealer.stock.items[trial.clip_key], plays, datetime.now(UTC)))
