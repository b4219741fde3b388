"""Turns an analysis into the facts of a report. docs/reference/results.md describes each of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from kolisten.evaluation.analysis.analyse import Results, Sensitivity
from kolisten.evaluation.analysis.comparisons import rank_ranges
from kolisten.evaluation.analysis.confusions import confusions
from kolisten.evaluation.analysis.coverage import clip_counts, coverage, recordings_in, skips_of
from kolisten.evaluation.analysis.distribution import distribution
from kolisten.evaluation.analysis.failures import ClipAnswers
from kolisten.evaluation.analysis.measures import is_score
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_doubt
from kolisten.evaluation.stats.distinct import distinct_rows
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.study.settings import Condition
from kolisten.report.facts import Counts, Coverage, DesignFacts, Row, Rows, Without
from kolisten.report.plain import plain

MOST_CONFUSIONS = 10  # of syllables, and of their parts, for each system
_PAIR = ["system_a", "system_b", "measure"]


def counts(analysis: Results) -> Counts:
    rows, selection = analysis.rows, analysis.selection
    recordings = Counter((system, sentence) for system, sentence, sha256 in recordings_in(rows) if sha256)
    dictations = int(rows["errors"].count())
    return Counts(
        received=selection.received,
        duplicates=selection.duplicates,
        practice=selection.practice,
        attention=selection.attention,
        blank=selection.blank,
        excluded=sum(exclusion.votes for exclusion in selection.excluded),
        dodged=sum(selection.dodged.values()),
        screened=sum({each.listener: each.votes for each in selection.screened}.values()),
        hasty_dropped=selection.hasty_dropped,
        replaced_dropped=selection.on_replaced if selection.replaced_dropped else 0,
        votes=len(rows),
        listeners=rows["listener"].nunique(),
        systems=len(analysis.measures),
        sentences=rows["sentence"].nunique(),
        scores=int(rows["score"].count()),
        dictations=dictations,
        stored_counts=dictations - int(rows["scored"].count()),
        repeats=int((~rows["first_hearing"]).sum()),
        simulated=int(rows["simulated"].sum()),
        unblinded=int(rows["unblinded"].sum()),
        withheld=int(rows["withheld"].sum()),
        hasty=int(analysis.doubtful_votes["hasty"].sum()),
        corrected=selection.corrected,
        on_replaced=0 if selection.replaced_dropped else selection.on_replaced,
        replaced_clips=sum(count > 1 for count in recordings.values()),
    )


def design(analysis: Results, conditions: tuple[Condition | None, ...]) -> DesignFacts:
    found, rows = analysis.design, analysis.rows
    typed = list(
        dict.fromkeys(text for (text,) in distinct_rows(rows, ["reference"], rows["errors"].notna().to_numpy())[1])
    )
    declared = None if found.language == DEFAULT_LANGUAGE else found.language
    return DesignFacts(
        test=found.test.name if found.test else None,
        trial=found.trial,
        is_choice=bool(found.test and found.test.is_choice),
        scale_low=found.scale.low,
        scale_high=found.scale.high,
        scale_source=found.scale_source,
        strays=found.strays,
        language=found.language,
        language_source=found.language_source,
        language_doubted=found.language_source != "declared" and bool(language_doubt(typed, declared)),
        hidden_reference=found.hidden_reference,
        measures=tuple(name for name in analysis.verdict_measures if not _repeats_a_scale(analysis, name)),
        margins=dict(analysis.margins),
        conditions=conditions,
    )


def results(analysis: Results) -> dict[str, Any]:
    """The tables that `kolisten verify` can work out again from an audit folder."""
    comparisons, systems = analysis.comparisons, _with_roles(analysis.measures, analysis)
    for measure in dict.fromkeys([*analysis.verdict_measures, "cer"]):
        ranks = rank_ranges(comparisons[comparisons["measure"] == measure], systems.index[systems[measure].notna()])
        systems = systems.join(ranks.add_prefix(f"{measure}_rank_").astype("Int64"))
    order = ["score", analysis.error_measure or "cer"]
    return {
        "systems": plain(systems.sort_values(order, ascending=[False, True], kind="stable")),
        "pairs": plain(comparisons),
        "breakdowns": plain(analysis.breakdowns),
    }


def scales(analysis: Results) -> Rows:
    return [
        {
            "measure": name,
            "repeated": _repeats_a_scale(analysis, name),
            **plain(distribution(analysis.rows, name, analysis.design)),
        }
        for name in filter(is_score, analysis.verdict_measures)
    ]


def without(analysis: Results, sensitivity: Sensitivity) -> Without:
    rest = sensitivity.without
    systems = rest.systems if set(analysis.verdict_measures) <= set(rest.systems.columns) else rest.measures
    systems = _with_roles(systems.assign(anchor=~systems.index.isin(rest.contenders)), analysis)
    changed = set(sensitivity.changed[_PAIR].itertuples(index=False, name=None))
    pairs = [{**pair, "changed": tuple(pair[name] for name in _PAIR) in changed} for pair in plain(rest.comparisons)]
    return Without(sensitivity.cause, sensitivity.votes, sensitivity.listeners, len(changed), plain(systems), pairs)


def commonest_confusions(rows: pd.DataFrame) -> Rows:
    found: list[Row] = []
    listed: Counter[tuple[str, bool]] = Counter()
    for system, part, expected, heard, votes, sentences in confusions(rows, ~rows["withheld"].to_numpy()):
        if listed[kind := (system, part == "syllable")] < MOST_CONFUSIONS:
            listed[kind] += 1
            found.append(
                {"system": system, "part": part, "expected": expected, "heard": heard}
                | {"count": votes, "sentences": sentences}
            )
    return found


def clip_row(clip: ClipAnswers) -> Row:
    answers = [
        {"heard": each.heard, "listeners": each.listeners, "cer": each.score.cer, "marks": each.score.heard_marks}
        for each in clip.answers
    ]
    return {**plain(replace(clip, answers=())), "answers": plain(answers)}


def clip_coverage(analysis: Results, study: Study | None, skips: pd.DataFrame | None) -> Coverage:
    clips = clip_counts(analysis.rows, study, skips)
    skipped = clips[clips["skips"] > 0].sort_values("skips", ascending=False, kind="stable")
    # The skip of a comparison or of a MUSHRA trial names the whole trial, which is no system's clip.
    dealt = {*analysis.measures.index, *(study.systems if study else ())}
    systems = coverage(clips).loc[lambda table: table.index.isin(dealt) | (analysis.design.trial == "rating")]
    return Coverage(skips is not None, plain(systems), plain(skipped), skips_of("practice", skips))


def _repeats_a_scale(analysis: Results, measure: str) -> bool:
    """The first of a study's separate scales also fills `score`."""
    rows, others = analysis.rows, analysis.verdict_measures[1:]
    return measure == "score" and any(rows["score"].equals(rows[other]) for other in filter(is_score, others))


def _with_roles(systems: pd.DataFrame, analysis: Results) -> pd.DataFrame:
    """Says what each system that is no contender is."""
    hidden = analysis.design.hidden_reference

    def role(name: str) -> str:
        if name == hidden:
            return "reference"
        return "anchor" if hidden and name.casefold().startswith("anchor") else "human"

    roles: Sequence[str | None] = [role(str(name)) if anchor else None for name, anchor in systems["anchor"].items()]
    return systems.assign(role=pd.Series(roles, systems.index, object))
