"""The figures that are given for a system, and how each is estimated from scored rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from evaluation.analysis.intervals import LISTENERS_AND_SENTENCES, Estimates, Rates, Shares, contrast, named
from evaluation.analysis.spread import Layout
from evaluation.analysis.votes import scale_columns
from evaluation.study.scales import Measure

_RATIOS: dict[str, tuple[type[Estimates], str, str | None]] = {
    "cer": (Rates, "errors", "length"),
    "cer_raw": (Rates, "raw_errors", "raw_length"),
    "cer_variants": (Rates, "variant_errors", "raw_length"),
    "sound_error_rate": (Rates, "sound_errors", "sound_length"),
    "wer": (Rates, "word_errors", "word_length"),
    "perfect": (Shares, "perfect", None),
}
RATE_COLUMNS = tuple(dict.fromkeys(column for _, *columns in _RATIOS.values() for column in columns if column))
DICTATION_MEASURES = (
    "cer",
    "cer_mean",
    "cer_raw",
    "cer_variants",
    "spelling_effect",
    "sound_error_rate",
    "wer",
    "perfect",
)


@dataclass(frozen=True)
class Measures:
    """Figures for each group of `rows`. All but scores, `cer` and `cer_raw` need the rows' details."""

    rows: pd.DataFrame
    by: Sequence[str] = ("system",)
    clusters: Sequence[str] = LISTENERS_AND_SENTENCES
    _layouts: list[Layout] = field(default_factory=list, init=False, repr=False)

    def estimates(self, measure: str) -> Estimates:
        if measure == "cer_mean":
            return Rates(self._sentences_weighed_alike(), "errors", "length", self._by, self.clusters, self._layouts)
        kind, numerator, denominator = _RATIOS.get(measure, (Estimates, measure, None))
        return kind(self.rows, numerator, denominator, self._by, self.clusters, self._layouts)

    def table(self, measures: Sequence[str]) -> pd.DataFrame:
        """`votes`, then each measure with its `_low` and `_high`; NaN where a group has no such figure."""
        votes = self.rows.groupby(self._by).size()
        figures = (named(self._figures(measure), measure).reindex(votes.index) for measure in measures)
        return pd.concat([votes.to_frame("votes"), *figures], axis="columns")

    @property
    def _by(self) -> str | list[str]:
        return self.by[0] if len(self.by) == 1 else list(self.by)

    def _figures(self, measure: str) -> pd.DataFrame:
        if measure == "spelling_effect":
            return contrast(
                self.rows, ("raw_errors", "raw_length"), ("errors", "length"), self._by, self.clusters, self._layouts
            )
        figures = self.estimates(measure).table
        bounds = measure_of(self.rows, measure)
        low, high = figures["low"].to_numpy(), figures["high"].to_numpy()
        return figures.assign(low=np.maximum(low, bounds.low), high=np.minimum(high, bounds.high))

    def _sentences_weighed_alike(self) -> pd.DataFrame:
        """Rows whose pooled rate is the mean of the sentences' rates."""
        rows = self.rows[list(dict.fromkeys([*self.by, *self.clusters, "errors", "length"]))]
        total = rows.groupby([*self.by, "sentence"])["length"].transform("sum")
        return rows.assign(errors=rows["errors"] / total, length=rows["length"] / total)


def measure_of(rows: pd.DataFrame, name: str) -> Measure:
    """A score has the bounds of its table's scale, unless it is a further score that does not fit them."""
    if not is_score(name):
        return Measure(name, low=0, higher_is_better=name == "perfect")
    if "scale_low" in rows and len(rows):
        low, high = rows["scale_low"].iloc[0], rows["scale_high"].iloc[0]
        if low <= rows[name].min() and rows[name].max() <= high:
            return Measure(name, float(low), float(high))
    return Measure(name)


def is_score(measure: str) -> bool:
    return measure.startswith("score")


def score_measures(rows: pd.DataFrame) -> list[str]:
    return ["score", *scale_columns(rows)]
