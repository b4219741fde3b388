"""Gathers everything that a report says. Its facts are the same in every language, and its words are made from them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from kolisten.environment import Environment
from kolisten.evaluation.analysis.analyse import Results, analyse_tidy
from kolisten.evaluation.analysis.entities import entity_accuracy
from kolisten.evaluation.analysis.failures import shared_and_lone, shared_errors, worst_clips
from kolisten.evaluation.analysis.listeners import FLAGS
from kolisten.evaluation.analysis.options import Options
from kolisten.evaluation.asr.results import AsrResults, analyse_asr
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.tracking import Track, untracked
from kolisten.evaluation.votes.importers.reading import keep_where, tidy_votes
from kolisten.evaluation.votes.selection import of_present_test, studies_in
from kolisten.evaluation.votes.withheld import mark_withheld
from kolisten.report import audience, procedure, sections
from kolisten.report.asr import asr_json
from kolisten.report.facts import Facts, Input, Listeners, RankingFacts, Screening, StudyName
from kolisten.report.loading import Loaded, Origin, Request, Warn, load
from kolisten.report.plain import plain
from kolisten.report.translation import ReportLanguage, written_in
from kolisten.report.votes_hash import votes_sha256
from kolisten.report.words import Words, with_verdicts, words_for

FORMAT = 1
_NOT_VOTES = ("practice", "attention")


@dataclass(frozen=True)
class Report:
    """`dataclasses.replace(report, language="ko")` gives the same report in Korean, with nothing computed again."""

    results: Results = field(repr=False)
    study: Study | None = field(repr=False)
    asr_results: AsrResults = field(repr=False)
    facts: Facts = field(repr=False)
    language: ReportLanguage = "en"

    @property
    def analysis(self) -> Results:
        return self.results

    @property
    def asr(self) -> AsrResults:
        return self.asr_results

    @property
    def study_name(self) -> StudyName:
        return self.facts.study

    @property
    def input(self) -> Input:
        return self.facts.input

    @property
    def votes_sha256(self) -> str:
        return self.facts.input.votes_sha256

    @cached_property
    def words(self) -> Words:
        with written_in(self.language):
            return words_for(self.facts)

    @cached_property
    def parts(self) -> dict[str, Any]:
        """Facts and words by their keys in report.json, which are also their names in the templates."""
        with written_in(self.language):
            facts, asr = vars(with_verdicts(self.facts)), asr_json(self.asr_results)
        return {"format": FORMAT, "report_language": self.language, **facts, **plain(asr), **vars(self.words)}

    @cached_property
    def document(self) -> dict[str, Any]:
        """The content of report.json."""
        return {key: plain(part) for key, part in self.parts.items()}


def build_report(
    votes: pd.DataFrame, study: Study | None = None, skips: pd.DataFrame | None = None, language: ReportLanguage = "en"
) -> Report:
    """The report on any table of votes, with nothing declared about it."""
    return report_on(Loaded(tidy_votes(votes), study, Origin(skips=skips)), Request(language=language))


def make_report(environment: Environment, request: Request, warn: Warn, track: Track = untracked) -> Report:
    return report_on(load(environment, request, warn), request, track)


def live_report(table: pd.DataFrame, study: Study, origin: Origin, language: ReportLanguage = "en") -> Report:
    """The organiser's report on a tidy table, which is watched. It is of the test that the study runs now."""
    earlier = (table["study"] == study.id) & ~of_present_test(table, study)
    # The first release recorded every study as Korean, so the study's own word on its language comes first.
    table = (table[~earlier] if earlier.any() else table).assign(language=study.settings.language)
    loaded = Loaded(table, study, replace(origin, other_tests=int(earlier.sum())))
    return report_on(loaded, Request(watched=True, language=language))


def results_of(loaded: Loaded, request: Request, track: Track = untracked) -> Results:
    """The figures alone, as the gate needs them."""
    return _analysed(_chosen(loaded, request)[1], loaded, request, track)


def report_on(loaded: Loaded, request: Request, track: Track = untracked) -> Report:
    """The votes and skips of any other study are left out, and the report says so."""
    study, origin = loaded.study, loaded.origin
    study_id = study.id if study else request.study_id
    others = {name: votes for name, votes in studies_in(loaded.table).items() if study_id and name != study_id}
    marked, kept = _chosen(loaded, request)
    filtered_out = int((~marked["kind"].isin(_NOT_VOTES)).sum() - (~kept["kind"].isin(_NOT_VOTES)).sum())
    given = Input(
        origin.file_sha256, votes_sha256(kept), others, tuple(request.where), filtered_out, origin.other_tests
    )
    analysis = _analysed(kept, loaded, request, track)
    name = StudyName(
        study_id or analysis.selection.study or None,
        study.title if study else None,
        study.manifest_sha256 if study else None,
    )
    facts = _facts(analysis, kept[["listener", "kind"]], study, origin, name, given)
    return Report(analysis, study, analyse_asr(study, analysis, request.lower_is_better), facts, request.language)


def _chosen(loaded: Loaded, request: Request) -> tuple[pd.DataFrame, pd.DataFrame]:
    table, study = loaded.table, loaded.study
    if study_id := study.id if study else request.study_id:
        table = table[table["study"].isin([study_id, ""])]
    # Withholding is decided from all the votes, so it comes before the filter.
    marked = _with_marks_of(study, table) if study else table
    return marked, keep_where(marked, request.where)


def _analysed(table: pd.DataFrame, loaded: Loaded, request: Request, track: Track) -> Results:
    options = Options(
        loaded.study, request.watched, loaded.origin.decisions, request.margins, not request.keep_replaced
    )
    return analyse_tidy(table, track, options)


def _facts(
    analysis: Results, received: pd.DataFrame, study: Study | None, origin: Origin, name: StudyName, given: Input
) -> Facts:
    rows, selection, ranking, skips = analysis.rows, analysis.selection, analysis.ranking, origin.skips
    if skips is not None and len(skips) and name.id:
        skips = skips[skips["study"] == name.id]
    declared = procedure.declarations(rows, study, origin.manifests)
    design = sections.design(analysis, procedure.conditions(rows, study, declared))
    sensitivities = tuple(sections.without(analysis, each) for each in analysis.sensitivities)
    asked = (*([study.settings] if study else []), *declared.settings)
    return Facts(
        study=name,
        simulated=bool(rows["simulated"].any()),
        input=given,
        scorers=tuple(
            scorer_for(readings, design.language).signature for readings in sorted(rows["readings"].unique()) or [""]
        ),
        design=design,
        counts=sections.counts(analysis),
        excluded=plain(selection.excluded),
        screening=Screening(selection.screening, plain(selection.screened)),
        procedure=procedure.procedure(rows, analysis.design, design.measures, study, declared),
        looks=analysis.looks,
        decisions=plain([decision for decision in origin.decisions if decision.study == name.id]),
        scales=sections.scales(analysis),
        **sections.results(analysis),
        ranking=RankingFacts(ranking.method, ranking.groups, ranking.smoothed) if ranking else None,
        order_effect=plain(analysis.order_effect),
        sensitivities=sensitivities,
        worst_clips=[sections.clip_row(clip) for clip in worst_clips(rows)],
        consensus=plain(shared_and_lone(analysis.consensus)),
        shared_errors=plain(shared_errors(rows, analysis.consensus)),
        confusions=sections.commonest_confusions(rows),
        entities=plain(entity_accuracy(rows)),
        listeners=Listeners(
            alpha=plain(analysis.agreement),
            flags=FLAGS,
            profiles=plain(analysis.listeners),
            without_flagged=next((each for each in sensitivities if each.cause == "flagged"), None),
            answers=audience.answers(rows, asked),
            checks=audience.checks(received, selection, skips, declared.settings),
        ),
        coverage=sections.clip_coverage(analysis, study, skips),
    )


def _with_marks_of(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    """A sentence that was held out, or a study that was restricted, after the votes were cast is protected too."""
    held_out = table["held_out"] | table["sentence"].isin({clip.sentence for clip in study.clips if clip.held_out})
    return mark_withheld(table, study).assign(held_out=held_out)
