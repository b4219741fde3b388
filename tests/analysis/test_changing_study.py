"""A study is changed at random between its panels, and the gate is run after each."""

from random import Random
from statistics import fmean

import pytest

from kolisten.evaluation.building.loading import load_study
from tests.helpers import write_study
from tests.listening.simulated import Room, make_clips
from tests.report.studies import store
from tests.trials.answers import served
from tests.votes import changes

MARGIN, LISTENERS = 0.5, 12
SENTENCES = [f"문장 {'가' * length}" for length in range(1, 13)]


class Team:
    """Knows how good each recording truly is on each question. A new voice is either better or worse by two margins."""

    def __init__(self, folder, rng):
        self.folder, self.rng, self.room = folder, rng, Room(make_clips(1))
        self.panels, self.lenience, self.truth, self.ruined = 0, 0, {"old": 5, "new": 6}, set()
        self.study = load_study(write_study(folder, SENTENCES, ("new", "old"), test="mos", scale=(0, 10)))

    def score_of(self, clip):
        return 1 if clip.sha256 in self.ruined else self.truth[clip.system]

    def own_clips(self):
        return [clip for clip in self.study.clips if clip.system == "new"]

    def loss(self):
        return self.truth["old"] - fmean(map(self.score_of, self.own_clips()))

    def flip(self):
        self.truth["new"], self.ruined = 5 - 2 * MARGIN if self.loss() < 0 else 6, set()

    def add(self):
        self.truth[name := f"other{self.panels}"] = self.rng.choice([2, 8])
        self.study = changes.recorded(self.folder, name)

    def remove(self):
        for name in [name for name in self.study.systems if name.startswith("other")][:1]:
            self.study = changes.removed(self.folder, name)

    def replace(self):
        self.flip()
        self.study = changes.recorded(self.folder, "new")

    def replace_some(self):
        sentences = [clip.sentence for clip in self.rng.sample(self.own_clips(), len(self.own_clips()) // 2)]
        self.study = changes.recorded(self.folder, "new", sentences)
        self.ruined |= {clip.sha256 for clip in self.own_clips() if clip.sentence in sentences}

    def add_sentences(self):
        before = {clip.sha256 for clip in self.own_clips()}
        self.study = changes.with_more_sentences(self.folder, len(before))
        self.ruined |= {clip.sha256 for clip in self.own_clips()} - before

    def replace_old(self):
        self.study = changes.recorded(self.folder, "old")

    def reword(self):
        self.flip()
        self.study = changes.configured(self.folder, ask=f"{self.panels}번째 뜻으로 얼마나 좋은가요?")

    def second_study(self):
        self.flip()
        self.study = changes.edited(self.folder, lambda manifest: manifest.update(id=f"study-{self.panels}"))

    def collect(self, listeners):
        def score(clips):
            return {"scores": (min(10, max(0, round(self.rng.gauss(self.score_of(clips[0]) + self.lenience, 0.7)))),)}

        self.room.records.append(served(self.study).model_copy(update={"time": self.room.time()}))
        self.room.restart(self.study)
        self.panels += 1
        for listener in range(listeners):
            self.room.sit(f"L-{self.panels}-{listener}", script=score)


@pytest.mark.parametrize("seed", range(4))
def test_the_gate_never_passes_a_voice_that_is_worse_by_twice_the_margin(kolisten, tmp_path, seed):
    rng = Random(seed)
    team = Team(tmp_path / "study", rng)

    def gate():
        store(team.room.records, tmp_path / "data")
        return kolisten("gate", "--study", team.folder, "--new", "new", "--old", "old", "--margin", f"score={MARGIN}")

    team.collect(2 * LISTENERS)
    assert gate().code == 0
    steps = [team.add, team.remove, team.replace, team.replace_old, team.reword, team.second_study]
    steps += [team.replace_some, team.add_sentences]
    for change in rng.sample(steps, len(steps)):
        change()
        team.lenience = rng.uniform(-2, 3)
        team.collect(rng.choice([0, 1, 4, LISTENERS]))
        done = gate()
        assert done.code in ((1, 3) if team.loss() >= 2 * MARGIN else (0, 3)), (change.__name__, done)
        assert team.study.id in done.out
