"""The share of a system's clips that have a fault, where listening was steered towards the likely ones.

Clips are drawn at random within groups, and each group is weighted by its size: stratified prediction-powered
inference (Fisch et al. 2024, arXiv 2406.04291). When the groups are made anew, a new round begins with the clips that
nobody has heard. Each round then gives an unbiased estimate of all the clips, as in Des Raj's (1956) ordered
estimator, and the rounds are averaged by their numbers of answers.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from kolisten.evaluation.stats.columns import Floats, floats, is_filled
from kolisten.evaluation.stats.differences import PairDifferences
from kolisten.evaluation.stats.fits import Fit, Setup
from kolisten.evaluation.stats.panels import heard_apart, times_of
from kolisten.evaluation.stats.ratios import with_mover_limits
from kolisten.evaluation.stats.standard_errors import ALPHA, FEWEST_CLUSTERS, cluster_sums, clusters_in, of_differences

_STRATUM = ["system", "round", "group"]
_JEFFREYS = 0.5  # the prior's count of faulty clips, and of clean ones
WHOLE_ROUND = 0.98  # of its clips; a restart of the server may move a clip or two between groups
_LEAST_SHARED_ANSWERS = 0.25  # of each of two systems, given by listeners who heard both
_MOST_FREEDOM = 1000
_Z = float(special.ndtri(1 - ALPHA / 2))


def stratified_shares(rows: pd.DataFrame, measure: str, setup: Setup) -> Fit:
    """The estimator of proofreading. A system has no value until every one of its groups has an answer."""
    drawn, heard = weighted_draws(rows), rows[rows["fault"].notna()]
    system, names = pd.factorize(heard["system"], sort=True)
    (a, b), systems = np.triu_indices(len(names), 1), pd.Index(names, name="system")
    strata = strata_of(drawn)
    value, centre, variance = (floats(column.reindex(systems)) for _, column in _posterior(strata).items())

    # Listeners differ in what they mark. What their sums vary by, beyond single answers, is added to the variance.
    own, shares = systems.get_indexer(pd.Index(drawn["system"])), drawn.groupby(_STRATUM)["fault"].transform("mean")
    influence = floats(drawn["weight"] * (drawn["fault"] - shares))
    sums = cluster_sums(influence, own, len(systems), pd.factorize(drawn[setup.clusters[0]])[0])
    listeners, votes = clusters_in(sums), np.bincount(own, minlength=len(systems)).astype(float)
    scale = np.sqrt(listeners / np.maximum(listeners - 1, 1))
    excess = (sums @ sums.T).toarray() * np.outer(scale, scale) - np.diag(np.bincount(own, influence**2, len(systems)))
    error, freedom = _with_excess(variance, np.diag(excess), listeners)
    low, high = _beta_limits(value, centre, (error * special.stdtrit(freedom, 1 - ALPHA / 2) / _Z) ** 2)

    fewer = np.minimum(listeners[a], listeners[b])
    pair_error, pair_freedom = _with_excess(variance[a] + variance[b], of_differences(excess), fewer)
    margin, clips = pair_error * special.stdtrit(pair_freedom, 1 - ALPHA / 2), np.minimum(votes[a], votes[b])
    pairs = replace(
        PairDifferences.untested(value[a] - value[b]),
        error=pair_error,
        below=margin,
        above=margin,
        freedom=pair_freedom,
        listeners=fewer,
        sentences=clips,
        votes=np.bincount(system)[a] + np.bincount(system)[b] + 0.0,
    )
    # No level is taken out of a share, so a few answers from the same people do not link two systems.
    answers = cluster_sums(np.ones(len(system)), system, len(systems), pd.factorize(heard["listener"])[0])
    by_shared = (answers @ answers.sign().T).toarray() / np.bincount(system)[:, None]
    linked = np.minimum(by_shared[a, b], by_shared[b, a]) >= _LEAST_SHARED_ANSWERS
    apart = heard_apart(system, clusters_in(answers), times_of(heard), ~linked)
    pairs = with_mover_limits(pairs, value, error, low, high).only(~apart)
    details = {"linked": linked, "like_sentences": np.zeros(len(a), bool), "votes_apart": np.zeros(len(a), int)}
    return Fit(systems, value, low, high, freedom, listeners, pairs, details)


def weighted_draws(rows: pd.DataFrame) -> pd.DataFrame:
    """Each clip's first answer that was drawn at random, with its `weight`. A system's weights add up to 1.

    A table that names no groups was dealt evenly. A system none of whose rounds has all its groups is left out.
    """
    rows = rows.iloc[np.argsort(times_of(rows), kind="stable")].dropna(subset="fault")
    if "group" not in rows or not is_filled(rows["group"]).any():
        rows = rows.assign(round="", group="all", group_size=1.0, round_size=1.0)
    drawn = rows[is_filled(rows["group"])].drop_duplicates(["system", "sentence"])
    strata = drawn.groupby(_STRATUM).agg(
        answers=("fault", "size"), size=("group_size", "max"), round_size=("round_size", "max")
    )
    rounds = strata.groupby(_STRATUM[:2]).agg({"answers": "sum", "size": "sum", "round_size": "max"})
    earlier = rounds["answers"].groupby("system").cumsum() - rounds["answers"]
    counted = rounds["answers"].where(rounds["size"] >= WHOLE_ROUND * rounds["round_size"], 0)
    per_clip = counted / counted.groupby("system").transform("sum") / (earlier + rounds["size"])
    # An answer stands for its group in its own round, and for its one clip in each later round.
    later = per_clip.groupby("system").transform("sum") - per_clip.groupby("system").cumsum()
    of_round = pd.MultiIndex.from_frame(strata.index.to_frame()[_STRATUM[:2]])
    weights = strata["size"] / strata["answers"] * floats(per_clip.loc[of_round]) + floats(later.loc[of_round])
    return drawn.join(weights.rename("weight"), on=_STRATUM).dropna(subset="weight")


def strata_of(drawn: pd.DataFrame) -> pd.DataFrame:
    """The `answers`, `faults` and `weight` of each system, round and group."""
    return drawn.groupby(_STRATUM).agg(answers=("fault", "size"), faults=("fault", "sum"), weight=("weight", "sum"))


def share_in(strata: pd.DataFrame) -> pd.DataFrame:
    """By system, the share of all its clips that are faulty and in these strata: `value`, `low` and `high`."""
    found = _posterior(strata)
    low, high = _beta_limits(*(floats(column) for _, column in found.items()))
    return found[["value"]].assign(low=low, high=high)


def _posterior(strata: pd.DataFrame) -> pd.DataFrame:
    """By system: the estimate, and the mean and variance of its posterior. The strata share one Jeffreys prior."""
    weight, faults, answers = strata["weight"], strata["faults"], strata["answers"]
    prior = _JEFFREYS * weight
    share = (faults + prior) / (answers + 2 * prior)
    variance = weight**2 * share * (1 - share) / (answers + 2 * prior + 1)
    parts = pd.DataFrame({"value": weight * faults / answers, "centre": weight * share, "variance": variance})
    return parts.groupby("system").sum()


def _beta_limits(value: Floats, centre: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """The 95% limits of the beta distribution with this mean and variance. They always hold the value."""
    size = np.maximum(centre * (1 - centre) / variance - 1, 1)
    low, high = (special.betaincinv(centre * size, (1 - centre) * size, end) for end in (ALPHA / 2, 1 - ALPHA / 2))
    return np.minimum(low, value), np.maximum(high, value)


def _with_excess(variance: Floats, excess: Floats, listeners: Floats) -> tuple[Floats, Floats]:
    """The standard error, and its degrees of freedom by Satterthwaite's approximation."""
    total = np.where(listeners >= FEWEST_CLUSTERS, variance + np.maximum(excess, 0), np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        freedom = (listeners - 1) * (total / np.maximum(excess, 0)) ** 2
    return np.sqrt(total), np.minimum(freedom, _MOST_FREEDOM)
