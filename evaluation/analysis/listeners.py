"""How well listeners agree, and which of them answer oddly. A flag never excludes anyone."""

from itertools import compress

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.coverage import CLIP
from kolisten.evaluation.stats.columns import Codes, Floats, Mask, floats
from kolisten.evaluation.stats.distinct import is_first
from kolisten.evaluation.stats.groups import Groups

FEWEST_SCORES = 10
FEWEST_ANSWERS = 5
EXCESS = 0.3  # over what others do on the same clips: in the share of empty answers, or in CER
HASTY_SHARE = 0.25
FASTEST_TYPING = 20  # characters a second
SHORTEST_CLIP = 1.0  # seconds, where a table does not say
WEAK_CORRELATION = 0.2

FLAGS = {
    "constant_scores": f"gave one and the same score to {FEWEST_SCORES} or more clips",
    "empty_answers": f"left answers empty {EXCESS * 100:.0f} points more often than others did on the same clips",
    "too_fast": f"sent {HASTY_SHARE:.0%} or more of their votes sooner than the clip can be heard or the answer typed",
    "disagrees": (
        f"gave scores unrelated to everyone else's, or had a CER {EXCESS * 100:.0f} points above others' "
        "on the same clips"
    ),
}


def krippendorff_alpha(listeners: Groups, clips: Groups, values: Floats) -> float:
    """With the interval metric and clips as units. A listener's first value for a clip counts."""
    rated = np.flatnonzero(~np.isnan(values))
    rated = rated[is_first((clips.of_row * len(listeners) + listeners.of_row)[rated])]
    clips, values = clips.take(rated), values[rated]
    sizes = clips.count()
    pairable = values[sizes[clips.of_row] > 1]
    if not len(pairable) or not np.ptp(pairable):
        return np.nan
    variances = clips.total((values - clips.mean(values)[clips.of_row]) ** 2) / np.maximum(sizes - 1, 1)
    return float(1 - (variances * sizes).sum() / len(pairable) / pairable.var(ddof=1))


def agreement(rows: pd.DataFrame, listeners: Groups) -> dict[str, float]:
    clips, values = Groups.of(rows, CLIP), {"score": floats(rows["score"]), "cer": _capped_cer(rows)}
    return {name: krippendorff_alpha(listeners, clips, own) for name, own in values.items()}


def profile_listeners(rows: pd.DataFrame, listeners: Groups, by_server: Mask) -> pd.DataFrame:
    """For each listener: `votes`, `score`, `cer`, `empty`, `hasty`, `correlation` with the others, and `flags`.

    `by_server` marks the votes that are hasty by the server's times. `seconds` is what the listener's browser says.
    """
    score, seconds, others = floats(rows["score"]), floats(rows["seconds"]), _Others(rows, listeners)
    typed = np.fromiter(map(len, np.asarray(rows["heard"].array)), int, len(rows))
    empty = np.where(rows["scored"].notna(), typed == 0, np.nan)
    soonest = np.maximum(floats(rows["clip_seconds"].fillna(SHORTEST_CLIP)), typed / FASTEST_TYPING)
    timed = ~np.isnan(seconds) | by_server
    hasty = listeners.mean(np.where(timed, (seconds < soonest) | by_server, np.nan))
    scores = listeners.count(~np.isnan(score))
    correlation = _correlation(listeners, score, others.mean(score))

    raised = {
        "constant_scores": (scores >= FEWEST_SCORES) & (listeners.least(score) == listeners.most(score)),
        "empty_answers": others.far_exceeded(empty),
        "too_fast": (listeners.count(timed) >= FEWEST_ANSWERS) & (hasty >= HASTY_SHARE),
        "disagrees": _unrelated(correlation, scores)
        | others.far_exceeded(np.where(empty == 1, np.nan, _capped_cer(rows))),
    }
    flags = [tuple(compress(FLAGS, own)) for own in zip(*(raised[flag].tolist() for flag in FLAGS), strict=True)]
    profiles = {
        "votes": listeners.count(),
        "score": listeners.mean(score),
        "cer": listeners.ratio(floats(rows["errors"]), floats(rows["length"])),
        "empty": listeners.mean(empty),
        "hasty": hasty,
        "correlation": correlation,
        "flags": np.fromiter(flags, object, len(flags)),
    }
    return pd.DataFrame(profiles, listeners.index)


class _Others:
    """What other listeners gave the same clip or, where nobody else heard it, the same system."""

    def __init__(self, rows: pd.DataFrame, listeners: Groups) -> None:
        systems = Groups.of(rows, "system")
        self._listeners = listeners
        self._ways = [(way, way.split(listeners)) for way in (systems.split(Groups.of(rows, "sentence")), systems)]

    def mean(self, values: Floats) -> Floats:
        """For each vote."""
        known, means = (~np.isnan(values)).astype(float), []
        for everyone, own in self._ways:
            total, count = (everyone.total(x)[everyone.of_row] - own.total(x)[own.of_row] for x in (values, known))
            means.append(total / np.where(count > 0, count, np.nan))
        on_clip, on_system = means
        return np.where(np.isnan(on_clip), on_system, on_clip)

    def far_exceeded(self, values: Floats) -> Mask:
        """For each listener. An excess of exactly the limit counts, however its sum happens to round."""
        excess = values - self.mean(values)
        enough = self._listeners.count(~np.isnan(excess)) >= FEWEST_ANSWERS
        return enough & (self._listeners.mean(excess).round(9) >= EXCESS)


def _capped_cer(rows: pd.DataFrame) -> Floats:
    return np.minimum(floats(rows["errors"] / rows["length"]), 1)


def _correlation(listeners: Groups, own: Floats, others: Floats) -> Floats:
    both = np.where(np.isnan(own + others), np.nan, [own, others])
    x, y = (values - listeners.mean(values)[listeners.of_row] for values in both)
    scale = np.sqrt(listeners.total(x * x) * listeners.total(y * y))
    return np.asarray(listeners.total(x * y) / np.where(scale > 1e-9, scale, np.nan))


def _unrelated(correlation: Floats, scores: Codes) -> Mask:
    """Weak, and three standard errors below the typical listener's: among like systems nobody correlates."""
    z = np.where(scores >= FEWEST_SCORES, np.arctanh(correlation.clip(-0.99, 0.99)), np.nan)
    typical = np.nan if np.isnan(z).all() else np.nanmedian(z)
    return np.asarray((correlation < WEAK_CORRELATION) & ((typical - z) * np.sqrt((scores - 3).clip(0)) > 3))
