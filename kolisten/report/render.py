"""Writes a report as HTML, Markdown and JSON, and sums it up for the terminal."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from kolisten.output import json_text, printable, write_files
from kolisten.report.build import Report
from kolisten.report.figures import figure, kind_of, measure_title, shown_measures
from kolisten.report.layout import marks
from kolisten.report.templating import render_page, render_text

ClipUrl = Callable[[str, str], str | None]

_SYSTEMS_IN_SUMMARY = 10


def render_html(report: Report, clip_url: ClipUrl | None = None) -> str:
    """One self-contained page. With `clip_url(system, sentence)`, the clips that it lists can be played."""
    return render_page("report.html", **_context(report), clip_url=clip_url, markdown=False)


def render_markdown(report: Report) -> str:
    return render_page("report.md", **_context(report), clip_url=None, markdown=True)


def render_json(report: Report) -> str:
    return json_text(report.document)


def render_summary(report: Report) -> str:
    """The first screen, for a terminal."""
    document = report.document
    lines = [render_text("sections/size.jinja", **document), *document["notices"]]
    for finding in document["findings"]:
        measure = finding["measure"]
        lines += ["", f"{measure_title(measure)}: {finding['text']}"]
        lines += filter(None, [finding["detail"]])
        ranked = marks(document["systems"], measure)
        for mark in ranked[:_SYSTEMS_IN_SUMMARY]:
            shown = figure(mark, "value", kind_of(measure))
            lines.append(f"  {shown.value:>7}  {shown.interval:<16}  {mark['label']}{' (human)' * mark['anchor']}")
        if rest := ranked[_SYSTEMS_IN_SUMMARY:]:
            lines.append(f"  and {len(rest)} more")
    return printable(lines)


def write_report(report: Report, out: Path) -> None:
    # Everything is rendered first, so that a failure cannot leave files of two different reports.
    files = {
        "report.html": render_html(report),
        "report.md": render_markdown(report),
        "report.json": render_json(report),
    }
    write_files(out, files)


def _context(report: Report) -> dict[str, Any]:
    return {**report.document, "report": report, "measures": shown_measures(report.document)}
