"""A study's public standings. They name systems, and show no sentence, clip, answer or listener."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from kolisten.evaluation.analysis.standings import standings
from kolisten.output import json_text
from kolisten.report.build import FORMAT, Report
from kolisten.report.csv_files import csv_text
from kolisten.report.facts.records import Row, Rows
from kolisten.report.layout import main_rows
from kolisten.report.plain import plain
from kolisten.report.templating import render_page
from kolisten.report.translation import ReportLanguage, written_in

_ENDS = ("", "_low", "_high")
_ASR = ("asr_cer_raw", "asr_cer", "asr_wer", "asr_mean")
_MOST_PLOTTED = 12


@dataclass(frozen=True)
class Board:
    """The fields are the keys of leaderboard.json."""

    format: int
    study: Row
    test: str | None
    ranked_by: str | None
    sequential: bool
    simulated: bool
    recogniser: str | None  # or the name of the owner's own error rate, which is in `asr_mean`
    votes: int
    listeners: int
    systems: Rows  # best first; then the provisional ones
    standings: Rows  # the estimates as they stood on each of some dates


def leaderboard_json(report: Report) -> str:
    return json_text(plain(_board(report)))


def leaderboard_csv(report: Report) -> str:
    """A row that is copied out alone still says whether it was simulated."""
    rows = [{**row, "simulated": report.facts.simulated} for row in _systems(report)]
    return csv_text(rows, list(rows[0]) if rows else ["system"])


def leaderboard_html(
    reports: Sequence[Report],
    language: ReportLanguage,
    *,
    test_url: str | None = None,
    other_language_url: str | None = None,
) -> str:
    """One self-contained page, with a board for each report."""
    boards = [(_board(report), report.facts) for report in reports]
    links = {"test_url": test_url, "other_language_url": other_language_url}
    with written_in(language):
        return render_page("leaderboard.html", report_language=language, boards=boards, most=_MOST_PLOTTED, **links)


def _board(report: Report) -> Board:
    facts, overall = report.facts, report.asr_facts.asr_overall
    return Board(
        format=FORMAT,
        study={"id": facts.study.id, "title": facts.study.title},
        test=facts.design.test,
        ranked_by=next(iter(facts.design.ranked_by.values()), None),
        sequential=facts.looks.sequential,
        simulated=facts.simulated,
        recogniser=overall.name if overall else None,
        votes=facts.counts.votes,
        listeners=facts.counts.listeners,
        systems=_systems(report),
        standings=plain(standings(report.results)),
    )


def _systems(report: Report) -> list[dict[str, Any]]:
    """The study's systems that nobody has heard yet are listed too, in the order of their ASR CER."""
    facts, listed = report.facts, report.study.systems if report.study else {}
    design, rates = facts.design, report.asr_facts.main_rates
    tested = {clip.system for clip in report.study.clips_to_deal("test")} if report.study else set()
    unheard = [
        {"system": name, "role": "human" if listed[name].anchor else None, "provisional": True}
        for name in sorted(tested - {row["system"] for row in facts.systems})
    ]
    rows = [row for row in main_rows(facts, rates, unheard) if row["role"] in (None, "human")]
    rows.sort(key=_place)
    estimates = dict.fromkeys(["score_adjusted", *design.ranked_by.values(), "cer", *_ASR])
    return [
        {
            "system": (name := row["system"]),
            "rank_best": row.get("rank_best"),
            "rank_worst": row.get("rank_worst"),
            "provisional": row["provisional"],
            "role": row["role"],
            **{key + end: row.get(key + end) for key in estimates for end in _ENDS},
            "votes": row.get("votes", 0),
            "listeners": row.get("listeners", 0),
            "added": (plain(listed[name].added) if name in listed else None)
            or (row.get("first_vote") or "")[:10]
            or None,
        }
        for row in rows
    ]


def _place(row: Row) -> tuple[bool, float]:
    """Systems with votes keep their order."""
    if row.get("votes"):
        return row["provisional"], -inf
    return True, next((row[key] for key in ("asr_cer", "asr_mean") if row.get(key) is not None), inf)
