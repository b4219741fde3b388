"""Gathers everything that a report says. All three of its files are written from the one `document`."""

import hashlib
from dataclasses import dataclass
from typing import Any

import pandas as pd

from evaluation.analysis.analyse import Analysis, analyse_tidy
from evaluation.analysis.scored import Progress
from evaluation.analysis.selection import studies_in
from evaluation.analysis.votes import scale_columns, tidy_votes
from evaluation.analysis.withheld import mark_withheld
from evaluation.asr.results import AsrResults, analyse_asr
from evaluation.scoring.languages import scorer_for
from evaluation.study.model import Study
from kolisten.report import sections
from kolisten.report.asr import asr_json
from kolisten.report.facts import Input, StudyName
from kolisten.report.findings import findings, notices
from kolisten.report.plain import plain
from kolisten.report.templating import render_text

FORMAT = 1
# Part of the format: another column would change the hash of every published report.
_HASHED = [
    *("listener", "system", "sentence", "vote_id", "kind", "first_hearing", "simulated"),
    *("attention_passed", "allowed_failures", "reference", "ref_sha256", "variants", "readings", "heard", "score"),
]


@dataclass(frozen=True)
class Report:
    analysis: Analysis
    study: Study | None
    asr: AsrResults
    study_name: StudyName
    input: Input
    document: dict[str, Any]  # the content of report.json

    @property
    def votes_sha256(self) -> str:
        return self.input.votes_sha256


def build_report(votes: pd.DataFrame, study: Study | None = None, skips: pd.DataFrame | None = None) -> Report:
    """Given a study, the votes and skips of any other are left out, and the report says so."""
    return report_on(tidy_votes(votes), study, skips, study.id if study else "")


def report_on(
    table: pd.DataFrame,
    study: Study | None,
    skips: pd.DataFrame | None,
    study_id: str,
    file_sha256: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """The report on a tidy table, or on its votes of `study_id` where that is given."""
    others = {name: votes for name, votes in studies_in(table).items() if study_id and name != study_id}
    table = table[~table["study"].isin(others)]
    analysis = analyse_tidy(_with_marks_of(study, table) if study else table, progress)
    study_id = study_id or analysis.selection.study
    if skips is not None and len(skips) and study_id:
        skips = skips[skips["study"] == study_id]
    rows = analysis.rows
    asr = analyse_asr(study, rows)
    name = StudyName(study_id or None, study.title if study else None, study.manifest_sha256 if study else None)
    given = Input(file_sha256, _content_hash(table), others)

    document = plain(
        {
            "format": FORMAT,
            "study": name,
            "simulated": rows["simulated"].any(),
            "input": given,
            "scorers": [scorer_for(readings).signature for readings in sorted(set(rows["readings"])) or [""]],
            **sections.design(analysis, study),
            **sections.results(analysis),
            **sections.failures(analysis),
            "listeners": sections.listeners(analysis),
            "coverage": sections.clip_coverage(analysis, study, skips),
            **asr_json(asr),
        }
    )
    document["notices"] = notices(document)
    document["findings"] = findings(document)
    document["methods"] = render_text("methods.txt", **document)
    return Report(analysis, study, asr, name, given, document)


def _with_marks_of(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    """A sentence that was held out, or a study that was restricted, after the votes were cast is protected too."""
    held_out = table["held_out"] | table["sentence"].isin({clip.sentence for clip in study.clips if clip.held_out})
    anchors = {name for name, system in study.systems.items() if system.anchor}
    return mark_withheld(table, study).assign(
        held_out=held_out,
        anchor=table["anchor"] | table["system"].isin(anchors),
    )


def _content_hash(table: pd.DataFrame) -> str:
    """The same for the same votes, whatever the file's format or order."""
    columns = [*_HASHED, *sorted(scale_columns(table))]
    votes = table[columns].assign(variants=table["variants"].map(" | ".join)).sort_values(columns)
    return hashlib.sha256(votes.to_csv(index=False, lineterminator="\n").encode()).hexdigest()
