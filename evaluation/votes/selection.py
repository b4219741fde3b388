"""Which votes count. Listeners are excluded only by a rule that the study, or its standard, declared beforehand."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.stats.columns import Mask, floats, is_filled
from kolisten.evaluation.stats.distinct import is_first, numbered
from kolisten.evaluation.stats.groups import Groups
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.votes.design import Design, design_of
from kolisten.evaluation.votes.exclusion import broken_allowance
from kolisten.evaluation.votes.hindsight import heard_before, on_replaced_recordings, with_corrected_texts
from kolisten.evaluation.votes.importers.reading import is_own, source_of
from kolisten.evaluation.votes.screening import Screened, Screening, screen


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
    studies = Groups.of(table, "study")
    return {study: count for (study,), count in zip(studies.keys, studies.count().tolist(), strict=True) if study}


def select(table: pd.DataFrame, study: Study | None = None, *, drop_replaced: bool = False) -> Selection:
    studies = studies_in(table)
    if len(studies) > 1:
        listed = ", ".join(f"{study} ({count:,} votes)" for study, count in studies.items())
        raise InputError(
            f"{source_of(table)}: these are the votes of several studies, which cannot be pooled: {listed}. "
            "Keep the rows of one study, or give `kolisten report` its id with --study-id."
        )
    duplicate = ~is_first(numbered(table["vote_id"])) & is_filled(table["vote_id"])
    practice, attention = (~duplicate & (table["kind"] == kind).to_numpy() for kind in ("practice", "attention"))
    test = ~(duplicate | practice | attention)
    answered = ~np.isnan(table.filter(regex="^score(_|$)").to_numpy(float)).all(axis=1) | has_dictation(table)
    excluded = _failed_attention(table, attention, test & answered)
    kept = test & answered & ~_of_listeners(table, [exclusion.listener for exclusion in excluded])
    dodging = kept & table["dodged_checks"].to_numpy()
    kept &= ~dodging
    marked = is_filled(table["hasty"])
    hasty = kept & marked & table["hasty_dropped"].to_numpy()
    kept &= ~hasty
    design = design_of(table)
    screening, screened = screen(table, kept, design)
    kept &= ~_of_listeners(table, [each.listener for each in screened])
    replaced = kept & on_replaced_recordings(table, study)
    if drop_replaced:
        kept &= ~replaced

    first_hearing = table["first_hearing"].to_numpy()
    late = first_hearing & heard_before(table) & ~duplicate
    rows = table.assign(first_hearing=first_hearing & ~late)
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
        hasty_counted=int((marked & kept).sum()),
        on_replaced=int(replaced.sum()),
        replaced_dropped=drop_replaced,
        corrected=corrected,
        late_repeats=int((late & kept).sum()),
    )


def of_present_test(table: pd.DataFrame, study: Study) -> "pd.Series[bool]":
    """Votes from before a change of test or scale answer another question."""
    test, scale = study.settings.test, study.settings.scales_asked[0]
    return (table["test"] == test) & (table["scale_low"] == scale.low) & (table["scale_high"] == scale.high)


def has_dictation(table: pd.DataFrame) -> Mask:
    """A published export keeps only the counts of a sentence that may not be shared."""
    errors, length = floats(table["errors"]), floats(table["length"])
    counts_only = is_filled(table["ref_sha256"]) & (errors >= 0) & (length > 0)
    # The app records the sentence of every trial, but counts errors only where listeners were asked to type it.
    unasked = is_own(table) & is_filled(table["question"]) & np.isnan(length) & ~is_filled(table["heard"])
    return (is_filled(table["reference"]) | counts_only) & ~unasked & ~is_filled(table["system_a"])


def begins_a_trial(rows: pd.DataFrame) -> Mask:
    """A MUSHRA trial has a row for each slider, and the first stands for it."""
    trial = numbered(rows["trial"])
    if trial.max(initial=-1) + 1 == len(rows):
        return np.ones(len(rows), bool)
    return is_first(trial * len(rows) + numbered(rows["listener"])) | ~is_filled(rows["trial"])


def _of_listeners(table: pd.DataFrame, listeners: Sequence[str]) -> Mask:
    return table["listener"].isin(listeners).to_numpy() if len(listeners) else np.zeros(len(table), bool)


def _by_listener(table: pd.DataFrame, votes: Mask) -> dict[str, int]:
    return dict(Counter(table["listener"].array[votes].tolist()))


def _failed_attention(table: pd.DataFrame, checks: Mask, tests: Mask) -> tuple[Exclusion, ...]:
    failed = checks & ~table["attention_passed"].to_numpy() & table["allowed_failures"].notna().to_numpy()
    if not failed.any():
        return ()
    votes, answered = _by_listener(table, tests), _by_listener(table, checks)
    failures = table.loc[failed, ["listener", "time", "allowed_failures"]].sort_values("time", kind="stable")
    return tuple(
        Exclusion(str(listener), answered[str(listener)], len(own), allowed, votes.get(str(listener), 0))
        for listener, own in failures.groupby("listener")["allowed_failures"]
        if (allowed := broken_allowance(map(int, own))) is not None
    )
