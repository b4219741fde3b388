"""Recomputes report.json's figures from the runs in its audit folder, with the analysis that made them."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from kolisten.evaluation.analysis.rules import Rules
from kolisten.evaluation.analysis.systems import system_tables
from kolisten.evaluation.asr.rates import asr_rates
from kolisten.evaluation.audit.checks import RunCheck
from kolisten.evaluation.audit.figures import shown
from kolisten.evaluation.audit.outcome import Outcome
from kolisten.evaluation.audit.own_check import has_todays_scorers
from kolisten.evaluation.audit.runs import RUNS
from kolisten.evaluation.audit.summary import SUMMARY, OwnRun
from kolisten.evaluation.files.text import parse_json, read_text
from kolisten.evaluation.problems import InputError, explain
from kolisten.report.audit.runs import AUDIT
from kolisten.report.build import FORMAT
from kolisten.report.facts.records import Row, Rows
from kolisten.report.plain import plain

_NAMING = ("recogniser", "system", "system_a", "system_b", "measure", "group")
_NOT_FIGURES = (*_NAMING, "anchor", "role", "verdict", "needs")


def check_report(runs_folder: Path, checks: Sequence[RunCheck]) -> Outcome | None:
    """Gives None if these are not the runs of a kolisten report."""
    resolved = runs_folder.resolve()
    in_place = (resolved.parent.name, resolved.name) == (AUDIT, RUNS)
    path = (runs_folder if runs_folder.parts[-2:] == (AUDIT, RUNS) else resolved).parent.parent / "report.json"
    own = [check for check in checks if check.run.summary and check.run.summary.own]
    if not path.is_file():
        absent = "It is not beside the audit folder, so its figures were not checked."
        return Outcome("report.json", facts=[absent]) if own else None
    if not own and not (in_place and path.with_suffix(".html").is_file()):
        return None

    outcome = Outcome(str(path))
    if any(check.outcome.unreadable for check in checks):
        outcome.gaps.append("Some of its runs cannot be read.")
        return outcome
    try:
        _check(_read_report(path), own, outcome)
    except InputError as error:
        outcome.unreadable += error.problems
    except ValidationError as error:
        outcome.unreadable += explain(error, f"{runs_folder}, {SUMMARY}")
    return outcome


def _read_report(path: Path) -> dict[str, Any]:
    document = parse_json(read_text(path), path)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path}: this kolisten reads its own reports of format {FORMAT} only.")
    if not all(isinstance(document.get(key), dict) for key in ("input", "study", "breakdowns")) or not all(
        isinstance(rows, list) and all(isinstance(row, dict) for row in rows) for rows in _tables(document).values()
    ):
        raise InputError(f"{path}: parts of the report are missing or damaged. Restore the file.")
    return document


def _check(document: dict[str, Any], checks: Sequence[RunCheck], outcome: Outcome) -> None:
    hashes = {
        "votes_sha256": document["input"].get("votes_sha256"),
        "votes_file_sha256": document["input"].get("sha256"),
        "manifest_sha256": document["study"].get("manifest_sha256"),
    }
    listened: list[pd.DataFrame] = []
    transcribed: list[pd.DataFrame] = []
    runs: list[OwnRun] = []
    for check in checks:
        own = check.run.summary and check.run.summary.own
        if own:
            runs.append(own)
            others = [key for key in hashes if getattr(own, key) != hashes[key]]
            outcome.mismatches += [f"{check.run.name} has another {key}." for key in others]
        if own and check.votes is not None:
            (transcribed if own.heard_by == "asr" else listened).append(check.votes)
    if bool(document.get("simulated")) != any(votes["simulated"].any() for votes in listened):
        outcome.mismatches.append("The report and its runs disagree on whether votes are simulated.")

    analysis = runs[0].analysis if runs else None
    if any(own.analysis != analysis for own in runs):
        outcome.mismatches.append("The runs disagree on the report's method.")
    rules = analysis.todays_rules() if analysis else None
    if runs and not (rules and all(map(has_todays_scorers, runs))):
        outcome.facts.append(
            "Its figures were computed by earlier rules. Run `kolisten report` on its votes for today's figures."
        )
        return

    stated = _tables(document)
    recomputed = _tables(plain({**_people(listened, rules), "asr": _recognisers(transcribed)}))
    differences = [
        (table, difference)
        for table in {**stated, **recomputed}
        for difference in _compare(stated.get(table, []), recomputed.get(table, []))
    ]
    outcome.mismatches += [f"{table}, {difference}." for table, difference in differences if difference]
    outcome.facts.append(f"{len(differences):,} figures and interval limits were compared with the runs.")
    if isinstance(predictors := document.get("predictors"), dict) and predictors.get("means"):
        outcome.facts.append("The figures of automatic predictors have no run, and were not checked.")
    outcome.compared = True


def _people(runs: Sequence[pd.DataFrame], rules: Rules | None) -> Row:
    if not (runs and rules):
        return {}
    tables = system_tables(pd.concat(runs, ignore_index=True), rules)
    return {"systems": tables.measures, "pairs": tables.comparisons, "breakdowns": tables.breakdowns}


def _recognisers(runs: Sequence[pd.DataFrame]) -> pd.DataFrame:
    if not runs:
        return pd.DataFrame()
    rates = asr_rates(pd.concat(runs, ignore_index=True).rename(columns={"listener": "recogniser"}))
    return pd.DataFrame(rates.xs(("all", "all"), level=("part", "group")))


def _tables(document: dict[str, Any]) -> dict[str, Rows]:
    breakdowns = {f"breakdowns.{name}": rows for name, rows in document.get("breakdowns", {}).items()}
    return {**{name: document.get(name, []) for name in ("systems", "pairs", "asr")}, **breakdowns}


def _compare(stated: Rows, recomputed: Rows) -> Iterator[str | None]:
    """For each figure, what is wrong with it, or None."""

    def names(row: Row) -> tuple[str, ...]:
        return tuple(str(row[key]) for key in _NAMING if key in row)

    found = {names(row): row for row in recomputed}
    for row in stated:
        name, again = " / ".join(names(row)), found.pop(names(row), None)
        if again is None:
            yield f"{name}: no run gives this row"
            continue
        for key in (key for key in row if key in again and key not in _NOT_FIGURES):
            same = _same(row[key], again[key])
            yield None if same else f"{name}: {key} is {shown(row[key])}, recomputed {shown(again[key])}"
    yield from (f"{' / '.join(name)}: the runs have it, and the report does not" for name in found)


def _same(stated: Any, recomputed: Any) -> bool:
    if isinstance(stated, float) and isinstance(recomputed, float):
        return math.isclose(stated, recomputed, rel_tol=1e-6, abs_tol=1e-9)
    return bool(stated == recomputed)
