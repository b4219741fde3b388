"""Which scale a table's scores are on, where neither the table nor its user says."""

import math

import numpy as np
from numpy.typing import NDArray

Ends = tuple[float, float]

RATING_SCALES: tuple[Ends, ...] = ((1, 5), (0, 10), (0, 100))
COMPARISON_SCALES: tuple[Ends, ...] = ((-3, 3), (-5, 5), (-50, 50), (-100, 100))
# A 99 or a -1 among scores of 1 to 5 is a code or a slip. A 0 or a 6 may be real, so far fewer of those are set aside.
MOST_FAR, MOST_NEAR = 0.05, 0.005


def assumed_ends(scores: NDArray[np.float64], usual: tuple[Ends, ...]) -> Ends:
    """The narrowest of the `usual` scales that holds nearly every score, else the scores' own range."""
    for (low, high), wider in zip(usual, (*usual[1:], usual[-1]), strict=True):
        outside = scores[(scores < low) | (scores > high)]
        near = (outside >= wider[0]) & (outside <= min(wider[1], 2 * high))
        if len(outside) <= MOST_FAR * len(scores) and near.sum() <= MOST_NEAR * len(scores):
            return low, high
    if scores.min() < 0:
        reach = math.ceil(np.abs(scores).max())
        return -reach, reach
    return 0, math.ceil(scores.max())
