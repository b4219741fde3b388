"""The measures that are given for a group of scored rows, and how each is estimated."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.columns import Floats, floats
from kolisten.evaluation.stats.intervals import By, Grouping, named
from kolisten.evaluation.stats.standard_errors import LISTENERS_AND_SENTENCES
from kolisten.evaluation.study.scales import Measure
from kolisten.evaluation.votes.columns import scale_columns

# Each rate's columns of errors and of lengths.
RATIOS = {
    "cer": ("errors", "length"),
    "cer_raw": ("raw_errors", "raw_length"),
    "cer_variants": ("variant_errors", "raw_length"),
    "sound_error_rate": ("sound_errors", "sound_length"),
    "wer": ("word_errors", "word_length"),
}
COUNTS = (*dict.fromkeys(column for columns in RATIOS.values() for column in columns), "uncapped_errors")
DICTATION_MEASURES = (
    *("cer", "cer_mean", "cer_raw", "cer_variants"),
    *("spelling_effect", "sound_error_rate", "wer", "perfect"),
)


def measure_table(
    rows: pd.DataFrame,
    measures: Sequence[str],
    by: By = "system",
    clusters: Sequence[str] = LISTENERS_AND_SENTENCES,
    scale: tuple[float, float] | None = None,
) -> pd.DataFrame:
    """A row for every group, with each measure's NAME, NAME_low and NAME_high. `scale` cuts off a score's interval."""
    grouping = Grouping.of(rows, by, clusters)
    tables = []
    for name in measures:
        table = _estimate(rows, grouping, name)
        if is_score(name):
            bounds = measure_of(rows, name, scale)
            table[["low", "high"]] = table[["low", "high"]].clip(bounds.low, bounds.high)
        tables.append(named(table, name).reindex(grouping.index))
    return pd.concat(tables, axis="columns")


def measure_of(rows: pd.DataFrame, name: str, scale: tuple[float, float] | None) -> Measure:
    """A score has the bounds of the scale, unless it is a further score that does not fit them."""
    if not is_score(name):
        return Measure(name, low=0, high=1 if name == "fault_rate" else np.inf, higher_is_better=name == "perfect")
    fits = scale and not ((rows[name] < scale[0]) | (rows[name] > scale[1])).any()
    return Measure(name, *scale) if scale and fits else Measure(name)


def is_score(measure: str) -> bool:
    return measure.startswith("score")


def ranked_by(measure: str) -> str:
    """The column of the systems' table on which a measure's verdicts, ranks and plots rest."""
    return f"{measure}_adjusted" if is_score(measure) else measure


def score_measures(rows: pd.DataFrame) -> list[str]:
    return ["score", *scale_columns(rows)]


def _estimate(rows: pd.DataFrame, grouping: Grouping, measure: str) -> pd.DataFrame:
    def columns(*names: str) -> list[Floats]:
        return [floats(rows[name]) for name in names]

    if is_score(measure):
        return grouping.mean(*columns(measure))
    if measure == "spelling_effect":
        return grouping.contrast(columns(*RATIOS["cer_raw"]), columns("uncapped_errors", "length"))
    if measure == "perfect":
        return grouping.share(1 - np.sign(floats(rows["errors"])))
    if measure == "cer_mean":  # the pooled rate of these counts is the mean of the sentences' rates
        total = floats(rows["length"].groupby([grouping.group, rows["sentence"].array]).transform("sum"))
        return grouping.rate(*(counts / np.where(total > 0, total, np.nan) for counts in columns(*RATIOS["cer"])))
    return grouping.rate(*columns(*RATIOS[measure]))
