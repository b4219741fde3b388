"""The sequential test, which holds however often one looks.

It is Robbins's (1970) normal mixture, used as the always-valid p of Johari, Pekelis and Walsh (arXiv 1512.04922), with
a listener as the unit that arrives.
"""

import numpy as np
from scipy import special

from kolisten.evaluation.stats.columns import Floats, Mask
from kolisten.evaluation.stats.standard_errors import ALPHA

_TUNING = 4  # listeners; it makes the test strongest from about 20 to 100 of them


def always_valid(p: Floats, listeners: Floats) -> Floats:
    """The sequential test's p, from the ordinary one."""
    z = special.ndtri(p / 2)
    mixture: Floats = np.sqrt(1 + listeners / _TUNING) * np.exp(-(z**2) / (2 * (1 + _TUNING / listeners)))
    return np.minimum(1, mixture)


def critical_t(alpha: float, freedom: Floats, listeners: Floats, sequential: Mask | bool = False) -> Floats:
    """How many standard errors a difference needs for its p to fall below alpha."""
    z = np.sqrt(2 * (1 + _TUNING / listeners) * np.log(np.sqrt(1 + listeners / _TUNING) / alpha))
    return np.asarray(-special.stdtrit(freedom, np.where(sequential, special.ndtr(-z), alpha / 2)))


def widening(freedom: Floats, listeners: Floats, sequential: Mask | bool) -> Floats:
    """How many times as wide as the ordinary 95% interval the one that applies is."""
    listeners = np.maximum(listeners, 1)
    wider = critical_t(ALPHA, freedom, listeners, sequential) / critical_t(ALPHA, freedom, listeners)
    return np.where(sequential, wider, 1)
