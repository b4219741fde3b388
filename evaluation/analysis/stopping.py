"""Decides when a study that declared a plan retires a system, and when it closes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import combinations
from typing import Literal

import pandas as pd

from kolisten.evaluation.analysis.comparisons import compare
from kolisten.evaluation.analysis.counted import count_votes
from kolisten.evaluation.analysis.doubts import doubted
from kolisten.evaluation.analysis.measures import is_score
from kolisten.evaluation.analysis.options import Options
from kolisten.evaluation.analysis.rules import Rules
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.trials.items import edition_of
from kolisten.evaluation.votes.decisions import stopping_state_of
from kolisten.evaluation.votes.records import Decision

_PAIR = ["system_a", "system_b", "difference", "better", "alike"]


@dataclass(frozen=True, slots=True)
class Resolution:
    """Why no more votes are needed for a system. `against` is the system that settled it."""

    reason: Literal["worse", "alike", "settled", "best_found"]
    against: str
    measure: str


def decide(table: pd.DataFrame, study: Study, now: datetime) -> list[Decision]:
    """The decisions that a tidy table calls for, beyond those that it already carries."""
    counted, settings = count_votes(table, Options(study, watched=True)), study.settings
    state, listeners = stopping_state_of(counted.selection.decisions), counted.selection.listeners_towards_size
    if state.closed:
        return []
    decision = partial(
        Decision, time=now, study=study.id, edition=edition_of(study), listeners=listeners, reopenings=state.reopenings
    )
    if (size := state.size_in_force(settings.listeners)) and listeners >= size:
        return [decision(action="close", reason="size_reached")]
    # An organiser who reopens a study wants more votes, so the ones that closed it must not close it again.
    if not settings.stop_when or not counted.rules.looks.sequential or state.reopenings or counted.rows.empty:
        return []

    in_play = [name for name in contenders(study) if name not in state.retired]
    answered = answered_systems(counted.rows, counted.rules, in_play, settings)
    if answered and (brief := doubted(counted.rows, "few_votes")).any():
        # A decision lasts, so it must not rest on listeners who gave a vote or two.
        without = answered_systems(counted.rows[~brief], counted.rules, in_play, settings)
        answered = {name: answer for name, answer in answered.items() if _holds(answer, without.get(name))}
    decisions = [
        decision(action="retire", system=name, reason=answer.reason, against=answer.against, measure=answer.measure)
        for name, answer in answered.items()
        if answer.reason != "best_found" and name != settings.baseline
    ]
    if len(in_play) < 2 or len(answered) < len(in_play):
        return decisions
    if best := next((answer for answer in answered.values() if answer.reason == "best_found"), None):
        return [*decisions, decision(action="close", reason="best_found", against=best.against, measure=best.measure)]
    return [decision(action="close", reason="settled", measure=answered[in_play[0]].measure)]


def _holds(answer: Resolution, again: Resolution | None) -> bool:
    return again is not None and (answer.reason == "best_found") == (again.reason == "best_found")


def contenders(study: Study) -> list[str]:
    """Human recordings are a yardstick, unless there is only one voice to compare with them."""
    systems = list(dict.fromkeys(clip.system for clip in study.clips_to_deal("test")))
    voices = [name for name in systems if name == study.settings.baseline or not study.systems[name].anchor]
    return voices if len(voices) > 1 else systems


def answered_systems(
    rows: pd.DataFrame, rules: Rules, in_play: Sequence[str], settings: Settings
) -> dict[str, Resolution]:
    """Those whose question is answered on every measure that has a margin or, with no margin, on the main one."""
    by_measure = []
    for measure in settings.margins or rules.kind.measures:
        pairs = compare(rows, rules, measure)
        pairs = pairs[pairs["system_a"].isin(in_play) & pairs["system_b"].isin(in_play)]
        if settings.stop_when == "best":
            by_measure.append(_towards_the_best(pairs, in_play, measure))
        else:
            by_measure.append(_with_all_settled(pairs, in_play, measure, settings.baseline))
    answered = {}
    for name in in_play:
        answers = [found[name] for found in by_measure if name in found]
        if len(answers) == len(by_measure):  # the best on any one measure stays
            answered[name] = max(answers, key=lambda answer: answer.reason == "best_found")
    return answered


def _towards_the_best(pairs: pd.DataFrame, in_play: Sequence[str], measure: str) -> dict[str, Resolution]:
    """A system is answered once another is better, or the leader is alike. The leader is once all others are."""
    leads = dict.fromkeys(in_play, 0.0)
    beaten_by: dict[str, list[str]] = {}
    alike = set()
    for a, b, difference, better, close in pairs.dropna(subset="p")[_PAIR].to_numpy().tolist():
        lead = difference if is_score(measure) else -difference
        leads[a], leads[b] = leads[a] + lead, leads[b] - lead
        if better is not None:
            beaten_by.setdefault(b if better == a else a, []).append(better)
        elif close:
            alike |= {(a, b), (b, a)}
    unbeaten = [name for name in in_play if name not in beaten_by]
    if not unbeaten:  # listeners' preferences run in a circle
        return {}
    leader = max(unbeaten, key=leads.__getitem__)
    answered = {name: Resolution("worse", max(by, key=leads.__getitem__), measure) for name, by in beaten_by.items()}
    answered |= {name: Resolution("alike", leader, measure) for name in unbeaten if (name, leader) in alike}
    if len(answered) == len(in_play) - 1:
        answered[leader] = Resolution("best_found", leader, measure)
    return answered


def _with_all_settled(
    pairs: pd.DataFrame, in_play: Sequence[str], measure: str, baseline: str
) -> dict[str, Resolution]:
    settled = pairs.loc[pairs["state"].isin(["better", "alike"]), ["system_a", "system_b"]].to_numpy().tolist()
    asked = {frozenset(pair) for pair in combinations(in_play, 2) if not baseline or baseline in pair}
    still_open = frozenset().union(*asked.difference(map(frozenset, settled)))
    return {name: Resolution("settled", "", measure) for name in in_play if name not in still_open}
