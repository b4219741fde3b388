"""Which of two systems is better, and what it would take to tell where that is still open."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from kolisten.evaluation.analysis.measures import is_score
from kolisten.evaluation.analysis.options import Rules
from kolisten.evaluation.stats.columns import Floats, Mask
from kolisten.evaluation.stats.differences import PairDifferences, critical_t
from kolisten.evaluation.stats.intervals import Estimates
from kolisten.evaluation.stats.standard_errors import ALPHA
from kolisten.evaluation.study.scales import Measure

PAIR_COLUMNS = ["system_a", "system_b", "measure", "difference", "low", "high", "p"]
POWER = 0.8
_GROWTH = np.geomspace(1.05, 50, 80)  # multiples of the present number of listeners that are tried
_FEWEST_TO_BLAME_SENTENCES = 8  # listeners; fewer cannot tell their own variance from that of the sentences


def pairs_of(estimates: Estimates, measure: str) -> pd.DataFrame:
    pairs = estimates.differences().rename(columns={"a": "system_a", "b": "system_b"})
    return pairs.assign(measure=measure)[PAIR_COLUMNS]


def judge(
    gaps: PairDifferences,
    systems: pd.Index,
    measure: Measure,
    widest: float,
    rules: Rules,
    offered: Iterable[Mask] = (),
) -> pd.DataFrame:
    """For every pair of the systems: PAIR_COLUMNS, `better` (a system, or None), `state`, `alike`, `bound`, `votes`.

    `offered` marks the systems of each line-up that was dealt.
    """
    a, b = np.triu_indices(len(systems), 1)
    retired = systems.isin(rules.looks.retired)
    bound = rules.looks.bound | retired[a] | retired[b]
    # A pair that was abandoned can never be settled, so it must not raise the bar for the others for ever.
    rounds = [dealt[a] & dealt[b] for dealt in offered if not dealt.all() and (dealt | retired).all()]
    low, high, p = gaps.test(bound, rounds)
    # A rate can pass 1, but with few listeners the bound would take it to thousands of per cent.
    ordinary_reach = np.abs(gaps.difference) + np.maximum(gaps.below, gaps.above)
    limit = widest if is_score(measure.name) else np.fmax(1, ordinary_reach)
    low, high = np.maximum(low, -limit), np.minimum(high, limit)
    margin = rules.margins.get(measure.name, 0)
    settled, alike = p < ALPHA, (low > -margin) & (high < margin)
    names = systems.to_numpy(object)
    leader = np.where((gaps.difference > 0) == measure.higher_is_better, names[a], names[b])
    state = np.select([gaps.votes == 0, np.isnan(p), settled, alike], ["apart", "too_few", "better", "alike"], "open")
    figures = systems[a], systems[b], measure.name, gaps.difference, low, high, p
    return pd.DataFrame(
        {
            **dict(zip(PAIR_COLUMNS, figures, strict=True)),
            "better": pd.Series(np.where(settled, leader, np.full(len(p), None)), dtype=object),
            "state": state,
            "alike": alike,
            "bound": bound,
            "votes": gaps.votes.astype(int),
        }
    )


def with_outlook(pairs: pd.DataFrame, gaps: PairDifferences) -> pd.DataFrame:
    """Adds `needs`, `more_listeners` and an English `verdict` to the pairs that `judge` gave.

    `needs` is "listeners" or "sentences" for a pair that is open or has no interval, and otherwise None.
    """
    state = pairs["state"].to_numpy()
    needs, more = np.full(len(pairs), None), np.full(len(pairs), np.nan)
    needs[state == "too_few"] = np.where(gaps.spare_sentences < 0, "sentences", "listeners")[state == "too_few"]
    if (undecided := state == "open").any():
        sentences_limit, more[undecided] = _what_would_settle(gaps, undecided, pairs["bound"].to_numpy())
        needs[undecided] = np.where(sentences_limit, "sentences", "listeners")
    pairs = pairs.assign(needs=pd.Series(needs, dtype=object), more_listeners=pd.Series(more).astype("Int64"))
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


def remedy(p: float | None, needs: str | None, more_listeners: int | None) -> str:
    """What an open comparison is waiting for, as a clause."""
    if pd.isna(p):
        return f"there are too few {needs} for an interval" if needs else "no votes compare them"
    if needs == "sentences":
        return "more sentences are needed, as more listeners alone would not settle it"
    if pd.isna(more_listeners):
        return "the votes so far do not show how many more listeners it would take"
    return f"about {more_listeners:,} more listener{'' if more_listeners == 1 else 's'} should settle it"


def _what_would_settle(gaps: PairDifferences, undecided: Mask, bound: Mask) -> tuple[Mask, Floats]:
    """Whether sentences are the obstacle, and how many more listeners give an 80% chance of showing the difference.

    It supposes that each difference is truly as large as it looks. The number is NaN where none is enough.
    """
    gap, error, floor, listeners, sentences = (
        column[undecided, None]
        for column in (np.abs(gaps.difference), gaps.error, gaps.sentence_variance, gaps.listeners, gaps.sentences)
    )
    freedom = np.minimum(listeners * _GROWTH, sentences) - 1
    # Holm's correction asks this much of the first open pair to be settled.
    t = critical_t(ALPHA / len(gap), freedom, listeners * _GROWTH, bound[undecided, None])
    shrinking = error**2 - floor
    enough = (gap > 1e-9) & (gap >= (t + special.stdtrit(freedom, POWER)) * np.sqrt(floor + shrinking / _GROWTH))
    reachable = enough.any(axis=1)
    extra = listeners[:, 0] * (_GROWTH[enough.argmax(axis=1)] - 1)
    step = 10 ** np.maximum(np.floor(np.log10(extra)) - 1, 0)  # two digits are all that the estimate is worth
    telling = (gap > 1e-9) & (listeners >= _FEWEST_TO_BLAME_SENTENCES)
    sentences_limit = ~reachable & (telling & (floor > shrinking / _GROWTH[-1]))[:, 0]
    return sentences_limit, np.where(reachable, np.ceil(extra / step) * step, np.nan)


def _verdict(pair: Any) -> str:
    if pair.better is not None:
        worse = pair.system_b if pair.better == pair.system_a else pair.system_a
        return f"{pair.better} {beats(pair.measure)} {worse}."
    if pair.alike:
        return f"{pair.system_a} and {pair.system_b} differ by less than the declared margin."
    quality = beats(pair.measure).removesuffix(" than")
    outlook = remedy(pair.p, pair.needs, pair.more_listeners)
    return f"Cannot tell yet whether {pair.system_a} or {pair.system_b} {quality}: {outlook}."
