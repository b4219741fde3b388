"""Recomputes report.json's figures from the runs in its audit folder, with the analysis that made them."""

import math
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import pandas as pd

from kolisten.evaluation.analysis.analyse import Results
from kolisten.evaluation.analysis.comparisons import pairs_of, rank_ranges
from kolisten.evaluation.analysis.measures import Measures, is_score, score_measures
from kolisten.evaluation.audit.checks import RunCheck
from kolisten.evaluation.audit.figures import shown
from kolisten.evaluation.audit.outcome import Outcome
from kolisten.evaluation.audit.runs import RUNS
from kolisten.evaluation.audit.summary import AnalysisMethod, OwnRun
from kolisten.evaluation.files.text import parse_json, read_text
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import language_code_in, scorer_for
from kolisten.evaluation.stats.intervals import SENTENCES
from kolisten.evaluation.stats.standard_errors import ALPHA, as_in_first_release
from kolisten.evaluation.study.scales import OVERALL
from kolisten.evaluation.votes.selection import select
from kolisten.report import sections
from kolisten.report.audit import AUDIT
from kolisten.report.build import FORMAT
from kolisten.report.facts import Row, Rows
from kolisten.report.plain import plain

_NAMING = ("recogniser", "system", "system_a", "system_b", "measure", "group")
_NOT_FIGURES = (*_NAMING, "anchor", "role", "verdict", "needs")
_NEED_TEXTS = ("cer_variants", "sound_error_rate", "wer")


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

    method = runs[0].method if runs else None
    if any(own.method != method for own in runs):
        outcome.mismatches.append("The runs disagree on the report's method.")
    if runs and not method:
        outcome.facts.append("An earlier release wrote this report, so it is checked by that release's statistics.")

    stated = _tables(document)
    with nullcontext() if method else as_in_first_release():
        recomputed = _tables(plain({**_people(listened, method), "asr": _recognisers(transcribed)}))
    left_out: tuple[str, ...] = ()
    if any((votes["reference"].eq("") & votes["ref_sha256"].ne("")).any() for votes in (*listened, *transcribed)):
        outcome.gaps.append("Some votes could not be scored again, so error rates rest on their stored counts.")
        left_out = _NEED_TEXTS
        for tables in (stated, recomputed):
            tables.pop("breakdowns.numbers", None)
            tables["pairs"] = [row for row in tables["pairs"] if row.get("measure") != "wer"]

    # The ledger stores no count of sounds, so a change in the rules may show in that rate alone.
    older_rules = any(
        scorer_for(tables.as_stored(), language_code_in(name)).signature != name
        for own in runs
        for name, tables in own.scorers.items()
    )
    count = 0
    for table in {**stated, **recomputed}:
        for difference in _compare(stated.get(table, []), recomputed.get(table, []), left_out):
            count += 1
            if difference and older_rules and ": sound_error_rate" in difference:
                outcome.gaps.append(f"{table}, {difference} by today's scoring rules.")
            elif difference:
                outcome.mismatches.append(f"{table}, {difference}.")
    outcome.facts.append(f"{count:,} figures and interval limits were compared with the runs.")
    if isinstance(predictors := document.get("predictors"), dict) and predictors.get("means"):
        outcome.facts.append("The figures of automatic predictors have no run, and were not checked.")
    outcome.compared = True


def _people(runs: Sequence[pd.DataFrame], method: AnalysisMethod | None) -> Row:
    if not runs:
        return {}
    votes = pd.concat(runs, ignore_index=True)
    if not method:
        return _as_first_released(votes.assign(scale_low=OVERALL.low, scale_high=OVERALL.high))
    lineups = {str(place): systems for place, systems in enumerate(method.lineups)}
    votes = votes.assign(
        test=method.test or "",
        scale_low=method.scale[0],
        scale_high=method.scale[1],
        offered=pd.Series([lineups.get(place, ()) for place in votes["lineup"].tolist()], dtype=object),
        anchor=votes["system"].isin(method.rules.anchors),
    )
    return sections.results(Results(select(votes), votes, method.rules))


def _as_first_released(votes: pd.DataFrame) -> Row:
    """That release compared two systems on all of their votes, and always by the ordinary test."""
    analysis = Results(select(votes), votes)
    systems, tables = analysis.measures, []
    for measure in (*score_measures(votes), "cer"):
        pairs = pairs_of(Measures.of(votes).estimates(measure), measure)
        leader = pairs["system_a"].where((pairs["difference"] > 0) == is_score(measure), pairs["system_b"])
        tables.append(pairs.assign(better=leader.astype(object).where(pairs["p"] < ALPHA, None)))
        ranks = rank_ranges(tables[-1], systems.index[systems[measure].notna()])
        systems = systems.join(ranks.add_prefix(f"{measure}_rank_").astype("Int64"))
    return {"systems": systems, "pairs": pd.concat(tables), "breakdowns": analysis.breakdowns}


def _recognisers(runs: Sequence[pd.DataFrame]) -> pd.DataFrame:
    if not runs:
        return pd.DataFrame()
    rows = pd.concat(runs, ignore_index=True).rename(columns={"listener": "recogniser"})
    figures = Measures.of(rows, ("recogniser", "system"), SENTENCES)
    return figures.frame({"clips": figures.groups.count(), **figures.named(["cer", "cer_raw", "cer_variants", "wer"])})


def _tables(document: dict[str, Any]) -> dict[str, Rows]:
    breakdowns = {f"breakdowns.{name}": rows for name, rows in document.get("breakdowns", {}).items()}
    return {**{name: document.get(name, []) for name in ("systems", "pairs", "asr")}, **breakdowns}


def _compare(stated: Rows, recomputed: Rows, left_out: tuple[str, ...]) -> Iterator[str | None]:
    """For each figure, what is wrong with it, or None."""

    def names(row: Row) -> tuple[str, ...]:
        return tuple(str(row[key]) for key in _NAMING if key in row)

    found = {names(row): row for row in recomputed}
    for row in stated:
        name, again = " / ".join(names(row)), found.pop(names(row), None)
        if again is None:
            yield f"{name}: no run gives this row"
            continue
        for key in (key for key in row if key in again and key not in _NOT_FIGURES and not key.startswith(left_out)):
            same = _same(row[key], again[key])
            yield None if same else f"{name}: {key} is {shown(row[key])}, recomputed {shown(again[key])}"
    yield from (f"{' / '.join(name)}: the runs have it, and the report does not" for name in found)


def _same(stated: Any, recomputed: Any) -> bool:
    if isinstance(stated, float) and isinstance(recomputed, float):
        return math.isclose(stated, recomputed, rel_tol=1e-6, abs_tol=1e-9)
    return bool(stated == recomputed)
