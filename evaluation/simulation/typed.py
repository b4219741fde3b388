"""Whole simulated records, with typed answers, for trying the report."""

from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from random import Random

import numpy as np

from kolisten.evaluation.listening.progress import ListenerProgress
from kolisten.evaluation.listening.tokens import Trial
from kolisten.evaluation.listening.voting import Ballot
from kolisten.evaluation.simulation.panel import Dealing, Panel, clips_heard
from kolisten.evaluation.simulation.scenario import Scenario
from kolisten.evaluation.study.model import Clip, Study
from kolisten.evaluation.trials import trial_kind_for
from kolisten.evaluation.trials.response import Answer, Response

_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)  # plainly not when anyone listened, and the same in every run
_SHARED = 0.7  # of the answers err at the clip's own weak letters; the others are one listener's slips
_FIRST_SYLLABLE, _SYLLABLES, _PER_INITIAL = ord("가"), 11172, 588


def simulated_votes(study: Study, scenario: Scenario, listeners: int) -> list[Response]:
    seed, rng, settings = scenario.seed, Random(scenario.seed), study.settings
    trials = list(Dealing(scenario, rng).sittings(range(listeners)))
    answered = Panel(clips_heard(trials), scenario).answer(np.random.default_rng(seed))
    rows = iter(answered.reindex(columns=["score", "errors", "fault", "faulty"]).fillna(0).to_numpy(int).tolist())
    kind, now = (
        trial_kind_for(replace(study, clips=tuple(scenario.clips), companions=scenario.study.companions)),
        _EPOCH,
    )
    ballot, progresses, votes = Ballot(kind), defaultdict[int, ListenerProgress](ListenerProgress), []
    for number, (listener, item, clips, _) in enumerate(trials):
        scores, (errors, *_), (fault, *_), (faulty, *_) = zip(*islice(rows, len(kind.rated(clips))), strict=True)
        seconds = sum(clip.seconds for clip in clips) + rng.uniform(5, 20)
        answer = Answer(plays=(1,) * len(clips), seconds=seconds)
        if words := kind.text_of(clips).words:
            # A fault is in the sentence's longest word, and a slip in any.
            place = words.index(max(words, key=len)) if faulty else rng.randrange(len(words))
            answer = replace(answer, marks=(place,) * fault)
        else:
            heard = _typed(clips[0], ballot.scorer.spoken(clips[0].text), errors, rng) if settings.dictates else None
            answer = replace(answer, heard=heard, scores=scores * len(settings.scales_asked))
        trial = Trial(f"simulated-{seed}-{number}", f"simulated-{seed}-L{listener + 1}", item.key)
        now += timedelta(seconds=round(seconds))
        vote, _ = ballot.record(trial, clips, answer, progresses[listener], now)
        progresses[listener].add(vote)
        votes.append(vote.model_copy(update={"simulated": True}))
    return votes


def _typed(clip: Clip, spoken: str, errors: int, rng: Random) -> str:
    """One of the right spellings or, with errors, the spoken text with so many letters changed."""
    if not errors:
        return rng.choice([clip.text, spoken, *clip.variants])
    if rng.random() < _SHARED:
        rng = Random(f"{clip.system}/{clip.sentence}")
    letters = list(spoken)
    places = [place for place, letter in enumerate(letters) if letter.isalnum()]
    rng.shuffle(places)
    for place in places[:errors]:
        letters[place] = _mistaken(letters[place], spoken, rng)
    return "".join(letters)


def _mistaken(letter: str, sentence: str, rng: Random) -> str:
    """A Hangul syllable gets another first consonant. Any other letter becomes another of its sentence."""
    if (syllable := ord(letter) - _FIRST_SYLLABLE) in range(_SYLLABLES):
        return chr(_FIRST_SYLLABLE + (syllable + rng.choice((-2, -1, 1, 2)) * _PER_INITIAL) % _SYLLABLES)
    return rng.choice([other for other in sentence.lower() if other.isalpha() and other != letter.lower()] or [""])
