"""Which of two systems is better, and what it would take to tell where that is still open."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from evaluation.analysis.intervals import ALPHA, Estimates, Floats
from evaluation.analysis.measures import is_score

PAIR_COLUMNS = ["system_a", "system_b", "measure", "difference", "low", "high", "p"]
POWER = 0.8
_GROWTH = np.geomspace(1.05, 50, 80)  # multiples of the present number of listeners that are tried


def pairs_of(estimates: Estimates, measure: str) -> pd.DataFrame:
    pairs = estimates.differences().rename(columns={"a": "system_a", "b": "system_b"})
    return pairs.assign(measure=measure)[PAIR_COLUMNS]


def compare(estimates: Estimates, measure: str) -> pd.DataFrame:
    """The pairs with `better` (a system, or None), `needs`, `more_listeners` and a plain `verdict`.

    `needs` is "listeners" or "sentences" for a comparison that is open, and None where it is settled or too close.
    """
    pairs = pairs_of(estimates, measure)
    settled = (pairs["p"] < ALPHA).to_numpy()
    a_leads = (pairs["difference"] > 0) == is_score(measure)
    needs, more = _what_would_settle(estimates, pairs["difference"].to_numpy(), pairs["p"].to_numpy())
    pairs = pairs.assign(
        better=pairs["system_a"].where(a_leads, pairs["system_b"]).astype(object).where(settled, None),
        needs=pd.Series(needs, dtype=object),
        more_listeners=pd.Series(more).astype("Int64"),
    )
    return pairs.assign(verdict=[_verdict(pair) for pair in pairs.itertuples()])


def rank_ranges(comparisons: pd.DataFrame, systems: pd.Index) -> pd.DataFrame:
    """The `best` and `worst` rank that each system can have, given the settled comparisons of one measure."""
    settled = comparisons[comparisons["better"].notna()]
    worse = settled["system_b"].where(settled["better"] == settled["system_a"], settled["system_a"])
    wins, losses = (names.value_counts().reindex(systems, fill_value=0) for names in (settled["better"], worse))
    return pd.DataFrame({"best": 1 + losses, "worst": len(systems) - wins})


def beats(measure: str) -> str:
    """The words between a better system and a worse one."""
    if not is_score(measure):
        return "is easier to understand than"
    return (
        "is rated higher than" if measure == "score" else f"is rated higher for {measure.removeprefix('score_')} than"
    )


def remedy(p: float | None, needs: str | None, more_listeners: int) -> str:
    """What an open comparison is waiting for, as a clause."""
    if pd.isna(p):
        return f"there are too few {needs} for an interval"
    if needs == "listeners":
        return f"about {more_listeners:,} more listener{'' if more_listeners == 1 else 's'} should settle it"
    if needs == "sentences":
        return "more sentences are needed, as more listeners alone would not settle it"
    return "they are too close for a test of any likely size"


def _what_would_settle(estimates: Estimates, difference: Floats, p: Floats) -> tuple["np.ndarray", Floats]:
    """Supposes that each difference is truly as large as it looks, and asks for an 80% chance of showing it."""
    spread = estimates.pair_spread
    listeners, sentences = spread.clusters[0], spread.clusters[1]
    needs, more = np.full(len(p), None), np.full(len(p), np.nan)

    a, b = np.triu_indices(len(estimates.groups), 1)
    own_listeners, own_sentences = (np.minimum(count[a], count[b]) for count in estimates.spread.clusters[:2])
    needs[np.isnan(p)] = np.where(own_sentences < own_listeners, "sentences", "listeners")[np.isnan(p)]

    undecided = np.flatnonzero((p >= ALPHA) & ~np.isclose(difference, 0))
    if not len(undecided):
        return needs, more
    variance, floor = spread.error[undecided, None] ** 2, _sentence_variance(estimates)[undecided, None]
    freedom = np.minimum(listeners[undecided, None] * _GROWTH, sentences[undecided, None]) - 1
    # Holm's correction asks this much of the first open pair to be settled.
    t = special.stdtrit(freedom, 1 - ALPHA / len(undecided) / 2) + special.stdtrit(freedom, POWER)
    gap = np.abs(difference[undecided, None])
    enough = gap >= t * np.sqrt(floor + (variance - floor) / _GROWTH)
    reachable = enough.any(axis=1)
    sentences_limit = floor[:, 0] > (variance - floor)[:, 0] / _GROWTH[-1]

    needs[undecided[sentences_limit]] = "sentences"
    needs[undecided[reachable]] = "listeners"
    extra = listeners[undecided] * (_GROWTH[enough.argmax(axis=1)] - 1)
    step = 10 ** np.maximum(np.floor(np.log10(extra)) - 1, 0)  # two digits are all that the estimate is worth
    more[undecided[reachable]] = (np.ceil(extra / step) * step)[reachable]
    return needs, more


def _sentence_variance(estimates: Estimates) -> Floats:
    """The part of each pair's variance that comes from the choice of sentences, which no listener can remove."""
    _, by_sentence, by_cell = estimates.pair_spread.variances
    # Only two listeners of one clip reveal it, so it is scaled up by the share of the weight that such pairs hold.
    _, weight_by_sentence, weight_by_cell = estimates.spread_of(estimates.weights).variances
    a, b = np.triu_indices(len(estimates.groups), 1)
    seen = 1 - (weight_by_cell[a] + weight_by_cell[b]) / (weight_by_sentence[a] + weight_by_sentence[b])
    return np.clip((by_sentence - by_cell) / np.maximum(seen, 0.5), 0, estimates.pair_spread.error**2)


def _verdict(pair: Any) -> str:
    if pair.better is not None:
        worse = pair.system_b if pair.better == pair.system_a else pair.system_a
        return f"{pair.better} {beats(pair.measure)} {worse}."
    quality = beats(pair.measure).removesuffix(" than")
    outlook = remedy(pair.p, pair.needs, pair.more_listeners)
    return f"Cannot tell yet whether {pair.system_a} or {pair.system_b} {quality}: {outlook}."
