"""How well the names that matter in a sentence, such as drugs, come through."""

from collections.abc import Sequence
from dataclasses import fields
from operator import attrgetter

import numpy as np
import pandas as pd

from kolisten.evaluation.scoring.entities import EntityCounts, EntityScorer
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, scorer_for
from kolisten.evaluation.scoring.marks import Entity
from kolisten.evaluation.stats.columns import is_filled
from kolisten.evaluation.stats.intervals import By, named, rate, share

MOST_MISSED = 30
TALLIED = [field.name for field in fields(EntityCounts)]
_VOTE = ["listener", "system", "sentence"]
_ANSWER = ["reference", "heard", "entities", "variants", "readings", "language"]


def entity_accuracy(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Accuracy and entity CER by `systems` and by their `labels`, and the entities `missed` most, if not withheld."""
    marked = rows.loc[rows["scored"].notna() & is_filled(rows["entities"]), [*_VOTE, *_ANSWER, "withheld"]]
    if marked.empty:
        return {name: pd.DataFrame() for name in ("systems", "labels", "missed")}
    counts = tally_entities(marked, vocabulary := marked_in(marked))
    return {
        "systems": accuracy(counts, "system"),
        "labels": accuracy(counts, ["system", "label"]),
        "missed": _most_missed(marked[~marked["withheld"]], vocabulary),
    }


def accuracy(counts: pd.DataFrame, by: By) -> pd.DataFrame:
    """From rows of `TALLIED` counts."""
    counts = counts.assign(mentions=counts["found"] + counts["missed"])
    sums = counts.groupby(by if isinstance(by, str) else list(by))[["mentions", "invented"]].sum().astype(int)
    said = counts[counts["mentions"] > 0]
    found, errors = share(said, "found", "mentions", by), rate(said, "errors", "length", by)
    return sums.join(named(found, "accuracy")).join(named(errors, "cer"))


def marked_in(rows: pd.DataFrame) -> list[Entity]:
    return list(dict.fromkeys(entity for entities in rows["entities"].unique() for entity in entities))


def tally_entities(rows: pd.DataFrame, vocabulary: Sequence[Entity]) -> pd.DataFrame:
    """The `TALLIED` counts of each vote and `label`. A vote whose `entities` are None is searched for all of them."""
    codes = rows.groupby(_ANSWER, sort=False, dropna=False).ngroup().to_numpy(np.intp)
    answers = rows[_ANSWER].iloc[np.unique(codes, return_index=True)[1]].to_numpy(object).tolist()
    scorers = {
        (readings, language): EntityScorer(tuple(vocabulary), scorer_for(readings, language or DEFAULT_LANGUAGE))
        for readings, language in {tuple(answer[-2:]) for answer in answers}
    }
    # Answers to one sentence are tallied together, because a scorer keeps only so many prepared sentences.
    found = [
        (code, label, *attrgetter(*TALLIED)(counts))
        for code, (*answer, readings, language) in sorted(enumerate(answers), key=lambda each: each[1][0])
        for label, counts in scorers[readings, language].tally(*answer).items()
    ]
    tallies = pd.DataFrame(found, columns=["answer", "label", *TALLIED]).astype(
        dict.fromkeys(["answer", *TALLIED], int)
    )
    return (
        rows[_VOTE]
        .assign(answer=codes)
        .join(tallies.set_index("answer"), on="answer", how="inner")
        .drop(columns="answer")
    )


def _most_missed(rows: pd.DataFrame, vocabulary: Sequence[Entity]) -> pd.DataFrame:
    """A sentence can hold several entities with one label, so each is tallied again alone."""
    answers = (
        rows.groupby(["system", *_ANSWER], sort=False, as_index=False).size().explode("entities", ignore_index=True)
    )
    entities = answers["entities"].tolist()
    alone = answers.assign(entities=pd.Series([(each,) for each in entities], dtype=object), listener="", sentence="")
    own = answers[["size"]].assign(entity=[each.text for each in entities], own_label=[each.label for each in entities])
    counts = tally_entities(alone, vocabulary).join(own)
    counts = counts[counts["label"] == counts["own_label"]]
    votes = counts.assign(
        missed=counts["missed"] * counts["size"], mentions=(counts["found"] + counts["missed"]) * counts["size"]
    )
    sums = votes.groupby(["system", "entity", "label"], as_index=False)[["missed", "mentions"]].sum()
    return (
        sums[sums["missed"] > 0]
        .sort_values("missed", ascending=False, kind="stable", ignore_index=True)
        .head(MOST_MISSED)
    )
