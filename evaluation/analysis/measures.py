"""The figures that are given for a system, and how each is estimated from scored rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.columns import Floats, floats
from kolisten.evaluation.stats.distinct import renumbered
from kolisten.evaluation.stats.estimates import Figure, Figures
from kolisten.evaluation.stats.intervals import Estimates, Rates, Shares
from kolisten.evaluation.study.scales import Measure
from kolisten.evaluation.votes.importers.reading import scale_columns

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


class Measures(Figures):
    """The figures that have a name. All but scores, `cer` and `cer_raw` need the rows' details."""

    def estimates(self, measure: str) -> Estimates:
        if measure == "cer_mean":
            return Rates.of(self.layout, *self._sentences_weighed_alike())
        kind, numerator, denominator = _RATIOS.get(measure, (Estimates, measure, None))
        return kind.of(self.layout, self.column(numerator), self.column(denominator) if denominator else None)

    def named(self, measures: Sequence[str]) -> dict[str, Figure]:
        return {measure: self._named(measure) for measure in measures}

    def _named(self, measure: str) -> Figure:
        if measure == "spelling_effect":
            return self.contrast(("raw_errors", "raw_length"), ("errors", "length"))
        (value, low, high), bounds = self.figure(self.estimates(measure)), measure_of(self.rows, measure)
        return Figure(value, np.maximum(low, bounds.low), np.minimum(high, bounds.high))

    def _sentences_weighed_alike(self) -> tuple[Floats, Floats]:
        """Errors and lengths whose pooled rate is the mean of the sentences' rates."""
        errors, length = self.column("errors"), self.column("length")
        clip, _ = renumbered(self.layout.sentence * len(self.groups) + self.layout.group)
        total = np.bincount(clip, np.nan_to_num(length))[clip]
        with np.errstate(invalid="ignore"):
            return errors / total, length / total


def measure_of(rows: pd.DataFrame, name: str) -> Measure:
    """A score has the bounds of its table's scale, unless it is a further score that does not fit them."""
    if not is_score(name):
        return Measure(name, low=0, higher_is_better=name == "perfect")
    if "scale_low" in rows and len(rows):
        low, high = rows["scale_low"].iloc[0], rows["scale_high"].iloc[0]
        scores = floats(rows[name])
        if low <= np.fmin.reduce(scores) and np.fmax.reduce(scores) <= high:
            return Measure(name, float(low), float(high))
    return Measure(name)


def is_score(measure: str) -> bool:
    return measure.startswith("score")


def score_measures(rows: pd.DataFrame) -> list[str]:
    return ["score", *scale_columns(rows)]
