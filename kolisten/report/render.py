"""Writes a report as HTML, Markdown and JSON, and sums it up for the terminal."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from kolisten.evaluation.analysis.failures import clip_answers
from kolisten.output import json_text, printable, write_files
from kolisten.report.build import Report
from kolisten.report.figures import figure, kind_of
from kolisten.report.layout import marks
from kolisten.report.sections import clip_row
from kolisten.report.templating import render_page
from kolisten.report.terms import measure_title
from kolisten.report.translation import _, written_in

ClipUrl = Callable[[str, str], str | None]

_SYSTEMS_IN_SUMMARY = 10


def render_html(report: Report, clip_url: ClipUrl | None = None) -> str:
    """One self-contained page. With `clip_url(system, sentence)`, the clips that it lists can be played."""
    return _page("report.html", report, clip_url)


def render_clip(report: Report, system: str, sentence: str, clip_url: ClipUrl | None = None) -> str:
    """A page with every answer to one clip."""
    answers = clip_answers(report.analysis.rows, system, sentence)
    return _page("clip.html", report, clip_url, title=f"{system} · {sentence}", clip=answers and clip_row(answers))


def render_markdown(report: Report) -> str:
    return _page("report.md", report)


def render_json(report: Report) -> str:
    return json_text(report.document)


def render_summary(report: Report) -> str:
    """The first screen, for a terminal."""
    facts, words = report.facts, report.words
    lines = [words.size, *words.notices]
    with written_in(report.language):
        for finding in words.findings:
            lines += ["", f"{measure_title(finding.measure, facts.design)}: {finding.text}"]
            lines += filter(None, [finding.detail])
            ranked = marks(facts.systems, finding.measure)
            for mark in ranked[:_SYSTEMS_IN_SUMMARY]:
                shown = figure(mark, "value", kind_of(finding.measure))
                lines.append(f"  {shown.value:>7}  {shown.interval:<16}  {mark['label']}")
            if rest := ranked[_SYSTEMS_IN_SUMMARY:]:
                lines.append("  " + _("and {count} more", count=len(rest)))
    return printable([*lines, "", words.looks_note] if words.looks_note else lines)


def write_report(report: Report, out: Path) -> None:
    # Everything is rendered first, so that a failure cannot leave files of two different reports.
    files = {
        "report.html": render_html(report),
        "report.md": render_markdown(report),
        "report.json": render_json(report),
    }
    write_files(out, files)


def _page(name: str, report: Report, clip_url: ClipUrl | None = None, **more: Any) -> str:
    context = {**report.parts, "report": report, "measures": report.facts.design.measures, **more}
    with written_in(report.language):
        return render_page(name, **context, clip_url=clip_url, markdown=name.endswith(".md"))
