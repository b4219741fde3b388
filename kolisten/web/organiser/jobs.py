"""What the organiser's workers compute. Each job does only what it was asked for.

This module is imported by the server too, so the heavy imports are inside the jobs.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from kolisten.evaluation.study.model import Study
from kolisten.storage.database import Database

if TYPE_CHECKING:
    from kolisten.report.translation import ReportLanguage
    from kolisten.web.organiser.live_report import LiveReport

_live: "LiveReport | None" = None  # in the report's worker


@dataclass(frozen=True, slots=True)
class Asked:
    language: "ReportLanguage"
    seq: int  # the answer covers the database's log at least this far


def start_report(study: Study, data_dir: Path) -> None:
    from kolisten.web.organiser.live_report import LiveReport

    global _live
    _live = LiveReport(study, data_dir)


def _report() -> "LiveReport":
    assert _live, "start_report is the first job of the report's worker"
    return _live


def page(asked: Asked) -> str:
    from kolisten.report.render import render_html

    return render_html(_report().read(asked.seq, asked.language), _report().clip_url)


def clip_answers(asked: Asked, system: str, sentence: str) -> str:
    from kolisten.report.render import render_clip

    return render_clip(_report().read(asked.seq, asked.language), system, sentence, _report().clip_url)


def zipped_report(asked: Asked, path: Path) -> None:
    from kolisten.report.audit import audit_files, write_audit
    from kolisten.report.render import write_report

    report = _report().read(asked.seq, asked.language)
    with TemporaryDirectory() as folder:
        write_audit(audit_files(report), Path(folder))
        write_report(report, Path(folder))
        shutil.make_archive(str(path.with_suffix("")), "zip", folder)


def export(data_dir: Path, path: Path) -> None:
    """The file's name says which records, and in which format."""
    from kolisten.storage.export import write_export

    with Database(data_dir) as database:
        write_export(path, database, path.stem)
