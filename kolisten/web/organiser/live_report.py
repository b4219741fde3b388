"""The report on a running study. It is made again only when the database has changed."""

from dataclasses import replace
from pathlib import Path

from kolisten.evaluation.study.model import Study
from kolisten.live_votes import LiveVotes
from kolisten.report.build import Report, live_report
from kolisten.report.translation import ReportLanguage
from kolisten.storage.database import Database


class LiveReport:
    def __init__(self, study: Study, data_dir: Path) -> None:
        self._study, self._data_dir = study, data_dir
        self._numbers = {(clip.system, clip.sentence): number for number, clip in enumerate(study.clips)}
        self._votes = LiveVotes()
        self._latest: tuple[int, Report] | None = None

    def read(self, seq: int, language: ReportLanguage) -> Report:
        if self._latest is None or self._latest[0] != seq:
            self._latest = None  # so that two reports are never held at once
            with Database(self._data_dir) as database, database.snapshot():
                table = self._votes.read(database)
            self._latest = seq, live_report(table, self._study, self._votes.origin(), language)
        report = self._latest[1]
        return report if report.language == language else replace(report, language=language)

    def clip_url(self, system: str, sentence: str) -> str | None:
        """The page's script fetches a clip by its number, since an <audio> element cannot send the session."""
        number = self._numbers.get((system, sentence))
        return None if number is None else f"#clip-{number}"
