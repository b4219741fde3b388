"""How well listeners agree, and which of them answer oddly. A flag never excludes anyone."""

from itertools import compress

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.columns import Codes, Floats, Mask, floats

FEWEST_SCORES = 10
FEWEST_ANSWERS = 5
EXCESS = 0.3  # over what others do on the same clips: in the share of empty answers, or in CER
HASTY_SHARE = 0.25
FASTEST_TYPING = 20  # characters a second
SHORTEST_CLIP = 1.0  # seconds, where a table does not say
WEAK_CORRELATION = 0.2

_SYSTEMS = ["system", "system_a", "system_b"]  # in a comparison, listeners can agree on a pair in one order

FLAGS = {
    "constant_scores": f"gave one and the same score to {FEWEST_SCORES} or more clips",
    "empty_answers": f"left answers empty {EXCESS * 100:.0f} points more often than others did on the same clips",
    "too_fast": f"sent {HASTY_SHARE:.0%} or more of their votes sooner than the clip can be heard or the answer typed",
    "disagrees": (
        f"gave scores unrelated to everyone else's, or had a CER {EXCESS * 100:.0f} points above others' "
        "on the same clips"
    ),
}


def agreement(rows: pd.DataFrame) -> dict[str, float]:
    """Krippendorff's alpha for `score` and `cer`."""
    votes = rows[["listener", "score"]].assign(clip=_numbered(rows, [*_SYSTEMS, "sentence"]), cer=_cer(rows))
    return {name: _krippendorff_alpha(votes.dropna(subset=name), name) for name in ("score", "cer")}


def profile_listeners(rows: pd.DataFrame, by_server: Mask) -> pd.DataFrame:
    """For each listener: `votes`, `score`, `cer`, `empty`, `hasty`, `correlation` with the others, and `flags`.

    `by_server` marks the votes that are hasty by the server's times. `seconds` is what the listener's browser says.
    """
    score, seconds, typed = floats(rows["score"]), floats(rows["seconds"]), floats(rows["heard"].str.len())
    empty = np.where(rows["scored"].notna(), typed == 0, np.nan)
    cer = np.where(empty == 1, np.nan, _cer(rows))
    soonest = np.maximum(floats(rows["clip_seconds"].fillna(SHORTEST_CLIP)), typed / FASTEST_TYPING)
    others = _others_means(rows, pd.DataFrame({"score": score, "empty": empty, "cer": cer}))
    votes = pd.DataFrame(
        {
            "listener": rows["listener"].array,
            **{name: floats(rows[name]) for name in ("score", "errors", "length")},
            "empty": empty,
            "hasty": np.where(~np.isnan(seconds) | by_server, (seconds < soonest) | by_server, np.nan),
            "others": others["score"],
            "empty_excess": empty - others["empty"],
            "cer_excess": cer - others["cer"],
        }
    )
    own = votes.groupby("listener")
    means, counts, correlation = own.mean(), own.count(), _correlation(votes)
    # An excess of exactly the limit counts, however its sum happens to round.
    exceeds = (counts >= FEWEST_ANSWERS) & (means.round(9) >= EXCESS)
    raised = {
        "constant_scores": (counts["score"] >= FEWEST_SCORES) & (own["score"].min() == own["score"].max()),
        "empty_answers": exceeds["empty_excess"],
        "too_fast": (counts["hasty"] >= FEWEST_ANSWERS) & (means["hasty"] >= HASTY_SHARE),
        "disagrees": exceeds["cer_excess"] | _unrelated(correlation, floats(counts["score"])),
    }
    flags = [tuple(compress(raised, each)) for each in zip(*raised.values(), strict=True)]
    return pd.DataFrame(
        {
            "votes": own.size(),
            "score": means["score"],
            "cer": means["errors"] / means["length"],
            "empty": means["empty"],
            "hasty": means["hasty"],
            "correlation": correlation,
            "flags": pd.Series(flags, means.index, object),
        }
    )


def _krippendorff_alpha(votes: pd.DataFrame, name: str) -> float:
    """With the interval metric and clips as units (Krippendorff 2011). A listener's first value for a clip counts."""
    votes = votes.drop_duplicates(["clip", "listener"])
    pairable = votes[votes["clip"].duplicated(keep=False)]
    if pairable[name].nunique() < 2:
        return np.nan
    clips = pairable.groupby("clip")[name]
    return float(1 - (clips.var() * clips.size()).sum() / len(pairable) / floats(pairable[name]).var(ddof=1))


def _others_means(rows: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
    """For each vote, what other listeners gave the same clip or, where nobody else heard it, the same system."""
    means = []
    for same in ([*_SYSTEMS, "sentence"], _SYSTEMS):
        everyone, own = (values.groupby(_numbered(rows, by)) for by in (same, [*same, "listener"]))
        total, count = (everyone.transform(how) - own.transform(how) for how in ("sum", "count"))
        means.append(total / count.where(count > 0))
    return means[0].fillna(means[1])


def _numbered(rows: pd.DataFrame, by: list[str]) -> Codes:
    return np.asarray(rows.groupby(by, sort=False).ngroup(), np.intp)


def _cer(rows: pd.DataFrame) -> Floats:
    return floats(rows["errors"] / rows["length"])


def _correlation(votes: pd.DataFrame) -> Floats:
    """Each listener's, of their scores with the others'."""
    both = votes[["score", "others"]].where(votes["score"].notna() & votes["others"].notna(), axis=0)
    x, y = (column for _, column in (both - both.groupby(votes["listener"]).transform("mean")).items())
    sums = pd.DataFrame({"xx": x * x, "yy": y * y, "xy": x * y}).groupby(votes["listener"]).sum()
    scale = np.sqrt(floats(sums["xx"] * sums["yy"]))
    return np.asarray(floats(sums["xy"]) / np.where(scale > 1e-9, scale, np.nan))


def _unrelated(correlation: Floats, scores: Floats) -> Mask:
    """Weak, and three standard errors below the typical listener's: among like systems nobody correlates."""
    z = np.where(scores >= FEWEST_SCORES, np.arctanh(correlation.clip(-0.99, 0.99)), np.nan)
    typical = np.nan if np.isnan(z).all() else np.nanmedian(z)
    return np.asarray((correlation < WEAK_CORRELATION) & ((typical - z) * np.sqrt((scores - 3).clip(0)) > 3))
