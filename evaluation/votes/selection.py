"""Which of a table's votes count. `counting` applies the same rules to a running study, record by record.

A vote counts if it is of the study, answers its present question, is on its present audio, and its listener and timing
are sound. Listeners are excluded only by a rule that the study, or its standard, declared beforehand.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.stats.columns import Mask, floats, is_filled
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.trials import trial_kind_for
from kolisten.evaluation.trials.base import TrialKind
from kolisten.evaluation.votes.columns import is_own, rows_where, source_of
from kolisten.evaluation.votes.decisions import Served, of_edition, stopping_state_of
from kolisten.evaluation.votes.design import Design, design_of, require_one_design
from kolisten.evaluation.votes.exclusion import broken_allowance
from kolisten.evaluation.votes.hindsight import heard_before, with_corrected_texts, without_outdated_rounds
from kolisten.evaluation.votes.present import PLAYED, Present, RecordedQuestion
from kolisten.evaluation.votes.records import Decision
from kolisten.evaluation.votes.rows import decisions_in
from kolisten.evaluation.votes.size import CountedListeners, ItemVotes
from kolisten.evaluation.votes.unheard import editions_of, sentences_by_subject, tally_by_edition, unheard_systems

Cause = Literal[
    "other_study", "other_question", "duplicate", "blank", "excluded", "dodged_checks", "hasty", "screened", "replaced"
]
Screening = Literal["none", "applied", "no_reference"]


@dataclass(frozen=True, slots=True)
class Exclusion:
    listener: str
    checks: int
    failed: int
    allowed: int
    votes: int


@dataclass(frozen=True, slots=True)
class Screened:
    listener: str
    cause: str
    failed: int
    trials: int
    votes: int


@dataclass(frozen=True)
class Selection:
    """The votes that count, and an account of all the others."""

    rows: pd.DataFrame
    design: Design
    study: str
    set_aside: dict[Cause, int]  # each vote is under the first cause that applies
    received: int  # the rows of this study and question, with practice and checks
    practice: int
    attention: int
    checks: dict[str, int]  # the attention checks that each listener answered
    excluded: tuple[Exclusion, ...]
    dodged: dict[str, int]  # the votes of each listener who skipped every attention check
    screening: Screening
    screened: tuple[Screened, ...]
    hasty_counted: int  # marked as hasty in a study that keeps such votes
    on_replaced: int  # votes on a recording that has since been replaced or removed
    replaced_dropped: bool
    unheard: frozenset[str]  # the systems whose votes leave out too many of their present clips
    corrected: int  # votes that are scored against a text that was corrected after they were cast
    late_repeats: int  # stored as first hearings, though the votes' times show that they were not
    decisions: tuple[Decision, ...]  # those in force
    listeners_towards_size: int
    at_target: bool


def studies_in(table: pd.DataFrame) -> dict[str, int]:
    """The ids of the studies that a tidy table names, with their counts of votes."""
    return {str(study): int(count) for study, count in table["study"].value_counts().sort_index().items() if study}


def select(
    table: pd.DataFrame,
    study: Study | None = None,
    *,
    study_id: str = "",
    keep_replaced: bool = False,
    filtered: bool = False,
) -> Selection:
    """`table` is tidy, and may hold any studies and questions. Without `study`, its latest votes stand in for it.

    A table that was `filtered` may lack any clip, so that says nothing of what was heard.
    """
    ids = study.ids if study else (study_id or _only_study(table),)
    kind = trial_kind_for(study) if study else None
    sieve = _Sieve(table)
    of_study = sieve.keep("other_study", table["study"].isin([*ids, ""]).to_numpy())
    if not study:
        require_one_design(_part(table, of_study))
    present = Present.of(kind) if kind else Present.latest_in(_part(table, of_study))
    asked = of_study & sieve.keep("other_question", _answers_question(table, present))
    table = _in_language_of(study, table) if study else table
    design = design_of(_part(table, asked), study.settings if study else None)

    first_copy = ~(table["vote_id"].duplicated().to_numpy() & is_filled(table["vote_id"]))
    sieve.keep("duplicate", first_copy)
    practice, attention = (first_copy & (table["kind"] == name).to_numpy() for name in ("practice", "attention"))
    sieve.keep("blank", ~sieve.is_vote | _is_answered(table))

    excluded = _failed_attention(table, attention & of_study, sieve.votes)
    sieve.keep("excluded", ~_of_listeners(table, (each.listener for each in excluded)))
    dodged = _by_listener(table, sieve.votes & table["dodged_checks"].to_numpy())
    sieve.keep("dodged_checks", ~table["dodged_checks"].to_numpy())
    hasty = is_filled(table["hasty"])
    sieve.keep("hasty", ~(hasty & _drops_hasty(table, study)))
    screening, screened = _screen(table, sieve.votes, design)
    sieve.keep("screened", ~_of_listeners(table, (each.listener for each in screened)))

    replaced = sieve.votes & ~_on_present_audio(table, present, trust_marks=not study)
    decisions = _decisions(_part(table, of_study), kind)
    # The size is the one that the dealer sees, which never counts replaced recordings.
    size = _size(table, sieve.kept & ~practice, replaced, kind, decisions) if kind else (0, False)
    from_dealer = not filtered and (sieve.votes & is_filled(table["edition"]) & ~table["simulated"].to_numpy()).any()
    listed = sentences_by_subject(kind) if kind and not filtered else None
    evenly = bool(from_dealer) and not design.kind.seeks_faults
    unheard = unheard_systems(table, sieve.votes, replaced & (not keep_replaced), listed, evenly)
    sieve.keep("replaced", ~replaced | keep_replaced)

    first_hearing = table["first_hearing"].to_numpy()
    late = first_hearing & heard_before(table) & sieve.votes
    rows = _part(table.assign(first_hearing=first_hearing & ~late), sieve.votes)
    if design.kind.seeks_faults:
        lost = (~asked | (replaced & (not keep_replaced)))[of_study & sieve.is_vote]
        rows = without_outdated_rounds(rows, table[of_study & sieve.is_vote], lost, kind)
    rows, corrected = with_corrected_texts(rows, study) if study else (rows, 0)
    return Selection(
        rows=rows,
        design=design,
        study=ids[0],
        set_aside=sieve.set_aside,
        received=int(asked.sum()),
        practice=int((practice & asked).sum()),
        attention=int((attention & asked).sum()),
        checks=_by_listener(table, attention & asked),
        excluded=excluded,
        dodged=dodged,
        screening=screening,
        screened=screened,
        hasty_counted=int((hasty & sieve.votes).sum()),
        on_replaced=int(replaced.sum()),
        replaced_dropped=not keep_replaced,
        unheard=unheard,
        corrected=corrected,
        late_repeats=int(late.sum()),
        decisions=decisions,
        listeners_towards_size=size[0],
        at_target=size[1],
    )


def has_dictation(table: pd.DataFrame) -> Mask:
    """A published export keeps only the counts of a sentence that may not be shared."""
    errors, length = floats(table["errors"]), floats(table["length"])
    counts_only = is_filled(table["ref_sha256"]) & (errors >= 0) & (length > 0)
    # The app records the sentence of every trial, but counts errors only where listeners were asked to type it.
    unasked = is_own(table) & is_filled(table["question"]) & np.isnan(length) & ~is_filled(table["heard"])
    return (is_filled(table["reference"]) | counts_only) & ~unasked & ~is_filled(table["system_a"])


def begins_a_trial(rows: pd.DataFrame) -> Mask:
    """A trial may have a row for each of its clips, and the first stands for it."""
    return ~rows.duplicated(["listener", "trial"]).to_numpy() | ~is_filled(rows["trial"])


class _Sieve:
    """Sets rows aside, one cause after another, and counts the votes among them."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.is_vote: Mask = ~table["kind"].isin(["practice", "attention"]).to_numpy()
        self.kept: Mask = np.ones(len(table), bool)
        self.set_aside: dict[Cause, int] = {}

    @property
    def votes(self) -> Mask:
        return self.kept & self.is_vote

    def keep(self, cause: Cause, passing: Mask) -> Mask:
        if count := int((self.votes & ~passing).sum()):
            self.set_aside[cause] = count
        self.kept = self.kept & passing
        return passing


def _part(table: pd.DataFrame, rows: Mask) -> pd.DataFrame:
    return table if rows.all() else table[rows]


def _only_study(table: pd.DataFrame) -> str:
    studies = studies_in(table)
    if len(studies) > 1:
        listed = ", ".join(f"{study} ({count:,} votes)" for study, count in studies.items())
        raise InputError(
            f"{source_of(table)}: these are the votes of several studies, which cannot be pooled: {listed}. "
            "Name one by its folder with `study`, or by its id with `study_id`."
        )
    return next(iter(studies), "")


def _answers_question(table: pd.DataFrame, present: Present) -> Mask:
    """Another tool's table does not record its question, and a published one not what a withheld sentence showed."""
    asks = rows_where(table, RecordedQuestion._fields, lambda *cells: present.asks(RecordedQuestion(*cells)))
    shown = table[["sentence", "instruction"]].assign(marked=table["reference"].where(table["fault"].notna(), ""))
    as_shown = rows_where(shown, list(shown.columns), present.shows) | ~is_filled(table["reference"])
    return (asks & as_shown) | ~is_own(table)


def _in_language_of(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    """What the user declares comes first, and then what the study says."""
    stated = (is_own(table) | bool(study.settings.declared_language)) & (table["language_source"] != "declared")
    return table.assign(
        language=table["language"].mask(stated, study.settings.language),
        language_source=table["language_source"].mask(stated & ~is_own(table), "declared"),
    )


def _is_answered(table: pd.DataFrame) -> Mask:
    scores = table.filter(regex="^(score(_|$)|fault$)").to_numpy(float)
    return np.asarray(~np.isnan(scores).all(axis=1) | has_dictation(table))


def _drops_hasty(table: pd.DataFrame, study: Study | None) -> Mask:
    """An export of format 1 cannot tell a study that chose to keep hasty votes from one that said nothing."""
    if study:
        return np.full(len(table), study.settings.drop_hasty)
    return np.asarray(table["hasty_dropped"].to_numpy() | ~is_filled(table["question_id"]))


def _on_present_audio(table: pd.DataFrame, present: Present, *, trust_marks: bool) -> Mask:
    masks = [rows_where(table, [system, "sentence", sha256], present.has) for system, sha256 in PLAYED]
    masks.append(rows_where(table, ["sentence", "prompt_sha256"], present.has_prompt))
    return np.asarray(np.all(masks, axis=0) & ~(table["replaced"].to_numpy() & trust_marks))


def _of_listeners(table: pd.DataFrame, listeners: Iterable[str]) -> Mask:
    return table["listener"].isin(list(listeners)).to_numpy()


def _by_listener(table: pd.DataFrame, votes: Mask) -> dict[str, int]:
    return dict(Counter(table["listener"][votes].tolist()))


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


def _screen(table: pd.DataFrame, kept: Mask, design: Design) -> tuple[Screening, tuple[Screened, ...]]:
    """Whether the kind's screening could be applied to the votes that are `kept`, and the listeners it excludes."""
    screen = design.kind.screen(design.scale, design.hidden_reference or "")
    if screen is None or not kept.any():
        return "none", ()
    ratings = table.loc[kept & table["system"].isin(screen.watched), ["listener", "system", "sentence", "score"]]
    ratings = ratings.dropna()
    if not (ratings["system"] == screen.hidden_reference).any():
        return "no_reference", ()
    for rating in ratings.to_numpy(object):
        screen.add(*rating)
    failures = ((name, screen.failure(name), votes) for name, votes in sorted(_by_listener(table, kept).items()))
    return "applied", tuple(Screened(name, *failure, votes) for name, failure, votes in failures if failure)


def _decisions(table: pd.DataFrame, kind: TrialKind | None) -> tuple[Decision, ...]:
    decisions = decisions_in(table)
    if kind:
        return tuple(of_edition(decisions, kind.edition, kind.study.manifest_sha256))
    if not decisions:
        return ()
    votes = table[list(Served._fields)].dropna().sort_values("time").tail(1)
    moments = [*map(Served._make, votes.to_numpy(object)), *(Served(each.time, "", each.edition) for each in decisions)]
    return tuple(of_edition(decisions, max(moments).edition, max(moments).manifest_sha256))


def _size(
    table: pd.DataFrame, sound: Mask, replaced: Mask, kind: TrialKind, decisions: Iterable[Decision]
) -> tuple[int, bool]:
    """The listeners who count towards the study's size, and whether every item has its target of votes."""
    panel, item_votes, is_vote = CountedListeners(kind), ItemVotes(kind), (table["kind"] != "attention").to_numpy()
    for edition, subject, sentence, is_replaced, count in tally_by_edition(table, sound & is_vote, replaced):
        panel.add_votes(edition, subject, sentence, is_replaced, count)
        item_votes.add(sentence, subject, count * (not is_replaced))
    rows = table[["listener", "trial"]].assign(edition=editions_of(table))[sound & ~replaced]
    for trials in rows[begins_a_trial(rows)].groupby(["edition", "listener"]).size().reset_index().to_numpy(object):
        panel.add_trials(*trials)
    target, retired = kind.settings.target_votes, stopping_state_of(decisions).retired
    dealt = (item for item in kind.items("test") if not kind.is_retired(item, retired))
    return len(panel), target is not None and all(item_votes.on(item, retired) >= target for item in dealt)
