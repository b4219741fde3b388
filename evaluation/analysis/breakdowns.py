"""The systems' estimates for parts of the sentence set."""

from dataclasses import replace

import pandas as pd

from kolisten.evaluation.analysis.coverage import by_clip
from kolisten.evaluation.analysis.measures import COUNTS, DICTATION_MEASURES, measure_table, score_measures
from kolisten.evaluation.analysis.rules import Rules
from kolisten.evaluation.stats.columns import is_filled
from kolisten.evaluation.stats.intervals import named, share
from kolisten.evaluation.stats.standard_errors import LISTENERS_AND_SENTENCES
from kolisten.evaluation.stats.stratified import weighted_draws

_BY = ["group", "system"]


def breakdowns(rows: pd.DataFrame, rules: Rules) -> dict[str, pd.DataFrame]:
    """By (group, system), for those of `category`, `tag`, `speaker`, `numbers` and `held_out` that apply.

    Comparisons and proofreading have no plain means, and are broken down by speaker alone.
    """
    if not (rules.kind.relative or rules.kind.seeks_faults):
        return _plain_means(rows.reset_index(drop=True), rules)
    if (spoken := rows[is_filled(rows["speaker"])]).empty:
        return {}
    estimates = _rankings(spoken, rules) if rules.kind.relative else _fault_rates(rows)
    clips = by_clip(spoken, ["speaker", "system", "sentence"]).rename(columns={"speaker": "group"})
    return {"speaker": _counts(clips).join(estimates.rename_axis(_BY))}


def _plain_means(rows: pd.DataFrame, rules: Rules) -> dict[str, pd.DataFrame]:
    scores = score_measures(rows)
    brief, full = [*scores, "cer", "cer_raw"], [*scores, *DICTATION_MEASURES]
    held_out = rows["held_out"].map({False: "public", True: "held out"})
    groupings = {
        "category": (rows["category"], brief, True),
        "tag": (rows["tags"].explode().dropna(), brief, True),
        "speaker": (rows["speaker"], brief, True),
        "numbers": (rows["numbers"], full, (rows["numbers"] == "with numbers").any()),
        "held_out": (held_out, full, rows["held_out"].any()),
    }
    tables = {}
    for name, (groups, measures, applies) in groupings.items():
        if applies and len(groups := groups[groups != ""]):
            counts = COUNTS if measures is full else COUNTS[:4]
            part = rows.loc[groups.index, ["listener", "system", "sentence", "speaker", *scores, *counts]]
            part = part.assign(group=groups.astype("str").array)
            clusters = LISTENERS_AND_SENTENCES if name == "speaker" else rules.setup.clusters
            tables[name] = _counts(part).join(measure_table(part, measures, _BY, clusters, rules.scale))
    return tables


def _rankings(rows: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """Each speaker's votes are ranked as all the votes are."""
    setup = replace(rules.setup, clusters=LISTENERS_AND_SENTENCES)
    votes = rows[["speaker", "listener", "sentence", "system_a", "system_b", "score"]]
    fits = {speaker: rules.kind.estimate(own, "score", setup) for speaker, own in votes.groupby("speaker")}
    ends = {
        speaker: pd.DataFrame({"value": fit.values, "low": fit.low, "high": fit.high}, fit.systems)
        for speaker, fit in fits.items()
    }
    return named(pd.concat(ends), "score")


def _fault_rates(rows: pd.DataFrame) -> pd.DataFrame:
    drawn = weighted_draws(rows)
    weighted = drawn.assign(fault=drawn["fault"] * drawn["weight"])
    return named(share(weighted, "fault", "weight", ["speaker", "system"]), "fault_rate")


def _counts(clips: pd.DataFrame) -> pd.DataFrame:
    return clips.groupby(_BY).agg(votes=("sentence", "size"), sentences=("sentence", "nunique"))
