"""Which of two systems is better on a measure, and what it would take to tell where that is still open."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.doubts import doubtful_groups
from kolisten.evaluation.analysis.measures import RATIOS, is_score, measure_of
from kolisten.evaluation.analysis.rules import COLUMNS_READ, Rules
from kolisten.evaluation.stats.columns import Mask
from kolisten.evaluation.stats.fits import Fit
from kolisten.evaluation.stats.matched import matched_rates
from kolisten.evaluation.stats.standard_errors import ALPHA

PAIR = ["system_a", "system_b"]
PAIR_COLUMNS = [*PAIR, "measure", "difference", "low", "high", "p"]
_COLUMNS = [*PAIR_COLUMNS, "better", "state", "alike", "bound", "votes", "needs", "more_listeners"]


@dataclass(frozen=True)
class Verdicts:
    fit: Fit | None  # None where no vote has the measure
    pairs: pd.DataFrame


def compare(rows: pd.DataFrame, rules: Rules, measure: str) -> pd.DataFrame:
    """Every pair of systems on one measure. docs/reference/results.md describes the columns."""
    return verdicts(rows, rules, measure).pairs


def verdicts(rows: pd.DataFrame, rules: Rules, measure: str) -> Verdicts:
    """A verdict is `disputed`, and does not stand, if the votes without some doubtful group settle its opposite."""
    rows = rows.filter(sorted({*COLUMNS_READ, measure}))
    found = undisputed_verdicts(rows, rules, measure)
    pairs, margin = found.pairs, rules.margins.get(measure, 0)
    if not pairs["state"].isin(["better", "alike"]).any():
        return found
    disputed = np.zeros(len(pairs), bool)
    for _, votes in doubtful_groups(rows):
        rest = pairs[PAIR].merge(undisputed_verdicts(rows[~votes], rules, measure).pairs, how="left")
        reversed_ = pairs["better"].notna() & rest["better"].notna() & (rest["better"] != pairs["better"])
        unlike = pairs["alike"] & rest["better"].notna() & ((rest["low"] > margin) | (rest["high"] < -margin))
        disputed |= (reversed_ | unlike).to_numpy(bool)
    pairs.loc[disputed, ["better", "state", "alike"]] = None, "disputed", False
    return found


def undisputed_verdicts(rows: pd.DataFrame, rules: Rules, measure: str) -> Verdicts:
    if (fit := fit_systems(rows, rules, measure)) is None:
        return Verdicts(None, pd.DataFrame(columns=_COLUMNS).astype(dict.fromkeys(PAIR_COLUMNS[3:], float)))
    (a, b), looks = np.triu_indices(len(fit.systems), 1), rules.looks

    def in_play(left_out: frozenset[str]) -> Mask:
        return np.asarray(~fit.systems.isin(left_out)[a] & ~fit.systems.isin(left_out)[b])

    heard = in_play(rules.unheard)
    pairs = fit.pairs.only(heard)
    # A pair that was abandoned can never be settled, so it must not raise the bar for the others for ever.
    sequential = looks.sequential | ~in_play(looks.retired)
    low, high, p = pairs.test(sequential, list(map(in_play, looks.rounds)))
    # A rate can pass 1, but with few listeners the sequential test would take it to thousands of per cent.
    ordinary_reach = np.abs(pairs.difference) + np.maximum(pairs.below, pairs.above)
    limit = np.fmax(1, ordinary_reach) if measure in RATIOS else widest_difference(rows, rules, measure)
    low, high, margin = np.maximum(low, -limit), np.minimum(high, limit), rules.margins.get(measure, 0)
    settled, alike, names = p < ALPHA, (low > -margin) & (high < margin), fit.systems.to_numpy(object)
    leader = np.where((pairs.difference > 0) == is_score(measure), names[a], names[b])
    states = {
        "unheard": ~heard,
        "apart": np.isnan(pairs.freedom),
        "too_few": np.isnan(p),
        "better": settled,
        "alike": alike,
    }
    state = np.select(list(states.values()), list(states), "open")

    needs, more = np.full(len(p), None), np.full(len(p), np.nan)
    needs[state == "too_few"] = np.where(pairs.spare_sentences < 0, "sentences", "listeners")[state == "too_few"]
    if (undecided := state == "open").any():
        sentences_limit, more[undecided] = pairs.listeners_needed(undecided, sequential)
        needs[undecided] = np.where(sentences_limit, "sentences", "listeners")
    cells = (
        *(fit.systems[a], fit.systems[b], measure, pairs.difference, low, high, p),
        pd.Series(np.where(settled, leader, np.full(len(p), None)), dtype=object),
        *(state, alike, sequential, pairs.votes.astype(int), pd.Series(needs, dtype=object), pd.array(more, "Int64")),
    )
    shares = {"preference": pairs.difference, "preference_low": low, "preference_high": high}
    preferences = {name: (1 + lead) / 2 for name, lead in shares.items() if rules.setup.choices}
    return Verdicts(fit, pd.DataFrame(dict(zip(_COLUMNS, cells, strict=True)) | fit.details | preferences))


def widest_difference(rows: pd.DataFrame, rules: Rules, name: str) -> float:
    """The largest that a measure allows. In a comparison, a vote is itself a difference."""
    measure = measure_of(rows, name, rules.scale)
    return measure.high if rules.kind.relative else measure.high - measure.low


def rank_ranges(comparisons: pd.DataFrame, systems: pd.Index) -> pd.DataFrame:
    """The `best` and `worst` rank that each can have among these systems, given one measure's settled comparisons."""
    settled = comparisons[comparisons["better"].notna() & comparisons[PAIR].isin(list(systems)).all(axis="columns")]
    worse = settled["system_b"].where(settled["better"] == settled["system_a"], settled["system_a"])
    wins, losses = (names.value_counts().reindex(systems, fill_value=0) for names in (settled["better"], worse))
    return pd.DataFrame({"best": 1 + losses, "worst": len(systems) - wins}).astype("Int64")


def fit_systems(rows: pd.DataFrame, rules: Rules, measure: str) -> Fit | None:
    """None where no vote has the measure."""
    answers = RATIOS[measure][0] if measure in RATIOS else measure if is_score(measure) else "fault"
    if answers not in rows or rows[answers].isna().all():
        return None
    if measure in RATIOS:
        return matched_rates(rows, *RATIOS[measure], rules.setup)
    return rules.kind.estimate(rows, measure, rules.setup)
