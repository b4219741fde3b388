"""Reads a run that kolisten wrote back into votes, scores them again, and checks the columns that are ours."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.scored import score_rows, with_details
from kolisten.evaluation.audit.figures import agree, shown
from kolisten.evaluation.audit.ledger import BY_COUNTS, Ledger, read_ledger
from kolisten.evaluation.audit.outcome import Outcome
from kolisten.evaluation.audit.own_run import (
    KEPT,
    OPTIONAL,
    OTHER_VOTES,
    OWN_COUNTS,
    TIMES,
    WITHOUT_TEXTS,
    rows_hash,
    run_figures,
    with_plain_counts,
)
from kolisten.evaluation.audit.summary import SUMMARY, OwnRun, RunSummary
from kolisten.evaluation.files.spreadsheet import restore
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_code_in, scorer_for
from kolisten.evaluation.scoring.leaderboard import spellings_in
from kolisten.evaluation.scoring.result import capped
from kolisten.evaluation.votes.columns import COLUMNS
from kolisten.evaluation.votes.importers.reading import tidy_votes

BY_COUNTS_LABEL = "partly by counts"

_NEEDED = ("listener", "system", "sentence", "score", "scorer", "cer_len", *OWN_COUNTS)
# The scores in a run have already counted, so reading them back must not guess a scale and set some aside.
_ANY_SCORE = {"test": "dictation", "scale_low": -1e11, "scale_high": 1e11}


def check_own_run(
    ledger: Ledger, summary: RunSummary, own: OwnRun, copy: Mapping[str, str], outcome: Outcome
) -> pd.DataFrame:
    """Gives the run's votes as the analysis had them. Those that cannot be scored again keep their stored counts."""
    if absent := [name for name in _NEEDED if name not in ledger.cells]:
        raise InputError(f"{ledger.path}: kolisten wrote this run, but its ledger is missing {', '.join(absent)}.")
    if others := sorted(set(ledger.cells["scorer"]) - set(own.scorers)):
        outcome.mismatches.append(f"The ledger names the scorer {some_of(others)}, and {SUMMARY} does not.")
    typed = _scored(ledger, copy, own)
    _check_counts(ledger, typed, own, outcome)
    _check_rates(ledger, summary, typed, outcome)

    tables = [(ledger, typed)]
    if (path := ledger.path.with_name(OTHER_VOTES)).is_file():
        tables.append((table := read_ledger(path, has_answers=False), _scored(table, copy, own, has_answers=False)))
    for table, _ in tables:
        _name_rows_without_texts(table, outcome)
    votes = pd.concat([rows for _, rows in tables], ignore_index=True)
    if own.rows_sha256 != rows_hash(votes):
        outcome.mismatches.append(
            f"{SUMMARY}: rows_sha256 differs. A vote is new or gone, or a cell that no text confirms has changed."
        )
    outcome.compared = True
    lengths = {"errors": "length", "word_errors": "word_length", "sound_errors": "sound_length"}
    counts = {name: capped(votes[name], votes[length]) for name, length in lengths.items()}
    return votes.assign(uncapped_errors=votes["errors"], **counts)


def has_todays_scorers(own: OwnRun) -> bool:
    scorers = own.scorers.items()
    return all(scorer_for(tables.as_stored(), language_code_in(name)).signature == name for name, tables in scorers)


def _scored(table: Ledger, copy: Mapping[str, str], own: OwnRun, *, has_answers: bool = True) -> pd.DataFrame:
    written = table.cells.apply(lambda column: column.mask(column.str.startswith("'"), column.map(restore)))
    # A row that has counts and no answer would be scored as an empty answer, if it were given its reference.
    unanswered = table.by_counts if has_answers else table.figures("spoken_len").notna()
    references = table.references(copy).mask(unanswered)
    spellings = [spellings_in(restore(cell)) for cell in references.fillna("").tolist()]
    names = {
        **{name: name for name in (*KEPT, *OPTIONAL, "tags") if name in COLUMNS},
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
    readings = {name: tables.as_stored() for name, tables in own.scorers.items()}
    tidy = tidy_votes(votes).assign(
        readings=written["scorer"].map(readings).fillna("") if "scorer" in written else "",
        language=next(map(language_code_in, readings), DEFAULT_LANGUAGE),
        lineup=written.get("lineup", ""),
        numbers=written.get("numbers", ""),
        **{name: table.figures(name).fillna(0).astype(int) for name in ("doubts", "visit")},
        **{BY_COUNTS: table.by_counts},
    )
    # A rating names its sentence though nobody typed it, and must not be scored as an empty answer.
    counts = tidy["first_hearing"] & (has_answers | (tidy["reference"] == ""))
    rows = with_plain_counts(with_details(score_rows(tidy.assign(first_hearing=counts))))
    stored = {"cer_err": "variant_errors", "word_err": "word_errors", "word_len": "word_length", **WITHOUT_TEXTS}
    for name, column in stored.items():
        rows[column] = table.figures(name).where(references.isna()).fillna(rows[column].astype(float))
    return rows.assign(first_hearing=tidy["first_hearing"])


def _check_counts(ledger: Ledger, typed: pd.DataFrame, own: OwnRun, outcome: Outcome) -> None:
    """Other rules may have counted what a text says otherwise. No rule changes the errors as written."""
    scored, earlier, unchecked = typed[typed["scored"].notna()], not has_todays_scorers(own), set()
    for name, column in OWN_COUNTS.items():
        stored = ledger.figures(name)[scored.index]
        for row in scored.index[~np.isclose(stored, scored[column], rtol=0, atol=1e-9, equal_nan=True)]:
            if earlier and name != "raw_err":
                unchecked.add(row)
            else:
                wrong = f"{name} is {shown(stored[row])}, recomputed {shown(scored[column][row])}"
                outcome.mismatches.append(f"{ledger.where(row)}: {wrong}.")
    if unchecked:
        outcome.facts.append(
            f"Not checked: the spoken-form counts of {some_of(list(map(ledger.where, sorted(unchecked))))}. The run "
            f"was scored by the earlier rules {', '.join(own.scorers)}, and today's count these rows differently."
        )


def _check_rates(ledger: Ledger, summary: RunSummary, typed: pd.DataFrame, outcome: Outcome) -> None:
    again = run_figures(typed.assign(word_errors=ledger.figures("word_err"), word_length=ledger.figures("word_len")))
    for name, stated, found in (("wer", summary.wer, again.wer), ("rtf", summary.rtf, again.rtf)):
        if (stated is None) != (found is None) or not agree(stated or 0, found or 0):
            outcome.mismatches.append(f"{SUMMARY}: {name} is {shown(stated)}, and the rows give {shown(found)}.")


def _name_rows_without_texts(table: Ledger, outcome: Outcome) -> None:
    no_answer = table.by_counts if table.path.name != OTHER_VOTES else table.figures("spoken_len").notna()
    if rows := list(map(table.where, table.cells.index[no_answer])):
        outcome.labels += [BY_COUNTS_LABEL] * (BY_COUNTS_LABEL not in outcome.labels)
        sentences = some_of(list(table.cells["sentence"][no_answer].unique()))
        outcome.facts.append(
            f"{len(rows):,} rows of {table.path.name} were checked only by their counts, as their texts are withheld. "
            f"They are those of the sentences {sentences}: {some_of(rows)}."
        )
