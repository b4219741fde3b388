"""Writes a report's folder."""

from collections.abc import Sequence
from pathlib import Path

from kolisten.report.audit import audit_files, write_audit
from kolisten.report.build import Report
from kolisten.report.loading import Warn
from kolisten.report.render import write_report


def write_reports(reports: Sequence[Report], out: Path, *, paper: bool = False, warn: Warn = lambda _: None) -> Path:
    """Gives the page to open."""
    [report] = reports
    write_audit(audit_files(report), out)
    write_report(report, out)
    if paper:
        from kolisten.report.paper import write_paper

        write_paper(report, out / "paper", warn)
    return out / "report.html"
