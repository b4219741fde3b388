"""Simulated listeners, who are dealt their trials by the real sampler."""

from collections.abc import Iterable, Iterator, Set
from random import Random
from typing import NamedTuple

import numpy as np
import pandas as pd

from kolisten.evaluation.listening.sampler import History, Sampler
from kolisten.evaluation.scoring.leaderboard import normalise
from kolisten.evaluation.simulation.opinions import EFFECTS, NOISE, NOTICED, ORDER_EFFECT, SLIPS, Opinions, centre_for
from kolisten.evaluation.simulation.scenario import Scenario, Truth
from kolisten.evaluation.stats.columns import Codes, Floats
from kolisten.evaluation.study.listening_tests import LOW_ANCHOR, MID_ANCHOR, REFERENCE
from kolisten.evaluation.study.model import Clip
from kolisten.evaluation.trials import trial_kind_for, trial_kind_of
from kolisten.evaluation.trials.items import Item

# Shapes of the gamma factors, of mean 1, on the chance of an error. A small shape puts most errors in a few places.
ERROR_EFFECTS = {("listener",): 6, ("listener", "system"): 20, ("sentence",): 3, ("sentence", "system"): 0.5}
# MUSHRA's hidden clips. A listener who tries can nearly always tell the reference, so it is not rated like the others.
_ANCHOR_TRUTHS = {LOW_ANCHOR: Truth(20), MID_ANCHOR: Truth(45), REFERENCE: Truth(99)}
_REFERENCE_DOUBT = 2  # the mean of the points that a listener takes off it


class Dealt(NamedTuple):
    listener: int
    item: Item
    clips: tuple[Clip, ...]  # in the page's order
    first_hearing: bool


class Dealing:
    """Who hears what, when listeners come one after another."""

    def __init__(self, scenario: Scenario, rng: Random) -> None:
        self._scenario, self._rng, self._kind = scenario, rng, trial_kind_for(scenario.study)
        items = self._kind.items("test")
        self._sampler, self._examples = Sampler(items, rng), {item.system: item for item in items}

    def sittings(self, listeners: Iterable[int], retired: Set[str] = frozenset()) -> Iterator[Dealt]:
        kind, sampler, scenario = self._kind, self._sampler, self._scenario
        barred = {name for name, item in self._examples.items() if kind.is_retired(item, retired)}
        for listener in listeners:
            history = History()
            while len(history.items) < scenario.clips_each and (item := sampler.choose(history, barred=barred)):
                clips, first = kind.arrange(item, self._rng, retired), item.text not in history.texts
                history.add(item)
                sampler.add_load(item.key, first=first or not scenario.settings.dictates)
                kind.note_order(item, clips[0].system, 1)
                yield Dealt(listener, item, clips, first)


def deal(scenario: Scenario, listeners: int, rng: Random) -> pd.DataFrame:
    return clips_heard(Dealing(scenario, rng).sittings(range(listeners)))


def clips_heard(trials: Iterable[Dealt]) -> pd.DataFrame:
    """A row for each clip of each trial."""
    rows = [
        (listener, clip.system, clip.sentence, len(normalise(clip.text)), first_hearing)
        for listener, _, clips, first_hearing in trials
        for clip in clips
    ]
    return pd.DataFrame(rows, columns=["listener", "system", "sentence", "length", "first_hearing"])


class Panel:
    """Answers the rows of `clips_heard`, each time as new listeners would."""

    def __init__(self, heard: pd.DataFrame, scenario: Scenario) -> None:
        self._heard, self._settings, self._opinions = heard, scenario.settings, Opinions.of(scenario.settings)
        kind = trial_kind_of(scenario.settings.test)
        truths = {name: _ANCHOR_TRUTHS[name] for name in kind.hidden} | scenario.truths
        self._seeks_faults = kind.seeks_faults
        sentences = pd.Index(list(dict.fromkeys(clip.sentence for clip in scenario.clips)))
        listener, listeners = pd.factorize(heard["listener"])
        system = pd.Index(list(truths)).get_indexer(pd.Index(heard["system"]))
        self._codes: dict[str, Codes] = {
            "listener": listener,
            "system": system,
            "sentence": sentences.get_indexer(pd.Index(heard["sentence"])),
        }
        self._sizes = {"listener": len(listeners), "system": len(truths), "sentence": len(sentences)}
        self._scores = [truth.score for truth in truths.values()]
        self._errors = np.array([truth.cer for truth in truths.values()])[system] * heard["length"].to_numpy()
        self._is_reference = (heard["system"] == REFERENCE).to_numpy() & (REFERENCE in kind.hidden)

    def answer(self, rng: np.random.Generator, sentence_seed: int | None = None) -> pd.DataFrame:
        """Votes with a `score`, and with dictation a count of `errors`. A comparison's two rows become one.

        The sentences are new each time too, unless the same `sentence_seed` is given.
        """
        by_sentence = rng if sentence_seed is None else np.random.default_rng(sentence_seed)
        if self._seeks_faults:
            return self._proofread(rng, by_sentence)
        heard, opinions = self._heard, self._opinions
        effects: Floats = rng.normal(0, NOISE, len(heard))
        expected_errors = self._errors
        for columns, deviation in EFFECTS.items():
            source = by_sentence if "sentence" in columns else rng
            size, places = [self._sizes[name] for name in columns], tuple(self._codes[name] for name in columns)
            effects = effects + source.normal(0, deviation, size)[places]
            shape = ERROR_EFFECTS[columns]
            expected_errors = expected_errors * source.gamma(shape, 1 / shape, size)[places]
        centres = np.array([centre_for(opinions, score) for score in self._scores])
        opinion = centres[self._codes["system"]] + opinions.unit * effects

        if opinions.compares:
            first, second = (heard["system"].array[side::2] for side in (0, 1))
            score = opinions.scores(opinion[1::2] - opinion[::2] + ORDER_EFFECT)
            return heard.iloc[::2].assign(system="", system_a=first, system_b=second, score=score)
        opinion[self._is_reference] = opinions.scale.high - rng.exponential(_REFERENCE_DOUBT, self._is_reference.sum())
        errors = rng.poisson(expected_errors) if self._settings.dictates else np.nan
        return heard.assign(score=opinions.scores(opinion), errors=errors)

    def _proofread(self, rng: np.random.Generator, by_sentence: np.random.Generator) -> pd.DataFrame:
        """`faulty` says whether the clip has a fault, and `fault` whether this listener marks something."""
        chances = (np.array(self._scores) - SLIPS) / (NOTICED - SLIPS)
        clips = by_sentence.random((self._sizes["system"], self._sizes["sentence"])) < chances[:, None]
        faulty = clips[self._codes["system"], self._codes["sentence"]]
        fault = rng.random(len(faulty)) < np.where(faulty, NOTICED, SLIPS)
        return self._heard.assign(faulty=faulty, fault=fault.astype(float))
