"""Whole simulated votes, with typed answers, for trying the report."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from random import Random

import numpy as np

from evaluation.listening.progress import Progress
from evaluation.listening.records import Vote
from evaluation.listening.tokens import Trial
from evaluation.listening.voting import Answer, Ballot
from evaluation.simulation.panel import Panel, Scenario, deal
from evaluation.study.model import Clip, Study

_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)  # plainly not when anyone listened, and the same in every run
_SHARED = 0.7  # of the answers err at the clip's own weak syllables; the others are one listener's slips
_FIRST_SYLLABLE, _SYLLABLES, _PER_INITIAL = ord("가"), 11172, 588


def simulated_votes(study: Study, scenario: Scenario, listeners: int) -> list[Vote]:
    seed, rng = scenario.seed, Random(scenario.seed)
    trials = Panel(deal(scenario, listeners, rng), scenario.truths).answer(np.random.default_rng(seed))
    ballot = Ballot(study, study.settings.sitting)
    standings: defaultdict[int, Progress] = defaultdict(Progress)
    votes = []
    for number, (listener, index, score, errors) in enumerate(
        trials[["listener", "clip", "score", "errors"]].to_numpy(int).tolist()
    ):
        clip = scenario.clips[index]
        if errors:
            heard = _misheard(clip, ballot.scorer.spoken(clip.text), errors, rng)
        else:
            heard = rng.choice([clip.text, ballot.scorer.spoken(clip.text), *clip.variants])
        scores = (score,) * max(len(study.settings.scales), 1)
        answer = Answer(heard, scores, plays=1, seconds=clip.seconds + rng.uniform(5, 20))
        trial = Trial(f"simulated-{seed}-{number}", f"simulated-{seed}-L{listener + 1}", b"", "")
        vote, _ = ballot.vote(trial, clip, answer, standings[listener], _EPOCH + timedelta(seconds=20 * number))
        standings[listener].add_vote(vote)
        votes.append(vote.model_copy(update={"simulated": True}))
    return votes


def _misheard(clip: Clip, spoken: str, errors: int, rng: Random) -> str:
    """The spoken text with the first consonant of some syllables changed."""
    if rng.random() < _SHARED:
        rng = Random(f"{clip.system}/{clip.sentence}")
    letters = list(spoken)
    places = [place for place, letter in enumerate(letters) if letter.isalnum()]
    rng.shuffle(places)
    for place in places[:errors]:
        shift = rng.choice((-2, -1, 1, 2)) * _PER_INITIAL
        letters[place] = chr(_FIRST_SYLLABLE + (ord(letters[place]) - _FIRST_SYLLABLE + shift) % _SYLLABLES)
    return "".join(letters)
