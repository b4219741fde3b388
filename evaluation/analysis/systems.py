"""The table of systems: their counts, estimates and ranks, best first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.breakdowns import breakdowns
from kolisten.evaluation.analysis.comparisons import PAIR, Verdicts, rank_ranges, verdicts
from kolisten.evaluation.analysis.coverage import by_clip
from kolisten.evaluation.analysis.measures import (
    DICTATION_MEASURES,
    RATIOS,
    is_score,
    measure_of,
    measure_table,
    ranked_by,
    score_measures,
)
from kolisten.evaluation.analysis.rules import Rules
from kolisten.evaluation.stats.columns import Floats, floats
from kolisten.evaluation.stats.fits import Fit
from kolisten.evaluation.stats.intervals import named
from kolisten.evaluation.stats.sequential import widening

FEWEST_VOTES_TO_RANK = 10


@dataclass(frozen=True)
class SystemTables:
    measures: pd.DataFrame
    comparisons: pd.DataFrame
    breakdowns: dict[str, pd.DataFrame]
    fit: Fit | None  # on the main measure


def system_tables(rows: pd.DataFrame, rules: Rules) -> SystemTables:
    """From the `COLUMNS_READ` of the rows that count."""
    found = {name: verdicts(rows, rules, name) for name in compared_measures(rules)}
    measures = systems_table(rows, rules, found, DICTATION_MEASURES)
    return SystemTables(measures, all_pairs(found), breakdowns(rows, rules), found[main_measure(rules)].fit)


def main_measure(rules: Rules) -> str:
    return rules.measures[0] if rules.measures else rules.kind.measures[0]


def compared_measures(rules: Rules) -> list[str]:
    """Where words lead, characters are compared too."""
    return list(dict.fromkeys([main_measure(rules), *rules.measures, "cer"]))


def all_pairs(found: Mapping[str, Verdicts]) -> pd.DataFrame:
    tables = [each.pairs for each in found.values()]
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)


def systems_table(
    rows: pd.DataFrame, rules: Rules, found: Mapping[str, Verdicts], rates: Sequence[str]
) -> pd.DataFrame:
    """With the scores, these `rates`, and the estimates and ranks that go with the verdicts that were `found`."""
    table, scores, main = _counts(rows, rules), score_measures(rows), main_measure(rules)
    plain = measure_table(rows, [*scores, *rates], clusters=rules.setup.clusters, scale=rules.scale)
    table = table.join(plain)
    for name in dict.fromkeys([*scores, *(name for name in found if name not in RATIOS)]):
        estimates = _estimates(rows, rules, name, found.get(name)).reindex(table.index)
        table = table.join(named(estimates, ranked_by(name)))
        if rules.kind.relative:  # no vote is of one system, so there is no plain mean
            table[[name, f"{name}_low", f"{name}_high"]] = estimates
    for name, each in found.items():
        if each.fit and not is_score(name) and name in table:
            ends = [f"{name}_low", f"{name}_high"]
            table[ends] = _rate_limits(table[[name, *ends]], each.fit, each.pairs)

    listed = table.index[~table["role"].isin(["reference", "anchor"])]
    for name, each in found.items():
        ranked = listed.intersection(table[ranked_by(name)].dropna().index)
        table = table.join(rank_ranges(each.pairs, ranked).add_prefix(f"{name}_rank_"))
    provisional = table[f"{ranked_by(main)}_low"].isna() | (table["votes"] < FEWEST_VOTES_TO_RANK)
    provisional |= table.index.isin(rules.unheard)
    ranks = rank_ranges(found[main].pairs, table.index[~provisional & ~table["anchor"]])
    table = table.assign(provisional=provisional).join(ranks.add_prefix("rank_"))

    # A rate is not adjusted, so its verdicts come first.
    order = [*([f"{main}_rank_best"] if main in RATIOS else []), ranked_by(main), rules.error_measure or "cer"]
    order = [name for name in dict.fromkeys(order) if name in table]
    return table.sort_values(order, ascending=[not is_score(name) for name in order], kind="stable")


def _counts(rows: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    systems = by_clip(rows, ["system", "listener", "sentence", "errors", "time"]).groupby("system")
    counts = systems.agg(
        votes=("listener", "size"),
        listeners=("listener", "nunique"),
        sentences=("sentence", "nunique"),
        dictations=("errors", "count"),
        first_vote=("time", "min"),
    )
    roles = pd.Series(list(map(rules.role, counts.index)), counts.index, object)
    return counts.assign(anchor=roles.notna(), role=roles)


def _estimates(rows: pd.DataFrame, rules: Rules, name: str, found: Verdicts | None) -> pd.DataFrame:
    """Each system's `value`, `low` and `high`. An adjusted score's interval is by the same test as its verdicts."""
    if found is None or (fit := found.fit) is None:
        return pd.DataFrame(columns=["value", "low", "high"], dtype=float)
    sequential = is_score(name) & (rules.looks.sequential | fit.systems.isin(rules.looks.retired))
    wider = widening(fit.freedom, fit.listeners, sequential)
    below, above = (fit.values - fit.low) * wider, (fit.high - fit.values) * wider
    if fit.ranking:
        margins = np.where(fit.systems == fit.ranking.baseline, 0, below)
        below = above = _agreeing_with_verdicts(fit, margins, found.pairs)
    bounds = measure_of(rows, name, None if rules.setup.choices else rules.scale)  # log-odds have none
    low = np.maximum(fit.values - below, np.minimum(bounds.low, fit.values))
    high = np.minimum(fit.values + above, np.maximum(bounds.high, fit.values))
    return pd.DataFrame({"value": fit.values, "low": low, "high": high}, fit.systems)


def _rate_limits(rates: pd.DataFrame, fit: Fit, pairs: pd.DataFrame) -> Floats:
    """A rate has its ordinary interval, unless that would part two systems that the sequential test leaves open."""
    rate, low, high = rates.to_numpy(float).T
    unsettled = pairs[(pairs["state"] == "open") & pairs["bound"]]
    a, b = (rates.index.get_indexer(pd.Index(unsettled[side])) for side in PAIR)
    if ((low[a] > high[b]) | (low[b] > high[a])).any():
        wider = floats(pd.Series(widening(fit.freedom, fit.listeners, True), fit.systems).reindex(rates.index))
        low, high = np.maximum(rate - (rate - low) * wider, 0), np.minimum(rate + (high - rate) * wider, high.clip(1))
    return np.column_stack([low, high])


def _agreeing_with_verdicts(fit: Fit, margins: Floats, pairs: pd.DataFrame) -> Floats:
    """A ranking's values mean only their differences, so the intervals of a pair that is open are widened to meet.

    Two systems that are settled, with no others, get intervals that are as far apart as the pair's is from zero.
    """
    a, b = np.triu_indices(len(margins), 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        touching = np.abs(fit.values[a] - fit.values[b]) / (margins[a] + margins[b])
    if pairs["state"].tolist() == ["better"] and touching[0] <= 1:
        size, ends = abs(fit.pairs.difference[0]), np.abs(pairs[["low", "high"]].to_numpy())
        return np.asarray(margins * touching * (1 - ends.min() / size))
    needed = np.where(pairs["state"].isin(["open", "disputed"]) & np.isfinite(touching), 1.01 * touching, 1)
    wider = np.ones(len(margins))
    for side in (a, b):
        np.maximum.at(wider, side, needed)
    return margins * wider
