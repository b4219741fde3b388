"""How each system's scores are spread over the scale."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from kolisten.evaluation.votes.columns import scale_columns
from kolisten.evaluation.votes.design import Design

_BINS = 10


@dataclass(frozen=True, slots=True)
class Distribution:
    lowest: float
    highest: float
    bin_for_each_point: bool  # else the scale is cut into ten bins
    bins: list[str]
    counts: dict[str, list[int]]  # by system; in a comparison by "a − b", with a positive score favouring a
    repeated: bool  # the first of a study's separate scales also fills `score`


def distribution(rows: pd.DataFrame, measure: str, design: Design) -> Distribution:
    lowest, highest = (int(end) if end % 1 == 0 else end for end in (design.scale.low, design.scale.high))
    names, scores = _by_pair(rows, measure) if design.kind.relative else (rows["system"], rows[measure])
    whole = bool((scores.dropna() % 1 == 0).all())
    if bin_for_each_point := whole and highest - lowest <= _BINS:
        points = design.scale.points
        edges, bins = np.arange(points.start, points.stop + 1) - 0.5, list(map(str, points))
    else:
        edges = np.linspace(lowest, highest, _BINS + 1)
        bins = [f"{low:zg} to {high:zg}" for low, high in pairwise(edges)]
    counts = {str(name): np.histogram(own, edges)[0].tolist() for name, own in scores.dropna().groupby(names)}
    repeated = measure == "score" and any(rows["score"].equals(rows[other]) for other in scale_columns(rows))
    return Distribution(lowest, highest, bin_for_each_point, bins, counts, repeated)


def _by_pair(rows: pd.DataFrame, measure: str) -> tuple["pd.Series[str]", "pd.Series[float]"]:
    """Both orders of a pair are one group, named in alphabetical order."""
    first, second = rows["system_a"], rows["system_b"]
    in_order = first < second
    names = first.where(in_order, second) + " − " + second.where(in_order, first)
    return names, rows[measure].mask(in_order, -rows[measure])
