"""How well the names that matter in a sentence, such as drugs, come through."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import cache, lru_cache, partial
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kolisten.evaluation.files.memory import release_memory
from kolisten.evaluation.scoring.entities import EntityCounts, EntityScorer
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, scorer_for
from kolisten.evaluation.scoring.marks import Entity
from kolisten.evaluation.stats.columns import Codes, is_filled
from kolisten.evaluation.stats.distinct import distinct_rows, distinct_values, expanded
from kolisten.evaluation.stats.estimates import Figures
from kolisten.evaluation.stats.groups import Groups
from kolisten.evaluation.stats.intervals import LISTENERS_AND_SENTENCES, Shares
from kolisten.evaluation.stats.standard_errors import Layout, cluster_codes

MOST_MISSED = 30
TALLIED = [field.name for field in fields(EntityCounts)]
_KEPT_TALLIES = 2**13  # for a process that analyses again after each new vote
_counts_of = attrgetter(*TALLIED)
_VOTE = ["listener", "system", "sentence"]
_ANSWER = ["reference", "heard", "entities", "variants", "readings", "language"]
_ENTITIES = _ANSWER.index("entities")


class _Counted(NamedTuple):
    """One label's `EntityCounts`."""

    label: str
    errors: int
    length: int
    found: int
    missed: int
    invented: int


_Answer = tuple[Any, ...]  # the cells of `_ANSWER`
_Tallies = list[_Counted]


def entity_accuracy(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Accuracy and entity CER by `systems` and by their `labels`, and the entities `missed` most, if not withheld."""
    marked = rows["scored"].notna().to_numpy() & is_filled(rows["entities"])
    systems, clusters = Groups.of(rows, "system").take(marked), cluster_codes(rows, LISTENERS_AND_SENTENCES)
    codes, answers = distinct_rows(rows, _ANSWER, marked)
    tallier = _Tallier(dict.fromkeys(entity for answer in answers for entity in answer[_ENTITIES]))
    tallies = tallier.of_each(answers)
    votes, counts = _of_votes(codes, tallies)
    by_system = Figures(counts, Layout(systems.take(votes), [way[marked][votes] for way in clusters]))
    by_both = Layout(by_system.groups.split(Groups.of(counts, "label")), by_system.layout.clusters)
    shown = ~rows["withheld"].to_numpy()[marked]
    return {
        "systems": accuracy(by_system)[by_system.groups.count() > 0],
        "labels": accuracy(Figures(counts, by_both)),
        "missed": _most_missed(tallier, answers, tallies, systems.take(shown), codes[shown]),
    }


def accuracy(counts: Figures) -> pd.DataFrame:
    """From rows of `TALLIED` counts."""
    found, groups = counts.column("found"), counts.groups
    mentions = found + counts.column("missed")
    return counts.frame(
        {
            "mentions": groups.total(mentions).astype(int),
            "invented": groups.total(counts.column("invented")).astype(int),
            "accuracy": counts.figure(Shares.of(counts.layout, np.where(mentions > 0, found, np.nan), mentions)),
            "cer": counts.rate(("errors", "length"), mentions > 0),
        }
    )


def marked_in(rows: pd.DataFrame) -> list[Entity]:
    return list(dict.fromkeys(entity for entities in distinct_values(rows["entities"])[1] for entity in entities))


def tally_entities(rows: pd.DataFrame, vocabulary: Sequence[Entity]) -> pd.DataFrame:
    """The `TALLIED` counts of each vote and `label`. A vote whose `entities` are None is searched for all of them."""
    codes, answers = distinct_rows(rows, _ANSWER)
    votes, counts = _of_votes(codes, _Tallier(vocabulary).of_each(answers))
    return rows[_VOTE].take(votes).assign(**{str(name): column.array for name, column in counts.items()})


class _Tallier:
    def __init__(self, vocabulary: Iterable[Entity]) -> None:
        self._scorer = cache(partial(_entity_scorer, tuple(vocabulary)))

    def of_each(self, answers: Sequence[_Answer]) -> list[_Tallies]:
        release_memory()
        tallies: list[_Tallies] = [[]] * len(answers)
        # Answers to one sentence are tallied together, because a scorer keeps only so many prepared sentences.
        for code in sorted(range(len(answers)), key=lambda code: answers[code][0]):
            *answer, readings, language = answers[code]
            tallies[code] = _tally(self._scorer(readings, language), *answer)
        return tallies


def _of_votes(codes: Codes, tallies: Sequence[_Tallies]) -> tuple[Codes, pd.DataFrame]:
    """A row of `label` and counts for each vote and label, and the place of its vote."""
    votes, own = expanded(codes, list(map(len, tallies)))
    counts = pd.DataFrame(list(chain.from_iterable(tallies)), columns=["label", *TALLIED])
    return votes, counts.astype(dict.fromkeys(TALLIED, int)).take(own)


@lru_cache(maxsize=_KEPT_TALLIES)
def _tally(scorer: EntityScorer, *answer: Any) -> _Tallies:
    return [_counted(label, *_counts_of(tally)) for label, tally in scorer.tally(*answer).items()]


_counted = lru_cache(maxsize=2**12)(_Counted)  # a large study has many tallies, and few different ones


@lru_cache(maxsize=4)
def _entity_scorer(vocabulary: tuple[Entity, ...], readings: str, language: str) -> EntityScorer:
    return EntityScorer(vocabulary, scorer_for(readings, language or DEFAULT_LANGUAGE))


def _most_missed(
    tallier: _Tallier, answers: Sequence[_Answer], tallies: Sequence[_Tallies], systems: Groups, codes: Codes
) -> pd.DataFrame:
    """A sentence can hold several entities with one label, so each of several is tallied again alone."""
    alone = {
        (code, entity): (*answer[:_ENTITIES], (entity,), *answer[_ENTITIES + 1 :])
        for code, answer in enumerate(answers)
        if len(answer[_ENTITIES]) > 1
        for entity in answer[_ENTITIES]
    }
    again = dict(zip(alone, tallier.of_each(list(alone.values())), strict=True))
    missed, mentions = Counter[tuple[str, str, str]](), Counter[tuple[str, str, str]]()
    for (system, code), votes in Counter(zip(systems.of_row.tolist(), codes.tolist(), strict=True)).items():
        for entity in answers[code][_ENTITIES]:
            for counted in again.get((code, entity), tallies[code]):
                if counted.label == entity.label:
                    named = systems.keys[system][0], entity.text, entity.label
                    missed[named] += votes * counted.missed
                    mentions[named] += votes * (counted.found + counted.missed)
    worst = sorted(+missed, key=lambda named: (-missed[named], named))[:MOST_MISSED]
    found = [(*named, missed[named], mentions[named]) for named in worst]
    return pd.DataFrame(found, columns=["system", "entity", "label", "missed", "mentions"])
