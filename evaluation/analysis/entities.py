"""How well the names that matter in a sentence, such as drugs, come through."""

from collections import Counter
from functools import cache

import pandas as pd

from evaluation.analysis.intervals import Rates, Shares, named
from evaluation.scoring.entities import EntityScorer, Tally
from evaluation.scoring.languages import scorer_for
from evaluation.scoring.marks import Entity

MOST_MISSED = 30
_COUNTS = ("errors", "length", "found", "missed", "invented")


def entity_accuracy(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Accuracy and entity CER by `systems` and by their `labels`, and the entities `missed` most, if not withheld."""
    rows = rows[rows["scored"].notna() & rows["entities"].astype(bool)]
    vocabulary = list(dict.fromkeys(entity for entities in set(rows["entities"]) for entity in entities))
    scorer = cache(lambda readings: EntityScorer(vocabulary, scorer_for(readings)))

    @cache
    def tally(
        reference: str, heard: str, entities: tuple[Entity, ...], variants: tuple[str, ...], readings: str
    ) -> dict[str, Tally]:
        return scorer(readings).tally(reference, heard, entities, variants)

    counts = []
    mentions: Counter[tuple[str, str, str]] = Counter()
    missed: Counter[tuple[str, str, str]] = Counter()
    columns = ["listener", "system", "sentence", "withheld", "reference", "heard", "entities", "variants", "readings"]
    for listener, system, sentence, withheld, reference, heard, entities, *rest in rows[columns].to_numpy().tolist():
        for label, found in tally(reference, heard, entities, *rest).items():
            counts.append((listener, system, sentence, label, *(getattr(found, name) for name in _COUNTS)))
        for entity in () if withheld else entities:
            if alone := tally(reference, heard, (entity,), *rest).get(entity.label):
                mentions[system, entity.text, entity.label] += alone.found + alone.missed
                missed[system, entity.text, entity.label] += alone.missed

    worst = sorted((key for key in missed if missed[key]), key=lambda key: (-missed[key], key))[:MOST_MISSED]
    tallies = pd.DataFrame(counts, columns=["listener", "system", "sentence", "label", *_COUNTS])
    return {
        "systems": by_label(tallies.assign(label="")).droplevel("label"),
        "labels": by_label(tallies),
        "missed": pd.DataFrame(
            [(*key, missed[key], mentions[key]) for key in worst],
            columns=["system", "entity", "label", "missed", "mentions"],
        ),
    }


def by_label(counts: pd.DataFrame) -> pd.DataFrame:
    by = ["system", "label"]
    counts = counts.assign(mentions=counts["found"] + counts["missed"])
    table = counts.groupby(by)[["mentions", "invented"]].sum()
    mentioned = counts[counts["mentions"] > 0]
    accuracy, cer = Shares(mentioned, "found", "mentions", by).table, Rates(mentioned, "errors", "length", by).table
    return table.join(named(accuracy, "accuracy")).join(named(cer, "cer"))
