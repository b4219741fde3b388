"""How well listeners agree, and which of them answer oddly. A flag never excludes anyone."""

from itertools import compress

import numpy as np
import pandas as pd

from evaluation.analysis.sensitivity import hasty_votes
from evaluation.analysis.spread import cluster_codes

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


def krippendorff_alpha(rows: pd.DataFrame, values: "pd.Series[float]") -> float:
    """With the interval metric and clips as units. A listener's first value for a clip counts."""
    rated = rows[["listener", "system", "sentence"]].assign(value=values).dropna()
    rated = rated.drop_duplicates(["listener", "system", "sentence"])
    clips = rated.groupby(["system", "sentence"])["value"]
    pairable = rated.loc[clips.transform("size") > 1, "value"]
    if pairable.nunique() < 2:
        return np.nan
    return float(1 - (clips.var() * clips.size()).sum() / len(pairable) / pairable.var())


def agreement(rows: pd.DataFrame) -> dict[str, float]:
    return {"score": krippendorff_alpha(rows, rows["score"]), "cer": krippendorff_alpha(rows, _capped_cer(rows))}


def profile_listeners(rows: pd.DataFrame) -> pd.DataFrame:
    """For each listener: `votes`, `score`, `cer`, `empty`, `hasty`, `correlation` with the others, and `flags`."""
    # Grouping by numbers is several times quicker than by names.
    codes, names = pd.factorize(rows["listener"], sort=True)
    system, _, clip = cluster_codes(rows, ("system", "sentence"))
    own_system, own_clip = (pd.factorize(group * len(names) + codes)[0] for group in (system, clip))
    rows = rows.assign(listener=codes, system=system, clip=clip, own_system=own_system, own_clip=own_clip)
    listener = rows["listener"]
    empty = (rows["heard"] == "").astype(float).where(rows["scored"].notna())
    soonest = np.maximum(rows["clip_seconds"].fillna(SHORTEST_CLIP), rows["heard"].str.len() / FASTEST_TYPING)
    by_server = hasty_votes(rows)  # `seconds` is what the listener's browser says
    hasty = ((rows["seconds"] < soonest) | by_server).astype(float).where(rows["seconds"].notna() | by_server)
    scores = rows["score"].groupby(listener)
    correlation = _correlation(listener, rows["score"], _others_mean(rows, rows["score"]))

    raised = pd.DataFrame(
        {
            "constant_scores": (scores.count() >= FEWEST_SCORES) & (scores.nunique() == 1),
            "empty_answers": _far_above_others(rows, empty),
            "too_fast": (hasty.groupby(listener).count() >= FEWEST_ANSWERS)
            & (hasty.groupby(listener).mean() >= HASTY_SHARE),
            "disagrees": _unrelated(correlation, scores.count())
            | _far_above_others(rows, _capped_cer(rows).where(empty != 1)),
        }
    )
    counts = rows[["errors", "length"]].groupby(listener).sum(min_count=1)
    return pd.DataFrame(
        {
            "votes": scores.size(),
            "score": scores.mean(),
            "cer": counts["errors"] / counts["length"],
            "empty": empty.groupby(listener).mean(),
            "hasty": hasty.groupby(listener).mean(),
            "correlation": correlation,
            "flags": pd.Series(
                [tuple(compress(FLAGS, row)) for row in raised[list(FLAGS)].to_numpy(bool)], raised.index, object
            ),
        }
    ).set_axis(names.rename("listener"))


def _capped_cer(rows: pd.DataFrame) -> "pd.Series[float]":
    return (rows["errors"] / rows["length"]).clip(upper=1)


def _others_mean(rows: pd.DataFrame, values: "pd.Series[float]") -> "pd.Series[float]":
    """What other listeners gave the same clip or, where nobody else heard it, the same system."""

    given, known = values.fillna(0).to_numpy(), values.notna().to_numpy(float)

    def among(group: str) -> "pd.Series[float]":
        everyone, own = rows[group].to_numpy(), rows[f"own_{group}"].to_numpy()
        total, others = (np.bincount(everyone, x)[everyone] - np.bincount(own, x)[own] for x in (given, known))
        return pd.Series(total / np.where(others > 0, others, np.nan), values.index)

    return among("clip").fillna(among("system"))


def _far_above_others(rows: pd.DataFrame, values: "pd.Series[float]") -> "pd.Series[bool]":
    excess = (values - _others_mean(rows, values)).groupby(rows["listener"])
    return (excess.count() >= FEWEST_ANSWERS) & (excess.mean() >= EXCESS)


def _correlation(listener: "pd.Series[str]", own: "pd.Series[float]", others: "pd.Series[float]") -> "pd.Series[float]":
    both = pd.DataFrame({"x": own.where(others.notna()), "y": others.where(own.notna())})
    x, y = (both[name] - both[name].groupby(listener).transform("mean") for name in ("x", "y"))
    sums = pd.DataFrame({"xy": x * y, "xx": x * x, "yy": y * y}).groupby(listener).sum()
    scale = (sums["xx"] * sums["yy"]) ** 0.5
    return sums["xy"] / scale.where(scale > 1e-9)


def _unrelated(correlation: "pd.Series[float]", scores: "pd.Series[int]") -> "pd.Series[bool]":
    """Weak, and three standard errors below the typical listener's: among like systems nobody correlates."""
    z: pd.Series[float] = pd.Series(np.arctanh(correlation.clip(-0.99, 0.99).where(scores >= FEWEST_SCORES)))
    shortfall = (float(z.quantile(0.5)) - z) * (scores - 3).clip(lower=0) ** 0.5
    return (correlation < WEAK_CORRELATION) & (shortfall > 3)
