"""From a table of votes to `Results`."""

import warnings
from collections import Counter
from dataclasses import replace

import pandas as pd

from kolisten.evaluation.analysis.comparisons import PAIR, PAIR_COLUMNS, undisputed_verdicts
from kolisten.evaluation.analysis.confusions import confusions
from kolisten.evaluation.analysis.consensus import clip_consensus
from kolisten.evaluation.analysis.counted import count_votes
from kolisten.evaluation.analysis.coverage import clip_counts, coverage, recordings_in
from kolisten.evaluation.analysis.distribution import distribution
from kolisten.evaluation.analysis.doubts import Doubt, doubted, doubtful_groups
from kolisten.evaluation.analysis.entities import entity_accuracy
from kolisten.evaluation.analysis.failures import shared_and_lone, shared_errors, worst_clips
from kolisten.evaluation.analysis.listeners import agreement
from kolisten.evaluation.analysis.measures import is_score
from kolisten.evaluation.analysis.options import Options
from kolisten.evaluation.analysis.results import Counts, Results, Sensitivity
from kolisten.evaluation.analysis.rules import COLUMNS_READ, Rules
from kolisten.evaluation.analysis.suspects import suspects_table
from kolisten.evaluation.analysis.systems import (
    all_pairs,
    compared_measures,
    main_measure,
    system_tables,
    systems_table,
)
from kolisten.evaluation.analysis.words import words_table
from kolisten.evaluation.files.cells import as_text
from kolisten.evaluation.stats.columns import Mask
from kolisten.evaluation.tracking import Track, untracked
from kolisten.evaluation.votes.design import Declared
from kolisten.evaluation.votes.importers.reading import tidy_votes
from kolisten.evaluation.votes.selection import Selection

SYSTEM_COLUMNS = ["votes", "listeners", "score", "score_low", "score_high", "cer", "cer_low", "cer_high", "cer_raw"]


def analyse(
    votes: pd.DataFrame, declared: Declared | None = None, *, watched: bool = False, one_look: bool = False
) -> Results:
    """Results from any table of votes. Raises InputError, a ValueError, for one that cannot be analysed."""
    notes: list[str] = []
    table = tidy_votes(votes, declared or Declared(), notes.append)
    results = replace(analyse_tidy(table, options=Options(watched=watched, one_look=one_look)), notes=tuple(notes))
    if results.design.out_of_range:
        warnings.warn(" ".join(notes), stacklevel=3)
    columns = [name for name in ("system", *PAIR) if name in votes.columns and votes[name].notna().any()]
    if not columns or not all(pd.api.types.is_numeric_dtype(votes[name]) for name in columns):
        return results
    # Systems that were given as numbers stay numbers in the two tables that callers index.
    given = {as_text(cell): cell for name in columns for cell in votes[name].dropna().tolist()}
    pairs = results.pairs.assign(**{name: results.pairs[name].map(given) for name in PAIR})
    return replace(results, systems=results.systems.rename(index=given), pairs=pairs)


def analyse_tidy(table: pd.DataFrame, track: Track = untracked, options: Options | None = None) -> Results:
    options = options or Options()
    counted = count_votes(table, options, track)
    rows, rules, selection = counted.rows, counted.rules, counted.selection
    read = rows.filter([*COLUMNS_READ, *(name for name in rules.measures if name.startswith("score_"))])
    tables, consensus = system_tables(read, rules), clip_consensus(rows)
    measures, comparisons = tables.measures, tables.comparisons
    groups = dict(reversed(list(doubtful_groups(read))))  # of each cause, the first
    clips = clip_counts(rows, options.study, options.skips)
    # The skip of a trial with several clips names the whole trial, which is no system's clip.
    dealt = clips["system"].isin([*measures.index, *(options.study.systems if options.study else ())])
    further = ["score_adjusted", *(name for name in rules.measures if name in ("wer", "fault_rate"))]
    columns = [*SYSTEM_COLUMNS, *(name + end for name in further for end in ("", "_low", "_high"))]
    on_further_scale = comparisons["measure"].astype(str).str.startswith("score_")
    return Results(
        systems=measures[columns].sort_index(),
        pairs=comparisons.loc[~on_further_scale, PAIR_COLUMNS].reset_index(drop=True),
        measures=measures,
        comparisons=comparisons,
        breakdowns=tables.breakdowns,
        distributions={name: distribution(rows, name, selection.design) for name in filter(is_score, rules.measures)},
        ranking=tables.fit.ranking if tables.fit else None,
        order_effect=tables.fit.order_effect if tables.fit else None,
        sensitivities=tuple(_without(cause, groups[cause], read, rules, comparisons) for cause in reversed(groups)),
        words=words_table(rows),
        suspects=suspects_table(read),
        worst_clips=worst_clips(rows),
        consensus=consensus,
        consensus_summary=shared_and_lone(consensus),
        shared_errors=shared_errors(rows, consensus),
        confusions=confusions(rows),
        entities=entity_accuracy(rows),
        listeners=counted.listeners,
        agreement=agreement(rows),
        coverage=coverage(clips[dealt | rules.kind.rates_each_clip]),
        skipped_clips=clips[clips["skips"] > 0].sort_values("skips", ascending=False, kind="stable"),
        counts=_counts(rows, selection, measures),
        rows=rows,
        selection=selection,
        design=selection.design,
        decisions=selection.decisions,
        rules=rules,
        looks=rules.looks,
        margins=rules.margins,
        verdict_measures=rules.measures,
        main_measure=main_measure(rules),
        error_measure=rules.error_measure,
        by_speaker=rules.by_speaker,
        contenders=tuple(sorted(measures.index[~measures["anchor"]])),
    )


def _without(cause: Doubt, votes: Mask, rows: pd.DataFrame, rules: Rules, comparisons: pd.DataFrame) -> Sensitivity:
    rest = rows[~votes]
    found = {name: undisputed_verdicts(rest, rules, name) for name in compared_measures(rules)}
    pairs = all_pairs(found)
    before = {tuple(pair): better for *pair, better in comparisons[[*PAIR, "measure", "better"]].to_numpy().tolist()}
    changed = [
        before.get(tuple(pair)) != better for *pair, better in pairs[[*PAIR, "measure", "better"]].to_numpy().tolist()
    ]
    systems = systems_table(rest, rules, found, list(dict.fromkeys(["cer", "cer_raw", rules.error_measure or "cer"])))
    return Sensitivity(
        cause, int(votes.sum()), rows["listener"][votes].nunique(), systems, pairs.assign(changed=changed)
    )


def _counts(rows: pd.DataFrame, selection: Selection, measures: pd.DataFrame) -> Counts:
    recordings = Counter((system, sentence) for system, sentence, sha256 in recordings_in(rows) if sha256)
    dictations, set_aside = int(rows["errors"].count()), Counter(selection.set_aside)
    return Counts(
        received=selection.received,
        duplicates=set_aside["duplicate"],
        practice=selection.practice,
        attention=selection.attention,
        blank=set_aside["blank"],
        excluded=set_aside["excluded"],
        dodged=set_aside["dodged_checks"],
        screened=set_aside["screened"],
        hasty_dropped=set_aside["hasty"],
        replaced_dropped=set_aside["replaced"],
        votes=len(rows),
        listeners=rows["listener"].nunique(),
        systems=int((~measures["role"].isin(["reference", "anchor"])).sum()),
        sentences=rows["sentence"].nunique(),
        scores=int(rows["score"].count()),
        dictations=dictations,
        stored_counts=dictations - int(rows["scored"].count()),
        repeats=int((~rows["first_hearing"]).sum()),
        simulated=int(rows["simulated"].sum()),
        unblinded=int(rows["unblinded"].sum()),
        withheld=int(rows["withheld"].sum()),
        hasty=int(doubted(rows, "hasty").sum()),
        corrected=selection.corrected,
        on_replaced=selection.on_replaced - set_aside["replaced"],
        replaced_clips=sum(count > 1 for count in recordings.values()),
    )
