"""The figures of `kolisten compare`, which needs no listening test. Intervals are over sentences."""

from collections.abc import Sequence

import pandas as pd

from kolisten.evaluation.analysis.entities import TALLIED, accuracy, marked_in, tally_entities
from kolisten.evaluation.analysis.measures import RATIOS
from kolisten.evaluation.scoring.entities import EntityCounts
from kolisten.evaluation.scoring.marks import Entity
from kolisten.evaluation.stats.intervals import named, pair_tests, rate, share
from kolisten.evaluation.stats.standard_errors import ALPHA, SENTENCES

RATES = ("cer", "cer_raw", "cer_variants", "wer")
ALL = "\x01all"  # the label of the sum over all labels; no label that was typed can equal it


def system_figures(rows: pd.DataFrame, order_by: str) -> pd.DataFrame:
    """By system: each rate pooled and as a `_mean` over sentences, the recognition rate `crr`, and `ser`."""
    figures = {}
    for name in RATES:
        errors, length = RATIOS[name]
        figures[name] = rate(rows, errors, length, clusters=SENTENCES)
        figures[f"{name}_mean"] = rate(rows.assign(own=rows[errors] / rows[length]), "own", None, clusters=SENTENCES)
    recognised = (1 - figures["cer"][["value", "low", "high"]]).clip(lower=0)
    figures["crr"] = recognised.rename(columns={"low": "high", "high": "low"})
    rows = rows.assign(crr=1 - rows["errors"] / rows["length"], wrong=1 - rows["perfect"])
    figures["crr_mean"] = share(rows, "crr", None, clusters=SENTENCES)
    figures["ser"] = share(rows, "wrong", None, clusters=SENTENCES)

    table = rows.groupby("system").agg(sentences=("errors", "size"), errors=("errors", "sum"), length=("length", "sum"))
    for name, found in figures.items():
        table = table.join(named(found, name))
    return table.sort_values(order_by, kind="stable")


def paired_differences(rows: pd.DataFrame) -> pd.DataFrame:
    """Every pair on each pooled rate and on `ser`, with the system that is `better` where that is settled."""
    tests = {name: pair_tests(rows, *RATIOS[name], clusters=SENTENCES) for name in RATES}
    tests["ser"] = pair_tests(rows.assign(wrong=1 - rows["perfect"]), "wrong", None, clusters=SENTENCES, rates=False)
    pairs = pd.concat([table.assign(measure=name) for name, table in tests.items()], ignore_index=True)
    lower = pairs["system_a"].where(pairs["difference"] < 0, pairs["system_b"])
    return pairs.assign(better=lower.astype(object).where(pairs["p"] < ALPHA, None))


def entity_scores(rows: pd.DataFrame) -> pd.DataFrame:
    """By system and label, for the entities that the references mark."""
    return _scores(rows, marked_in(rows))


def keyword_scores(rows: pd.DataFrame, keywords: Sequence[Entity]) -> pd.DataFrame:
    """By system and label, for names that are looked for in every reference."""
    return _scores(rows.assign(entities=None), keywords)


def _scores(rows: pd.DataFrame, vocabulary: Sequence[Entity]) -> pd.DataFrame:
    if not vocabulary:
        return pd.DataFrame()
    counts = tally_entities(rows, vocabulary)
    together = counts[TALLIED].groupby(level=0).sum().reindex(rows.index, fill_value=0)
    table = pd.concat([counts, rows[["listener", "system", "sentence"]].assign(label=ALL, **together)])
    sums = table.groupby(["system", "label"])[TALLIED].sum()
    totals = [EntityCounts(*row) for row in sums.itertuples(index=False)]
    return (
        accuracy(table, ["system", "label"])
        .rename(columns=lambda name: name.replace("accuracy", "recall"))
        .assign(found=sums["found"])
        .join(pd.DataFrame([(t.precision, t.f1) for t in totals], sums.index, ["precision", "f1"], dtype=float))
    )
