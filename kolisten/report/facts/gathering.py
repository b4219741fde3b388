"""Turns `Results` into the facts of a report. docs/reference/results.md describes each of them."""

from dataclasses import replace

import pandas as pd

from kolisten.evaluation.analysis.coverage import skips_of
from kolisten.evaluation.analysis.failures import ClipAnswers
from kolisten.evaluation.analysis.listeners import FLAGS
from kolisten.evaluation.analysis.results import Results, Sensitivity
from kolisten.evaluation.analysis.word_changes import word_changes
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_doubt, scorer_for
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.study.settings import Condition
from kolisten.report.facts import audience, procedure
from kolisten.report.facts.records import (
    Coverage,
    DesignFacts,
    Facts,
    InputFacts,
    Listeners,
    RankingFacts,
    Row,
    ScreeningFacts,
    SensitivityFacts,
    StudyName,
)
from kolisten.report.loading import Origin
from kolisten.report.plain import plain


def gather(results: Results, received: pd.DataFrame, study: Study | None, origin: Origin, given: InputFacts) -> Facts:
    """`received` and the origin's skips are of this study alone."""
    rows, selection, ranking, skips = results.rows, results.selection, results.ranking, origin.skips
    declared = procedure.declarations(rows, study, origin.manifests)
    design = _design(results, procedure.conditions(rows, study, declared))
    if given.new and len(rows) and not (results.counts.dictations or "fault_rate" in design.measures):
        raise InputError("`old` and `new` compare words, which need a dictation or a proofreading test.")
    readings = sorted(rows["readings"].unique()) or [""]
    return Facts(
        study=StudyName(study.id, study.title, study.manifest_sha256) if study else StudyName(selection.study or None),
        simulated=bool(results.counts.simulated),
        input=given,
        scorers=tuple(scorer_for(each, design.language).signature for each in readings),
        design=design,
        counts=results.counts,
        set_aside=plain(dict(selection.set_aside)),
        excluded=plain(selection.excluded),
        screening=ScreeningFacts(selection.screening, plain(selection.screened)),
        procedure=procedure.procedure(results, received, design.measures, study, declared),
        looks=results.looks,
        decisions=plain(results.decisions),
        scales=[{"measure": name, **plain(each)} for name, each in results.distributions.items()],
        systems=plain(results.measures),
        pairs=plain(results.comparisons),
        ranking=RankingFacts(ranking.method, ranking.groups, ranking.smoothed, ranking.baseline) if ranking else None,
        order_effect=plain(results.order_effect),
        breakdowns=plain(results.breakdowns),
        sensitivities=tuple(map(_without, results.sensitivities)),
        worst_clips=[clip_row(clip) for clip in results.worst_clips],
        consensus=plain(results.consensus_summary),
        shared_errors=plain(results.shared_errors),
        confusions=plain(results.confusions),
        entities=plain(results.entities),
        words=plain(results.words),
        word_changes=plain(word_changes(results, given.old, given.new)) if given.new else [],
        suspects=plain(results.suspects),
        listeners=Listeners(
            alpha=plain(results.agreement),
            flags=FLAGS,
            profiles=plain(results.listeners),
            answers=audience.answers(rows, (*([study.settings] if study else []), *declared.settings)),
            checks=audience.checks(received, selection, skips, declared.settings),
        ),
        coverage=Coverage(
            skips is not None, plain(results.coverage), plain(results.skipped_clips), skips_of("practice", skips)
        ),
    )


def clip_row(clip: ClipAnswers) -> Row:
    answers = [
        {"heard": each.heard, "listeners": each.listeners, "cer": each.score.cer, "marks": each.score.heard_marks}
        for each in clip.answers
    ]
    return {**plain(replace(clip, answers=())), "answers": plain(answers)}


def _design(results: Results, conditions: tuple[Condition | None, ...]) -> DesignFacts:
    found, rows = results.design, results.rows
    typed = rows.loc[rows["errors"].notna(), "reference"].unique().tolist()
    declared = None if found.language == DEFAULT_LANGUAGE else found.language
    # The first of a study's separate scales also fills `score`.
    copies = {name for name, distribution in results.distributions.items() if distribution.repeated}
    measures = tuple(name for name in results.verdict_measures if name not in copies)
    return DesignFacts(
        test=found.test.name if found.test else None,
        trial=found.kind.name,
        is_choice=bool(found.test and found.test.is_choice),
        scale_low=found.scale.low,
        scale_high=found.scale.high,
        scale_source=found.scale_source,
        strays=found.out_of_range,
        language=found.language,
        language_source=found.language_source,
        language_doubted=found.language_source != "declared" and bool(language_doubt(typed, declared)),
        hidden_reference=found.hidden_reference,
        measures=measures,
        margins=dict(results.margins),
        conditions=conditions,
        relative=found.kind.relative,
        ranked_by={name: results.ranked_by(name) for name in measures},
        by_speaker=results.by_speaker,
        listening_test=found.test,
        kind=found.kind,
    )


def _without(group: Sensitivity) -> SensitivityFacts:
    changes = int(group.comparisons["changed"].sum())
    return SensitivityFacts(
        group.cause, group.votes, group.listeners, changes, plain(group.systems), plain(group.comparisons)
    )
