"""What an analysis gives: frozen tables, which the report, the organiser's page, the gate and the leaderboard read."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from kolisten.evaluation.analysis.consensus import Consensus
from kolisten.evaluation.analysis.distribution import Distribution
from kolisten.evaluation.analysis.doubts import Doubt
from kolisten.evaluation.analysis.failures import ClipAnswers
from kolisten.evaluation.analysis.looks import Monitoring
from kolisten.evaluation.analysis.measures import ranked_by
from kolisten.evaluation.analysis.rules import Rules
from kolisten.evaluation.stats.fits import OrderEffect, Ranking
from kolisten.evaluation.votes.design import Design
from kolisten.evaluation.votes.records import Decision
from kolisten.evaluation.votes.selection import Selection


@dataclass(frozen=True, slots=True)
class Counts:
    received: int
    duplicates: int
    practice: int
    attention: int
    blank: int
    excluded: int  # votes of listeners who failed attention checks
    dodged: int  # votes of listeners who skipped every attention check
    screened: int  # votes of listeners who failed MUSHRA's screening
    hasty_dropped: int
    replaced_dropped: int
    votes: int  # those that count; the counts below are of these
    listeners: int
    systems: int  # without MUSHRA's reference and anchors
    sentences: int
    scores: int
    dictations: int
    stored_counts: int
    repeats: int
    simulated: int
    unblinded: int
    withheld: int
    hasty: int
    corrected: int
    on_replaced: int
    replaced_clips: int


@dataclass(frozen=True)
class Sensitivity:
    """The results without a doubtful group of votes. In `comparisons`, `changed` marks each `better` that differs."""

    cause: Doubt
    votes: int
    listeners: int
    systems: pd.DataFrame
    comparisons: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """The results of a listening test. docs/reference/results.md describes the tables' columns."""

    systems: pd.DataFrame  # by name: votes, listeners, score and human CER, with 95% intervals
    pairs: pd.DataFrame  # each pair's difference, its 95% interval, and p after Holm's correction
    measures: pd.DataFrame  # `systems` with every measure and rank, best first
    comparisons: pd.DataFrame  # `pairs` on every measure, with the verdict
    breakdowns: dict[str, pd.DataFrame]
    distributions: dict[str, Distribution]
    ranking: Ranking | None
    order_effect: OrderEffect | None
    sensitivities: tuple[Sensitivity, ...]

    words: pd.DataFrame
    suspects: pd.DataFrame
    worst_clips: list[ClipAnswers]
    consensus: dict[tuple[str, str], Consensus]
    consensus_summary: pd.DataFrame
    shared_errors: pd.DataFrame
    confusions: pd.DataFrame
    entities: dict[str, pd.DataFrame]

    listeners: pd.DataFrame
    agreement: dict[str, float]  # Krippendorff's alpha
    coverage: pd.DataFrame
    skipped_clips: pd.DataFrame
    counts: Counts

    rows: pd.DataFrame  # the votes that count, scored
    selection: Selection
    design: Design
    decisions: tuple[Decision, ...]
    rules: Rules
    looks: Monitoring
    margins: Mapping[str, float]
    verdict_measures: tuple[str, ...]
    main_measure: str
    error_measure: str | None
    by_speaker: bool
    contenders: tuple[str, ...]  # the systems other than human recordings, and MUSHRA's reference and anchors
    notes: tuple[str, ...] = ()  # what was assumed about the table

    ranked_by = staticmethod(ranked_by)

    def __repr__(self) -> str:
        warning = [f"{self.counts.simulated:,} of these votes are simulated."] if self.counts.simulated else []
        return "\n".join([*warning, *self.notes, f"{self.systems}\n\n{self.pairs}"])
