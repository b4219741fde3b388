"""The reports on a running programme. Each is made when it is asked for, and again only if the database has changed."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kolisten.evaluation.study.model import Study
from kolisten.live_votes import LiveVotes
from kolisten.report.build import Report, live_report
from kolisten.report.translation import ReportLanguage
from kolisten.storage.database import Database


class LiveReports:
    def __init__(self, studies: Sequence[Study], data_dir: Path) -> None:
        self.studies = {study.id: study for study in studies}
        self._data_dir = data_dir
        self._votes = LiveVotes()
        self._seq = -1
        self._reports: dict[str, Report] = {}

    def read(self, study_id: str, seq: int, language: ReportLanguage) -> Report:
        """The report covers the database's log at least as far as `seq`."""
        if seq != self._seq:
            self._seq, self._reports = seq, {}
        if study_id not in self._reports:
            with Database(self._data_dir) as database, database.snapshot():
                table = self._votes.read(database)
            self._reports[study_id] = live_report(table, self.studies[study_id], self._votes.origin(), language)
        report = self._reports[study_id]
        return report if report.language == language else replace(report, language=language)
