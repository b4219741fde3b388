"""A study without audio, and a dealer whose clock the test holds."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from kolisten.evaluation.listening.dealer import Surroundings
from kolisten.evaluation.listening.programme import Programme
from kolisten.evaluation.listening.sittings import Sittings
from kolisten.evaluation.listening.voting import Ballot
from kolisten.evaluation.study.listening_tests import LOW_ANCHOR, REFERENCE
from kolisten.evaluation.study.model import Clip, Study, System
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.trials.response import Answer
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
        if settings.get("test") in ("smos", "mushra")
    }
    return Study("room", "", tuple(clips), systems, Path(), Settings(**settings), companions=companions)


class Room:
    def __init__(self, clips, seed=0, cers=None, **settings):
        self.study, self.cers = make_study(clips, **settings), cers
        self.now, self.seed, self.records = 1.8e9, seed, []
        self.around = Surroundings(rng=Random(seed), clock=lambda: self.now, now=self.time)
        self.restart()

    def time(self):
        return datetime.fromtimestamp(self.now, UTC)

    def restart(self, study=None):
        self.study = study or self.study
        self.sittings = Sittings(Programme([self.study]), self.around, {"room": self.cers})
        [self.dealer] = self.sittings.dealers
        self.ballot = Ballot(self.dealer.kind)
        for record in self.records:
            self.sittings.apply(record)

    def store(self, record):
        self.records.append(record)
        self.sittings.apply(record)
        return record

    def retire(self, system):
        fields = {"action": "retire", "system": system, "reason": "worse", "edition": self.dealer.kind.edition}
        self.store(Decision(study="room", time=self.time(), **fields))

    def stage(self, listener, **options):
        return self.sittings.deal(listener, **options).stage

    def dealt(self, listener, **options):
        return [self.dealer.pool.clips_of(trial)[0] for trial in self.sittings.deal(listener, **options).trials]

    def right_answer(self, clips):
        settings, kind = self.study.settings, self.dealer.kind
        scores = (7, 3)[: len(settings.scales_asked)] if settings.dictates else (1,)
        if kind.slides:
            scores = tuple(100 if clip.system == REFERENCE else 50 for clip in clips)
        return Answer(clips[0].text if settings.dictates else None, scores, (1,) * len(clips), 5)

    def vote(self, listener, more=False, script=None, **changes):
        """`script` gives the answer's fields for a trial's clips."""
        trial = self.sittings.deal(listener, more=more).trials[0]
        clips, tally = self.dealer.pool.clips_of(trial), self.dealer.tally
        answer = replace(self.right_answer(clips), **changes, **(script(clips) if script else {}))
        self.now += 5
        unblinded = tally.is_unblinded(listener)
        vote, _ = self.ballot.record(trial, clips, answer, tally.progress(listener), self.time(), unblinded=unblinded)
        self.store(vote)
        self.sittings.deal(listener)
        return vote

    def sit(self, listener, **options):
        votes = []
        while self.stage(listener) == "trial":
            votes.append(self.vote(listener, **options))
        return votes

    def skip(self, listener, plays=0):
        trial = self.sittings.deal(listener).trials[0]
        return self.store(self.ballot.skip(trial, self.dealer.pool.items[trial.item_key], plays, self.time()))
