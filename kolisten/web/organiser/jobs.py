"""What the workers of the organiser's page and of the leaderboard compute. Each job does only what it was asked for.

This module is imported by the server too, so the heavy imports are inside the jobs.
"""

import hashlib
import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from kolisten.evaluation.study.model import Clip, Study
from kolisten.storage.database import Database

if TYPE_CHECKING:
    from kolisten.report.build import Report
    from kolisten.report.render import ClipUrl
    from kolisten.report.translation import ReportLanguage
    from kolisten.web.organiser.live_report import LiveReports

_live: "LiveReports | None" = None  # in a worker that makes reports


@dataclass(frozen=True, slots=True)
class ReportVersion:
    language: "ReportLanguage"
    seq: int  # the answer covers the database's log at least this far


@dataclass(frozen=True, slots=True)
class Boards:
    pages: dict[str, str]  # by language
    documents: dict[str, str]  # by study, in the programme's order


def clip_id(study: Study, clip: Clip) -> str:
    """A page that stays open while the study changes can never take it for another clip, or for a new recording."""
    return hashlib.sha256(json.dumps([study.id, clip.system, clip.sentence, clip.sha256]).encode()).hexdigest()[:20]


def _clip_url(study_id: str) -> "ClipUrl":
    """The page's script fetches a clip by its id, since an <audio> element cannot send the session."""
    study = _reports().studies[study_id]
    clips = {(clip.system, clip.sentence): clip for clip in study.clips}
    return lambda *key: f"#clip-{clip_id(study, clips[key])}" if key in clips else None


def start_reports(studies: Sequence[Study], data_dir: Path) -> None:
    from kolisten.web.organiser.live_report import LiveReports

    global _live
    _live = LiveReports(studies, data_dir)


def _reports() -> "LiveReports":
    assert _live, "start_reports is the first job of a worker that makes reports"
    return _live


def _all_reports(version: ReportVersion) -> list["Report"]:
    return [_reports().read(study, version.seq, version.language) for study in _reports().studies]


def page(version: ReportVersion, study: str) -> str:
    from kolisten.report.render import render_html

    report = _reports().read(study, version.seq, version.language)
    return render_html(report, _clip_url(study), comments=True)


def clip_answers(version: ReportVersion, study: str, system: str, sentence: str) -> str:
    from kolisten.report.render import render_clip

    report = _reports().read(study, version.seq, version.language)
    return render_clip(report, system, sentence, _clip_url(study))


def zipped_report(version: ReportVersion, path: Path) -> None:
    from kolisten.report.folder import write_reports

    with TemporaryDirectory() as folder:
        write_reports(_all_reports(version), Path(folder), paper=True)
        shutil.make_archive(str(path.with_suffix("")), "zip", folder)


def boards(seq: int, test_url: str | None) -> Boards:
    from kolisten.report.leaderboard import leaderboard_html, leaderboard_json

    reports = _all_reports(ReportVersion("en", seq))
    pages = {
        "ko": leaderboard_html(reports, "ko", test_url=test_url, other_language_url="?language=en"),
        "en": leaderboard_html(reports, "en", test_url=test_url, other_language_url="?language=ko"),
    }
    return Boards(pages, dict(zip(_reports().studies, map(leaderboard_json, reports), strict=True)))


def export(data_dir: Path, path: Path) -> None:
    """The file's name says which records, and in which format."""
    from kolisten.storage.export import write_export

    with Database(data_dir) as database:
        write_export(path, database, path.stem)
