"""Makes a report. Its facts are the same in every language, and its prose is made from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from kolisten.environment import Environment
from kolisten.evaluation.analysis.analyse import analyse_tidy
from kolisten.evaluation.analysis.options import Options
from kolisten.evaluation.analysis.results import Results
from kolisten.evaluation.asr.results import AsrResults, analyse_asr
from kolisten.evaluation.files import cells
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.tracking import Track, untracked
from kolisten.evaluation.votes.importers.where import keep_where
from kolisten.evaluation.votes.selection import studies_in
from kolisten.evaluation.votes.withheld import mark_withheld
from kolisten.report.facts.asr import AsrFacts, asr_facts
from kolisten.report.facts.gathering import gather
from kolisten.report.facts.records import Facts, InputFacts, Rows
from kolisten.report.facts.votes_hash import votes_sha256
from kolisten.report.loading import Loaded, Origin, Request, Warn, load
from kolisten.report.plain import plain
from kolisten.report.prose.asr import asr_findings, asr_headline
from kolisten.report.prose.findings import Finding, Headline, better_voice, failing_words, findings, size
from kolisten.report.prose.methods import method_sentences
from kolisten.report.prose.notices import notices
from kolisten.report.prose.verdicts import looks_note, verdict
from kolisten.report.render import render_first_screen, render_summary
from kolisten.report.translation import ReportLanguage, written_in

FORMAT = 1
_NOT_VOTES = ("practice", "attention")


@dataclass(frozen=True)
class Prose:
    size: str
    answers: list[Headline]
    notices: list[str]
    findings: list[Finding]
    looks_note: str
    methods: str


@dataclass(frozen=True, repr=False)
class Report:
    """The results of a study, and what is said of them. A notebook shows its first screen.

    `dataclasses.replace(report, language="ko")` gives the same report in Korean, with nothing computed again.
    """

    results: Results
    asr_results: AsrResults
    study: Study | None
    facts: Facts
    asr_facts: AsrFacts
    language: ReportLanguage = "en"

    @property
    def systems(self) -> pd.DataFrame:
        """By system, best first: the votes, and every measure with its 95% interval."""
        return self.results.measures

    @property
    def pairs(self) -> pd.DataFrame:
        """Each pair's difference on each measure, with its 95% interval, its corrected p and the `better` system."""
        return self.results.comparisons

    @property
    def asr(self) -> pd.DataFrame:
        """Each recogniser's error rates on each system, beside people's."""
        return pd.DataFrame(self.asr_facts.asr)

    @property
    def words(self) -> pd.DataFrame:
        """How often each word was `heard` and `wrong` in each system, and whether it is `faulty`."""
        return self.results.words

    @cached_property
    def prose(self) -> Prose:
        facts = self.facts
        with written_in(self.language):
            found, tested = findings(facts), any(pair["p"] is not None for pair in facts.pairs)
            answers = [better_voice(facts, found), asr_headline(self.asr_facts), failing_words(facts)]
            return Prose(
                size=size(facts),
                answers=[answer for answer in answers if answer],
                notices=notices(facts),
                findings=found,
                looks_note=looks_note(facts.looks.reason) if tested else "",
                methods=" ".join(method_sentences(facts)),
            )

    @cached_property
    def parts(self) -> dict[str, Any]:
        """Facts and prose by their keys in report.json, which are also their names in the templates."""
        with written_in(self.language):
            facts, details = _with_verdicts(self.facts), self.asr_facts.asr_details
            asr = replace(self.asr_facts, asr_details=replace(details, findings=asr_findings(details)))
        return {"format": FORMAT, "report_language": self.language, **vars(facts), **vars(asr), **vars(self.prose)}

    @cached_property
    def document(self) -> dict[str, Any]:
        """The content of report.json."""
        return {key: plain(part) for key, part in self.parts.items()}

    def __repr__(self) -> str:
        return render_summary(self)

    def _repr_html_(self) -> str:
        return render_first_screen(self)


def make_report(environment: Environment, request: Request, warn: Warn, track: Track = untracked) -> Report:
    return report_on(load(environment, request, warn), request, track)


def live_report(table: pd.DataFrame, study: Study, origin: Origin, language: ReportLanguage = "en") -> Report:
    """The organiser's report, on the tidy table of a running server."""
    return report_on(Loaded(table, study, origin), Request(language=language))


def results_of(loaded: Loaded, request: Request, track: Track = untracked) -> Results:
    """The estimates alone, as the gate needs them."""
    return _analysed(_chosen(loaded, request), loaded, request, track)


def report_on(loaded: Loaded, request: Request, track: Track = untracked) -> Report:
    chosen = _chosen(loaded, request)
    results = _analysed(chosen, loaded, request, track)
    own, every = _of_study(chosen, loaded, request), _of_study(loaded.table, loaded, request)
    given = InputFacts(
        sha256=loaded.origin.file_sha256,
        votes_sha256=votes_sha256(own),
        other_studies=studies_in(loaded.table[~loaded.table["study"].isin(every["study"].unique())]),
        where=tuple(request.where),
        filtered_out=int((~every["kind"].isin(_NOT_VOTES)).sum() - (~own["kind"].isin(_NOT_VOTES)).sum()),
        other_tests=results.selection.set_aside.get("other_question", 0),
        old=cells.name(request.old),
        new=cells.name(request.new),
    )
    skips = _skips(loaded, request)
    facts = gather(results, own, loaded.study, replace(loaded.origin, skips=skips), given)
    asr = analyse_asr(loaded.study, results, request.lower_is_better)
    return Report(results, asr, loaded.study, facts, asr_facts(asr), request.language)


def _chosen(loaded: Loaded, request: Request) -> pd.DataFrame:
    """Withholding is decided from all the votes and from the study as it is now, so it comes before the filter."""
    table, study = mark_withheld(loaded.table, loaded.study), loaded.study
    if study:
        held_out = table["sentence"].isin({clip.sentence for clip in study.clips if clip.held_out})
        table = table.assign(held_out=table["held_out"] | (held_out & table["study"].isin([*study.ids, ""])))
    return keep_where(table, request.where)


def _analysed(table: pd.DataFrame, loaded: Loaded, request: Request, track: Track) -> Results:
    options = Options(
        loaded.study,
        study_id=request.study_id,
        watched=request.watched,
        one_look=request.one_look,
        keep_replaced=request.keep_replaced,
        margins=request.margins,
        filtered=bool(request.where),
        skips=_skips(loaded, request),
    )
    return analyse_tidy(table, track, options)


def _of_study(records: pd.DataFrame, loaded: Loaded, request: Request) -> pd.DataFrame:
    ids = loaded.study.ids if loaded.study else [request.study_id] if request.study_id else studies_in(loaded.table)
    own = records["study"].isin([*ids, ""])
    return records if own.all() else records[own]


def _skips(loaded: Loaded, request: Request) -> pd.DataFrame | None:
    skips = loaded.origin.skips
    return skips if skips is None or skips.empty else _of_study(skips, loaded, request)


def _with_verdicts(facts: Facts) -> Facts:
    def worded(pairs: Rows) -> Rows:
        return [{**pair, "verdict": verdict(pair, facts.design)} for pair in pairs]

    sensitivities = {each.cause: replace(each, pairs=worded(each.pairs)) for each in facts.sensitivities}
    listeners = replace(facts.listeners, without_flagged=sensitivities.get("flagged"))
    return replace(facts, pairs=worded(facts.pairs), sensitivities=tuple(sensitivities.values()), listeners=listeners)
