"""Checks one run: its rows against their texts, and its summary against its rows."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from kolisten.evaluation.audit.figures import agree, shown
from kolisten.evaluation.audit.ledger import COUNTS, Ledger, read_ledger
from kolisten.evaluation.audit.outcome import Outcome
from kolisten.evaluation.audit.own_check import check_own_run
from kolisten.evaluation.audit.recount import CANONICAL, Recount, recount, rules_that_fit
from kolisten.evaluation.audit.references import hashes_of
from kolisten.evaluation.audit.runs import LOG, Run, file_in
from kolisten.evaluation.audit.summary import SUMMARY, RunSummary
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.problems import InputError

SMOKE, FAILED, NO_LEDGER = "smoke", "failed", "no ledger"
LARGEST_SMOKE_RUN = 5

_END_OF_LOG = 100_000  # bytes
_CRASH = re.compile(rb"Traceback \(most recent|[a-z]Error\b|\bERROR\b|\b(?i:failed|killed)\b")


@dataclass(eq=False)
class RunCheck:
    run: Run
    outcome: Outcome
    rates: dict[str, float] = field(default_factory=dict)  # by rule, where every row was recomputed
    votes: pd.DataFrame | None = None  # scored rows, for a run that kolisten wrote


def check_run(run: Run, copy: Mapping[str, str] | None) -> RunCheck:
    """`copy` holds the user's own references by hash, if any were given."""
    about = " on ".join(filter(None, (run.model, run.dataset)))
    check = RunCheck(run, Outcome(f"{run.name} ({about})" if about else run.name, unreadable=list(run.problems)))
    try:
        if not run.problems:
            _check(check, copy)
    except InputError as error:
        check.outcome.unreadable += error.problems
    return check


def labels_of(run: Run, rows: int) -> list[str]:
    summary = run.summary or RunSummary()
    size = rows or summary.n or 0
    labels = {
        SMOKE: run.name.lower().startswith(("run_smoke-", "run_smoke_")) or 0 < size <= LARGEST_SMOKE_RUN,
        FAILED: not summary.own and _has_failed(run, rows),
        NO_LEDGER: not (run.ledger if summary.own else rows),
        "scores only": bool(summary.own and run.ledger) and not rows,
        "simulated": bool(summary.own and summary.own.simulated),
    }
    return [label for label, applies in labels.items() if applies]


def _check(check: RunCheck, copy: Mapping[str, str] | None) -> None:
    run, outcome, summary = check.run, check.outcome, check.run.summary
    # A run that crashed may leave an empty file.
    ledger = read_ledger(run.ledger) if run.ledger and (run.alone or run.ledger.stat().st_size) else None
    rows = len(ledger.cells) if ledger else 0
    if run.alone and not rows:
        raise InputError(f"{run.ledger}: the ledger has a header and no rows.")
    outcome.labels = labels_of(run, rows)

    if ledger and rows:
        _check_ledger(check, ledger, copy)
    if ledger and summary and summary.own:
        check.votes = check_own_run(ledger, summary, summary.own, copy or {}, outcome)
    if summary and summary.missing:
        outcome.facts.append(f"{SUMMARY} is missing {', '.join(summary.missing)}.")
    if not summary and not run.alone:
        entry = f"has nothing on {run.model}" if file_in(run.folder, SUMMARY) else "is missing"
        (outcome.facts if FAILED in outcome.labels else outcome.gaps).append(f"{SUMMARY} {entry}.")
    if FAILED in outcome.labels:
        outcome.compared = False  # a failed run is never ok, even if its rows add up
    elif summary:
        if summary.cer is None and rows:
            outcome.gaps.append(f"{SUMMARY} has no cer to compare with.")
        if not rows and (summary.cer is not None or not ledger):
            outcome.gaps.append(
                f"{SUMMARY} gives cer {shown(summary.cer)}, but there is no ledger to recompute it from."
            )


def _check_ledger(check: RunCheck, ledger: Ledger, copy: Mapping[str, str] | None) -> None:
    outcome, summary = check.outcome, check.run.summary or RunSummary()
    references = ledger.references(copy or {})
    # Only kolisten's own runs hash their counts, so only they may stand without their texts.
    withheld = ledger.by_counts & bool(summary.own)
    recounts = recount(ledger, references.mask(withheld))
    rules = [CANONICAL] if summary.own else rules_that_fit(recounts, summary.cer)
    found = recounts[rules[0]]

    if references.notna().all() and not withheld.any():
        check.rates = {rule: each.total.rate for rule, each in recounts.items()}
        outcome.facts += [f"{rule} CER {_division(each)}" for rule, each in recounts.items()]
        outcome.facts.append(
            f"{len(references):,} rows, scored by the {rules[0]} rule."
            if len(rules) == 1
            else f"{len(references):,} rows, which fit the canonical rule and the older one alike."
        )
    elif not math.isnan(found.total.errors) and found.total.length:
        outcome.facts.append(f"CER with stored counts for the hashed rows {_division(found)}")
    _check_hashes(ledger, references, withheld, copy, outcome)
    for row, difference in found.differences.items():
        others = [rule for rule, other in recounts.items() if row not in other.differences]
        outcome.mismatches.append(f"{ledger.where(row)}: {difference}{f' (it fits {others[0]})' if others else ''}.")
    _check_summary(summary, recounts, rules[0], len(references), outcome)

    absent = [name for name in COUNTS if name not in ledger.cells]
    outcome.compared = len(absent) < len(COUNTS) or summary.cer is not None
    if absent:
        (outcome.facts if outcome.compared else outcome.gaps).append(f"The ledger is missing {', '.join(absent)}.")
    if "idx" in ledger.cells and len(repeated := ledger.cells["idx"][ledger.cells["idx"].duplicated()]):
        outcome.facts.append(f"More than one row has idx {some_of(list(dict.fromkeys(repeated)))}.")


def _check_hashes(
    ledger: Ledger,
    references: "pd.Series[str]",
    withheld: "pd.Series[bool]",
    copy: Mapping[str, str] | None,
    outcome: Outcome,
) -> None:
    cells = ledger.cells[ledger.cells["ref_sha256"] != ""]
    for row, cell, digest in cells.loc[cells["ref"] != "", ["ref", "ref_sha256"]].itertuples():
        if digest not in hashes_of(cell):
            outcome.mismatches.append(f"{ledger.where(row)}: ref_sha256 is not the hash of ref.")

    hashed, unknown = int((cells["ref"] == "").sum()), references.index[references.isna()]
    if len(unknown) < hashed:
        outcome.facts.append(f"Your references match {hashed - len(unknown):,} of {hashed:,} hashes.")
        outcome.mismatches += [
            f"{ledger.where(row)}: none of your references has the hash {cells['ref_sha256'][row]}." for row in unknown
        ]
    elif hashed > withheld.sum() or (hashed and copy is not None):
        advice = (
            "Give your own copy of them with `references`."
            if copy is None
            else 'None of your references has any of their hashes. Variants count too, joined by " | ".'
        )
        outcome.gaps.append(f"{hashed:,} of {len(references):,} references are hashed. {advice}")


def _check_summary(summary: RunSummary, recounts: dict[str, Recount], rule: str, rows: int, outcome: Outcome) -> None:
    if summary.n is not None and summary.n != rows and not (summary.says_failed and summary.cer is None):
        outcome.mismatches.append(f"{SUMMARY}: n is {shown(summary.n)}, and the ledger has {rows} rows.")
    total = recounts[rule].total
    if summary.cer is None or math.isnan(total.errors) or (not total.length and outcome.gaps):
        return
    if agree(summary.cer, total.rate):
        outcome.facts.append(f"{SUMMARY} gives the same cer, {shown(summary.cer)}.")
        return
    hint = "".join(f" It fits {name}." for name, other in recounts.items() if agree(summary.cer, other.total.rate))
    if agree(summary.cer / 100, total.rate):
        hint = " Is it a percentage? Then it needs its % sign."
    outcome.mismatches.append(f"{SUMMARY}: cer is {shown(summary.cer)}, and the rows give {total.rate:.6f}.{hint}")


def _division(found: Recount) -> str:
    return f"{found.total.rate:.6f} = {shown(round(found.total.errors, 4))} errors / {found.total.length} characters"


def _has_failed(run: Run, rows: int) -> bool:
    summary = run.summary or RunSummary()
    if summary.says_failed or (not rows and (summary.cer is None or summary.n == 0)):
        return True
    log = None if run.alone or summary.cer is not None else file_in(run.folder, LOG)
    if not log:
        return False
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _END_OF_LOG))
        return bool(_CRASH.search(file.read()))
