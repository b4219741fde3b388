"""How well the names that matter in a sentence, such as drugs, come through."""

from collections.abc import Sequence
from dataclasses import fields
from functools import cache, lru_cache, partial
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from evaluation.analysis.distinct import distinct_rows, distinct_values
from evaluation.analysis.intervals import LISTENERS_AND_SENTENCES, Rates, Shares, named
from evaluation.files.regular_csv import release_memory
from evaluation.scoring.entities import EntityScorer, Tally
from evaluation.scoring.languages import DEFAULT_LANGUAGE, scorer_for
from evaluation.scoring.marks import Entity

MOST_MISSED = 30
TALLIED = [field.name for field in fields(Tally)]
_KEPT_TALLIES = 2**13  # for a process that analyses again after each new vote
_counts_of = attrgetter(*TALLIED)
_VOTE = ["listener", "system", "sentence"]
_ANSWER = ["reference", "heard", "entities", "variants", "readings", "language"]


def entity_accuracy(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Accuracy and entity CER by `systems` and by their `labels`, and the entities `missed` most, if not withheld."""
    rows = rows.loc[rows["scored"].notna() & rows["entities"].astype(bool), [*_VOTE, *_ANSWER, "withheld"]]
    # Clusters are only told apart, which takes less time and memory with numbers than with names.
    rows = rows.assign(**{name: pd.factorize(rows[name])[0] for name in LISTENERS_AND_SENTENCES})
    vocabulary = marked_in(rows)
    counts = tally_entities(rows, vocabulary)
    return {
        "systems": by_label(counts.assign(label="")).droplevel("label"),
        "labels": by_label(counts),
        "missed": _most_missed(rows, counts, vocabulary),
    }


def marked_in(rows: pd.DataFrame) -> list[Entity]:
    return list(dict.fromkeys(entity for entities in distinct_values(rows["entities"])[1] for entity in entities))


def tally_entities(rows: pd.DataFrame, vocabulary: Sequence[Entity]) -> pd.DataFrame:
    """The `TALLIED` counts of each vote and `label`. A vote whose `entities` are None is searched for all of them."""
    codes, answers = distinct_rows(rows[_ANSWER])
    scorer = cache(partial(_entity_scorer, tuple(vocabulary)))
    found = []
    release_memory()
    # Answers to one sentence are tallied together, because a scorer keeps only so many prepared sentences.
    for code in sorted(range(len(answers)), key=lambda code: answers[code][0]):
        *answer, readings, language = answers[code]
        found += [(code, *counts) for counts in _tally(scorer(readings, language), *answer)]
    counts = pd.DataFrame(found, columns=["code", "label", *TALLIED]).astype(dict.fromkeys(["code", *TALLIED], int))
    return rows[_VOTE].assign(code=codes).join(counts.set_index("code"), on="code", how="inner").drop(columns="code")


@lru_cache(maxsize=_KEPT_TALLIES)
def _tally(scorer: EntityScorer, *answer: Any) -> list[tuple[str | int, ...]]:
    return [(label, *_counts_of(tally)) for label, tally in scorer.tally(*answer).items()]


@lru_cache(maxsize=4)
def _entity_scorer(vocabulary: tuple[Entity, ...], readings: str, language: str) -> EntityScorer:
    return EntityScorer(vocabulary, scorer_for(readings, language or DEFAULT_LANGUAGE))


def _most_missed(rows: pd.DataFrame, counts: pd.DataFrame, vocabulary: Sequence[Entity]) -> pd.DataFrame:
    """A sentence can hold several entities with one label, so each of several is tallied again alone."""
    rows = rows.loc[~rows["withheld"]]
    several = np.fromiter(map(len, rows["entities"].to_numpy()), int, len(rows)) > 1
    each = rows[several].explode("entities", ignore_index=True)
    codes, entities = distinct_values(each["entities"])
    each["entities"] = pd.Series([(entity,) for entity in entities], dtype=object).take(codes).to_numpy()
    parts = (
        _own_label(counts, rows["entities"][~several]),
        _own_label(tally_entities(each, vocabulary), each["entities"]),
    )
    missed = pd.concat(parts).groupby(["system", "entity", "label"], as_index=False)[["missed", "mentions"]].sum()
    return missed[missed["missed"] > 0].sort_values("missed", ascending=False, kind="stable").head(MOST_MISSED)


def _own_label(counts: pd.DataFrame, marked: "pd.Series[Any]") -> pd.DataFrame:
    """Of the votes that each mark one entity: its text, and the counts of its label."""
    codes, entities = distinct_values(marked)
    names = pd.DataFrame(
        [(entity.text, entity.label) for (entity,) in entities], columns=["entity", "own"], dtype="str"
    )
    counts = counts[["system", "label", "found", "missed"]].join(names.take(codes).set_axis(marked.index), how="inner")
    return counts.assign(mentions=counts["found"] + counts["missed"])[counts["label"] == counts["own"]]


def by_label(counts: pd.DataFrame) -> pd.DataFrame:
    by = ["system", "label"]
    counts = counts.assign(mentions=counts["found"] + counts["missed"])
    table = counts.groupby(by)[["mentions", "invented"]].sum()
    mentioned = counts[counts["mentions"] > 0]
    accuracy, cer = Shares(mentioned, "found", "mentions", by).table, Rates(mentioned, "errors", "length", by).table
    return table.join(named(accuracy, "accuracy")).join(named(cer, "cer"))
