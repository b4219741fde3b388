"""Which votes count. Listeners are excluded only by a rule that the study, or its standard, declared beforehand."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from evaluation.analysis.design import Design, design_of
from evaluation.analysis.hindsight import heard_before, on_replaced_recordings, with_corrected_texts
from evaluation.analysis.screening import Screened, Screening, screen
from evaluation.analysis.votes import is_own, source_of
from evaluation.listening.exclusion import broken_allowance
from evaluation.problems import InputError
from evaluation.study.model import Study


@dataclass(frozen=True, slots=True)
class Exclusion:
    listener: str
    checks: int
    failed: int
    allowed: int
    votes: int


@dataclass(frozen=True)
class Selection:
    """The votes that count, and an account of all the others."""

    rows: pd.DataFrame
    design: Design
    study: str
    received: int
    duplicates: int
    practice: int
    attention: int
    checks: dict[str, int]  # the attention checks that each listener answered
    blank: int  # neither a score nor a dictation
    excluded: tuple[Exclusion, ...]
    dodged: dict[str, int]  # the votes of each listener who skipped every attention check
    screening: Screening
    screened: tuple[Screened, ...]
    hasty_dropped: int
    hasty_counted: int  # marked as hasty in a study that had not declared that they do not count
    on_replaced: int  # votes on a recording that has since been replaced
    replaced_dropped: bool
    corrected: int  # votes that are scored against a text that was corrected after they were cast
    late_repeats: int  # stored as first hearings, though the votes' times show that they were not


def studies_in(table: pd.DataFrame) -> dict[str, int]:
    """The ids of the studies that a tidy table names, with their counts of votes."""
    return {str(study): int(count) for study, count in table["study"].value_counts().sort_index().items() if study}


def select(table: pd.DataFrame, study: Study | None = None, *, drop_replaced: bool = False) -> Selection:
    studies = studies_in(table)
    if len(studies) > 1:
        listed = ", ".join(f"{study} ({count:,} votes)" for study, count in studies.items())
        raise InputError(
            f"{source_of(table)}: these are the votes of several studies, which cannot be pooled: {listed}. "
            "Keep the rows of one study, or give `kolisten report` its id with --study-id."
        )
    duplicate = table["vote_id"].duplicated() & (table["vote_id"] != "")
    practice = ~duplicate & (table["kind"] == "practice")
    attention = ~duplicate & (table["kind"] == "attention")
    test = ~(duplicate | practice | attention)
    answered = table.filter(regex="^score").notna().any(axis="columns") | has_dictation(table)
    excluded = _failed_attention(table[attention], table["listener"][test & answered])
    kept = test & answered & ~table["listener"].isin([exclusion.listener for exclusion in excluded])
    dodging = kept & table["dodged_checks"]
    kept &= ~dodging
    hasty = kept & (table["hasty"] != "") & table["hasty_dropped"]
    kept &= ~hasty
    design = design_of(table)
    screening, screened = screen(table.loc[kept, ["listener", "system", "sentence", "score"]], design)
    kept &= ~table["listener"].isin([each.listener for each in screened])
    replaced = kept & on_replaced_recordings(table, study)
    if drop_replaced:
        kept &= ~replaced

    late = table["first_hearing"] & heard_before(table) & ~duplicate
    rows = table.assign(first_hearing=table["first_hearing"] & ~late)
    rows = rows if kept.all() else rows[kept]
    rows, corrected = with_corrected_texts(rows, study) if study else (rows, 0)
    return Selection(
        rows=rows,
        design=design,
        study=next(iter(studies), ""),
        received=len(table),
        duplicates=int(duplicate.sum()),
        practice=int(practice.sum()),
        attention=int(attention.sum()),
        checks=_by_listener(table, attention),
        blank=int((test & ~answered).sum()),
        excluded=excluded,
        dodged=_by_listener(table, dodging),
        screening=screening,
        screened=screened,
        hasty_dropped=int(hasty.sum()),
        hasty_counted=int((rows["hasty"] != "").sum()),
        on_replaced=int(replaced.sum()),
        replaced_dropped=drop_replaced,
        corrected=corrected,
        late_repeats=int((late & kept).sum()),
    )


def of_present_test(table: pd.DataFrame, study: Study) -> "pd.Series[bool]":
    """Votes from before a change of test or scale answer another question."""
    test, scale = study.settings.test, study.settings.scales_asked[0]
    return (table["test"] == test) & (table["scale_low"] == scale.low) & (table["scale_high"] == scale.high)


def has_dictation(table: pd.DataFrame) -> "pd.Series[bool]":
    """A published export keeps only the counts of a sentence that may not be shared."""
    counts_only = (table["ref_sha256"] != "") & (table["errors"] >= 0) & (table["length"] > 0)
    # The app records the sentence of every trial, but counts errors only where listeners were asked to type it.
    unasked = is_own(table) & (table["question"] != "") & table["length"].isna() & (table["heard"] == "")
    return ((table["reference"] != "") | counts_only) & ~unasked & (table["system_a"] == "")


def one_row_a_trial(rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """`listener` and these columns. A MUSHRA trial has a row for each slider, and the first stands for it."""
    first = rows["trial"] == ""
    if not first.all():
        first |= ~rows[["listener", "trial"]].duplicated()
    return rows.loc[first, ["listener", *columns]]


def _by_listener(table: pd.DataFrame, votes: "pd.Series[bool]") -> dict[str, int]:
    return dict(Counter(table.loc[votes, "listener"].tolist()))


def _failed_attention(checks: pd.DataFrame, voters: "pd.Series[str]") -> tuple[Exclusion, ...]:
    votes, answered = voters.value_counts(), checks["listener"].value_counts()
    failed = checks[~checks["attention_passed"] & checks["allowed_failures"].notna()].sort_values("time", kind="stable")
    return tuple(
        Exclusion(str(listener), int(answered[str(listener)]), len(own), allowed, int(votes.get(listener, 0)))
        for listener, own in failed.groupby("listener")["allowed_failures"]
        if (allowed := broken_allowance(map(int, own))) is not None
    )
