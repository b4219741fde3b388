"""Reads a run that kolisten wrote back into votes, scores them again, and checks the columns that are ours."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.scored import score_rows, with_details
from kolisten.evaluation.audit.figures import agree, shown
from kolisten.evaluation.audit.ledger import Ledger, read_ledger
from kolisten.evaluation.audit.outcome import Outcome
from kolisten.evaluation.audit.own_run import (
    KEPT,
    OPTIONAL,
    OTHER_VOTES,
    OWN_COUNTS,
    TIMES,
    rows_hash,
    run_figures,
)
from kolisten.evaluation.audit.summary import SUMMARY, OwnRun, RunSummary
from kolisten.evaluation.files.spreadsheet import restore
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_code_in, scorer_for, without_version
from kolisten.evaluation.scoring.leaderboard import spellings_in
from kolisten.evaluation.votes.importers.reading import tidy_votes

_NEEDED = ("listener", "system", "sentence", "score", "scorer", "cer_len", *OWN_COUNTS)
# The scores in a run have already counted, so reading them back must not guess a scale and set some aside.
_ANY_SCORE = {"test": "dictation", "scale_low": -1e11, "scale_high": 1e11}


def check_own_run(
    ledger: Ledger, summary: RunSummary, own: OwnRun, copy: Mapping[str, str], outcome: Outcome
) -> pd.DataFrame:
    """Gives the run's votes as scored rows. Those that cannot be scored again keep their stored counts."""
    if absent := [name for name in _NEEDED if name not in ledger.cells]:
        raise InputError(f"{ledger.path}: kolisten wrote this run, but its ledger is missing {', '.join(absent)}.")
    today = {name: scorer_for(own.scorers[name].as_stored(), language_code_in(name)).signature for name in own.scorers}
    known = [name for name in today if without_version(name) == without_version(today[name])]
    if others := sorted(set(ledger.cells["scorer"]) - set(known)):
        outcome.gaps.append(
            f"The spoken-form counts are of the scorer {', '.join(others)}, which this kolisten does not have. "
            "Use the release that wrote the run."
        )

    references = ledger.references(copy).where(ledger.cells["scorer"].isin(known))
    typed = _scored(ledger, references, own)
    older = ledger.cells["scorer"].isin([name for name in known if name != today[name]])
    if changed := _check_counts(ledger, typed, older, outcome):
        outcome.gaps.append(
            f"The run was scored by {', '.join(known)}, and this kolisten has {', '.join(today.values())}. They count "
            f"{some_of(list(map(ledger.where, changed)))} differently. Use the release that wrote the run for those."
        )
        typed = _scored(ledger, references.mask(references.index.isin(changed)), own)
    elif older.any() and typed["scored"].notna().all():
        outcome.facts.append(f"The run was scored by {', '.join(known)}. Today's rules give every row the same counts.")
    _check_rates(summary, typed, outcome)
    votes = pd.concat([typed, *_other_votes(ledger, copy, own, outcome)], ignore_index=True)
    if own.rows_sha256 != rows_hash(votes):
        outcome.mismatches.append(
            f"{SUMMARY}: rows_sha256 differs. A vote is new or gone, or its listener, clip, score or time changed."
        )
    outcome.compared = True
    return votes


def _scored(table: Ledger, references: "pd.Series[str]", own: OwnRun, *, has_answers: bool = True) -> pd.DataFrame:
    written = table.cells.apply(lambda column: column.mask(column.str.startswith("'"), column.map(restore)))
    spellings = [spellings_in(restore(cell)) for cell in references.fillna("").tolist()]
    names = {
        **{name: name for name in (*KEPT, *OPTIONAL[:-1], "tags")},
        **TIMES,
        **OWN_COUNTS,
        "cer_len": "raw_length",
        "hyp": "heard",
    }
    votes = written.filter(regex="^score(_|$)").assign(
        **{ours: written[name] for name, ours in names.items() if name in written},
        reference=[spelled[0] for spelled in spellings],
        variants=pd.Series([spelled[1:] for spelled in spellings], written.index, dtype=object),
        # Any hash tells the analysis to use a row's stored counts.
        ref_sha256=references.isna().map({True: "unknown", False: ""}),
        **_ANY_SCORE,
    )
    votes.attrs["source"] = str(table.path)
    tidy = tidy_votes(votes)
    readings = {name: tables.as_stored() for name, tables in own.scorers.items()}
    tidy = tidy.assign(
        readings=written["scorer"].map(readings).fillna("") if "scorer" in written else "",
        language=next(map(language_code_in, readings), DEFAULT_LANGUAGE),
        lineup=written.get("lineup", ""),
    )
    # A rating names its sentence though nobody typed it, and must not be scored as an empty answer.
    counts = tidy["first_hearing"] & (has_answers | (tidy["reference"] == ""))
    return with_details(score_rows(tidy.assign(first_hearing=counts))).assign(first_hearing=tidy["first_hearing"])


def _other_votes(ledger: Ledger, copy: Mapping[str, str], own: OwnRun, outcome: Outcome) -> list[pd.DataFrame]:
    path = ledger.path.with_name(OTHER_VOTES)
    if not path.is_file():
        return []
    table = read_ledger(path, has_answers=False)
    # A row with counts has lost its answer. Given its reference, it would be scored as an empty answer.
    counted = table.figures("spoken_len").notna() if "spoken_len" in table.cells else False
    votes = _scored(table, table.references(copy).mask(pd.Series(counted, table.cells.index)), own, has_answers=False)
    if lost := int(votes["errors"].count()):
        outcome.gaps.append(f"{lost:,} votes in {OTHER_VOTES} came without their texts, so their counts are as stored.")
    return [votes]


def _check_counts(ledger: Ledger, typed: pd.DataFrame, older: "pd.Series[bool]", outcome: Outcome) -> list[int]:
    """Gives the rows whose counts differ because other rules may have made them. Any other difference is a mismatch."""
    scored, changed = typed[typed["scored"].notna()], set()
    for name, column in OWN_COUNTS.items():
        stored = ledger.figures(name)[scored.index]
        for row in scored.index[~np.isclose(stored, scored[column], rtol=0, atol=1e-9, equal_nan=True)]:
            if older[row] and name != "raw_err":
                changed.add(row)
            else:
                wrong = f"{name} is {shown(stored[row])}, recomputed {shown(scored[column][row])}"
                outcome.mismatches.append(f"{ledger.where(row)}: {wrong}.")
    return sorted(changed)


def _check_rates(summary: RunSummary, typed: pd.DataFrame, outcome: Outcome) -> None:
    again = run_figures(typed.assign(scored=True))  # rows that were not scored again have their stored counts
    figures = {"wer": (summary.wer, again.wer)} if typed["scored"].notna().all() else {}
    figures["rtf"] = summary.rtf, again.rtf
    for name, (stated, found) in figures.items():
        if (stated is None) != (found is None) or not agree(stated or 0, found or 0):
            outcome.mismatches.append(f"{SUMMARY}: {name} is {shown(stated)}, and the rows give {shown(found)}.")
