"""How well the names that matter in a sentence, such as drugs, come through."""

from collections.abc import Sequence
from dataclasses import fields
from functools import cache
from operator import attrgetter

import pandas as pd

from evaluation.analysis.intervals import Rates, Shares, named
from evaluation.scoring.entities import EntityScorer, Tally
from evaluation.scoring.languages import DEFAULT_LANGUAGE, scorer_for
from evaluation.scoring.marks import Entity

MOST_MISSED = 30
TALLIED = [field.name for field in fields(Tally)]
_VOTE = ["listener", "system", "sentence"]
_ANSWER = ["reference", "heard", "entities", "variants", "readings", "language"]


def entity_accuracy(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Accuracy and entity CER by `systems` and by their `labels`, and the entities `missed` most, if not withheld."""
    rows = rows.loc[rows["scored"].notna() & rows["entities"].astype(bool), [*_VOTE, *_ANSWER, "withheld"]]
    # Each entity is tallied alone too, since a sentence can hold several with one label.
    each = rows[~rows["withheld"]].explode("entities")
    each["entities"] = pd.Series([(entity,) for entity in each["entities"]], each.index, dtype=object)
    both = pd.concat([rows, each], ignore_index=True)
    tallies = tally_entities(both, marked_in(rows))
    counts, alone = tallies[tallies.index < len(rows)], tallies[tallies.index >= len(rows)]
    entities = [entity for (entity,) in both["entities"][alone.index]]
    alone = alone.assign(entity=[entity.text for entity in entities], mentions=alone["found"] + alone["missed"])
    alone = alone[alone["label"] == [entity.label for entity in entities]]
    missed = alone.groupby(["system", "entity", "label"], as_index=False)[["missed", "mentions"]].sum()
    return {
        "systems": by_label(counts.assign(label="")).droplevel("label"),
        "labels": by_label(counts),
        "missed": missed[missed["missed"] > 0].sort_values("missed", ascending=False, kind="stable").head(MOST_MISSED),
    }


def marked_in(rows: pd.DataFrame) -> list[Entity]:
    return list(dict.fromkeys(entity for entities in dict.fromkeys(rows["entities"]) for entity in entities))


def tally_entities(rows: pd.DataFrame, vocabulary: Sequence[Entity]) -> pd.DataFrame:
    """The `TALLIED` counts of each vote and `label`. A vote whose `entities` are None is searched for all of them."""
    scorer = cache(
        lambda readings, language: EntityScorer(vocabulary, scorer_for(readings, language or DEFAULT_LANGUAGE))
    )

    @cache
    def tally(
        reference: str, heard: str, entities: tuple[Entity, ...] | None, variants: tuple[str, ...], *scoring: str
    ) -> list[tuple[object, ...]]:
        tallies = scorer(*scoring).tally(reference, heard, entities, variants)
        return [(label, *attrgetter(*TALLIED)(counts)) for label, counts in tallies.items()]

    found = pd.Series([tally(*answer) for answer in rows[_ANSWER].to_numpy().tolist()], rows.index, object)
    found = found.explode().dropna()
    counts = pd.DataFrame(found.tolist(), found.index, ["label", *TALLIED]).astype(dict.fromkeys(TALLIED, int))
    return rows.loc[found.index, _VOTE].assign(**counts)


def by_label(counts: pd.DataFrame) -> pd.DataFrame:
    by = ["system", "label"]
    counts = counts.assign(mentions=counts["found"] + counts["missed"])
    table = counts.groupby(by)[["mentions", "invented"]].sum()
    mentioned = counts[counts["mentions"] > 0]
    accuracy, cer = Shares(mentioned, "found", "mentions", by).table, Rates(mentioned, "errors", "length", by).table
    return table.join(named(accuracy, "accuracy")).join(named(cer, "cer"))
