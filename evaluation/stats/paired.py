"""The estimator of the tests whose trials compare two systems: CMOS and A/B."""

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.columns import Codes, Floats, floats
from kolisten.evaluation.stats.differences import pair_places
from kolisten.evaluation.stats.fits import Fit, OrderEffect, Ranking, Setup
from kolisten.evaluation.stats.ranking import strengths
from kolisten.evaluation.stats.ratios import differences_from_zero, ratios
from kolisten.evaluation.stats.standard_errors import cluster_codes


def paired_scores(rows: pd.DataFrame, measure: str, setup: Setup) -> Fit:
    """`rows` have `system_a`, which was heard first, `system_b`, and a score that is positive where b was better.

    A pair's difference is the mean of its own votes or, where it has none, what the ranking implies.
    """
    rows = rows.filter(sorted({"system_a", "system_b", measure, *setup.clusters}))[rows[measure].notna()]
    codes, names = pd.factorize(pd.concat([rows["system_a"], rows["system_b"]]), sort=True)
    systems, (first, second) = pd.Index(names, name="system"), np.split(codes, 2)
    score, ways = floats(rows[measure]), cluster_codes(rows, setup.clusters)
    baseline = next((place for place, name in enumerate(names.tolist()) if name == setup.baseline), None)
    ranked = strengths(first, second, score, ways, choices=setup.choices, baseline=baseline)

    pair = pair_places(np.minimum(first, second), np.maximum(first, second), len(systems))
    order, (played, group) = np.sign(first - second), np.unique(pair, return_inverse=True)
    lead, count = score * order, len(ranked.pairs.difference)
    ranked.pairs.put(played, differences_from_zero(ratios(lead, None, group, ways)), np.arange(len(played)))
    outcomes = {"a_wins": lead > 0, "b_wins": lead < 0, "ties": lead == 0}
    return Fit(
        systems=systems,
        values=ranked.values,
        low=ranked.values - ranked.error.margin,
        high=ranked.values + ranked.error.margin,
        freedom=ranked.error.freedom,
        listeners=ranked.error.clusters[0],
        pairs=ranked.pairs,
        details={
            "linked": ranked.pairs.votes > 0,
            "like_sentences": np.zeros(count, bool),
            "votes_apart": np.zeros(count, int),
            "direct": np.bincount(pair, minlength=count) > 0,
            **{name: np.bincount(pair[own], minlength=count) for name, own in outcomes.items()},
        },
        ranking=Ranking(
            method="bradley_terry" if setup.choices else "least_squares",
            groups=tuple(tuple(systems[ranked.group == number]) for number in range(ranked.group.max() + 1)),
            smoothed=ranked.smoothed,
            baseline="" if baseline is None else setup.baseline,
        ),
        order_effect=_order_effect(score, order, group, ways),
    )


def _order_effect(score: Floats, order: Codes, pair: Codes, ways: list[Codes]) -> OrderEffect | None:
    """The intercept of a regression with a term for each pair, so that uneven orders do not bias it."""

    def pair_means(values: Floats | Codes) -> Floats:
        return np.asarray(np.bincount(pair, values) / np.bincount(pair))[pair]

    weight = 1 - pair_means(order) * order  # zero for a pair that was played in one order only
    if not (both := weight > 0).any():
        return None
    lead = pair_means((score - weight @ score / weight.sum()) * order)
    net, together = weight * (score - lead * order), np.zeros(both.sum(), np.intp)
    effect = differences_from_zero(
        ratios(net[both], weight[both], together, [way[both] for way in ways]), balanced=True
    )
    low, high, p = effect.test()
    return OrderEffect(float(effect.difference[0]), float(low[0]), float(high[0]), float(p[0]), int(effect.votes[0]))
