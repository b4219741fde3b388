"""Which test applies. The ordinary one is right for one look, and the sequential test for any number."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from kolisten.evaluation.analysis.options import Options
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.stats.columns import is_filled
from kolisten.evaluation.votes.columns import is_own
from kolisten.evaluation.votes.decisions import stopping_state_of
from kolisten.evaluation.votes.records import Decision
from kolisten.evaluation.votes.selection import Selection

Reason = Literal[
    "one_look",  # another tool's table, which is taken to be finished
    "declared_one_look",
    "size_reached",
    "watched",
    "unfinished",  # the app's votes, with no declared size
    "size_not_reached",
    "stopped_early",
    "reopened",
]


@dataclass(frozen=True, slots=True)
class Monitoring:
    reason: Reason = "one_look"
    listeners: int | None = None  # the size that the study declared
    target_votes: int | None = None
    retired: frozenset[str] = frozenset()  # their results ended their dealing, so their pairs are always sequential
    rounds: tuple[frozenset[str], ...] = ()  # the systems that were out of play after each retirement

    @property
    def sequential(self) -> bool:
        return self.reason not in ("one_look", "declared_one_look", "size_reached")


def looks_at(selection: Selection, options: Options) -> Monitoring:
    if options.watched and options.one_look:
        raise InputError("`watched=True` and `one_look=True` contradict each other. Give one of them.")
    settings, decisions = options.study.settings if options.study else None, selection.decisions
    size, target = (settings.listeners, settings.target_votes) if settings else (None, None)
    state, rounds = stopping_state_of(decisions), _retirements(decisions) if decisions else _undealt(selection.rows)
    final_tests = {decision.reopenings for decision in decisions if decision.reason == "size_reached"}
    reason: Reason
    lifted = state.lifted_target or (size and not state.size_in_force(size))
    if lifted or final_tests - {state.reopenings}:
        reason = "reopened"  # the one ordinary test has been spent
    elif final_tests or selection.at_target or (size and selection.listeners_towards_size >= size):
        reason = "size_reached"
    elif state.closed:
        reason = "stopped_early"
    elif options.one_look and not state.reopenings:
        reason = "declared_one_look"
    elif size or target:
        reason = "size_not_reached"
    elif options.watched or rounds or decisions or (settings and settings.stop_when):
        reason = "watched"
    else:
        reason = "unfinished" if selection.rows.empty or is_own(selection.rows).any() else "one_look"
    return Monitoring(reason, size, target, rounds[-1] if rounds else frozenset(), rounds)


def _retirements(decisions: Sequence[Decision]) -> tuple[frozenset[str], ...]:
    reopenings = stopping_state_of(decisions).reopenings
    times = sorted({each.time for each in decisions if each.action == "retire" and each.reopenings == reopenings})
    return tuple(stopping_state_of(decisions, time).retired for time in times)


def _undealt(rows: pd.DataFrame) -> tuple[frozenset[str], ...]:
    """An export of format 1 holds no decisions, but nothing else stops a system being dealt under one manifest."""
    dealt = rows.loc[
        is_filled(rows["offered"]) & is_filled(rows["manifest_sha256"]), ["time", "manifest_sha256", "offered"]
    ]
    if dealt.empty:
        return ()
    dealt = dealt.sort_values("time", kind="stable")
    latest = dealt["offered"][dealt["manifest_sha256"] == dealt["manifest_sha256"].iloc[-1]]
    line_ups = list(map(frozenset[str], latest.unique()))
    return tuple(sorted(filter(None, (frozenset.union(*line_ups) - each for each in line_ups)), key=len))
