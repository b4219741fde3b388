"""How each system's scores are spread over the scale."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from evaluation.analysis.votes import HIGHEST_SCORE, LOWEST_SCORE, is_own

_BINS = 10


def scale_of(rows: pd.DataFrame, measure: str) -> dict[str, int]:
    """`lowest` and `highest`. Another test's scale is known only by the scores that were given."""
    if is_own(rows).all():
        return {"lowest": LOWEST_SCORE, "highest": HIGHEST_SCORE}
    return {"lowest": math.floor(rows[measure].min()), "highest": math.ceil(rows[measure].max())}


def distribution(rows: pd.DataFrame, measure: str) -> dict[str, Any]:
    """The names of the `bins`, and each system's `counts`: a bin for each point of a short scale, else ten."""
    scored = rows[["system", measure]].dropna()
    lowest, highest = scale_of(rows, measure).values()
    bin_for_each_point = highest - lowest <= _BINS and bool((scored[measure] % 1 == 0).all())
    if bin_for_each_point:
        edges = np.arange(lowest, highest + 2) - 0.5
        bins = [str(point) for point in range(lowest, highest + 1)]
    else:
        edges = np.linspace(lowest, highest, _BINS + 1)
        bins = [f"{low:zg} to {high:zg}" for low, high in pairwise(edges)]
    counts = {system: np.histogram(scores, edges)[0].tolist() for system, scores in scored.groupby("system")[measure]}
    return {"bin_for_each_point": bin_for_each_point, "bins": bins, "counts": counts}
