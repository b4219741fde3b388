"""What an estimator of systems is told, and what it gives. Each kind of trial names its estimator."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.columns import Floats
from kolisten.evaluation.stats.differences import PairDifferences
from kolisten.evaluation.stats.standard_errors import LISTENERS_AND_SENTENCES


@dataclass(frozen=True, slots=True)
class Setup:
    clusters: tuple[str, str] = LISTENERS_AND_SENTENCES  # the columns that intervals are over
    choices: bool = False  # a comparison's answer picks a clip
    baseline: str = ""  # the system that a comparison's values are measured from


@dataclass(frozen=True, slots=True)
class Ranking:
    """How votes on pairs were made into one value for each system."""

    method: Literal["least_squares", "bradley_terry"]
    groups: tuple[tuple[str, ...], ...]  # systems that pairs connect; values compare only within a group
    smoothed: bool  # some systems won or lost every vote, so each pair was given one more tie
    baseline: str  # its value is zero. Without one, the values of a group add up to zero.


@dataclass(frozen=True, slots=True)
class OrderEffect:
    """The mean advantage of the clip that was heard second, whichever system made it."""

    value: float
    low: float
    high: float
    p: float
    votes: int


@dataclass(frozen=True)
class Fit:
    """The systems on one measure. Each array has a value for each system, and each pair is in `triu_indices` order.

    An estimator needs at least one row that has its measure.
    """

    systems: pd.Index
    values: Floats
    low: Floats  # the ordinary 95% interval
    high: Floats
    freedom: Floats
    listeners: Floats
    pairs: PairDifferences
    details: dict[str, np.ndarray]  # of each pair: `linked`, `like_sentences`, `votes_apart` and any others
    ranking: Ranking | None = None
    order_effect: OrderEffect | None = None
