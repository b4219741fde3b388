"""Decides when a study that declared a plan retires a system, and when it closes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import combinations
from typing import Literal

import pandas as pd

from kolisten.evaluation.analysis.analyse import Results, analyse_tidy
from kolisten.evaluation.analysis.looks import counted_listeners
from kolisten.evaluation.analysis.options import Options
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.votes.decisions import stopping_state_of
from kolisten.evaluation.votes.records import Decision

_PAIR = ["system_a", "system_b", "difference", "better", "alike"]


@dataclass(frozen=True, slots=True)
class Answered:
    """Why no more votes are needed for a system. `against` is the system that settled it."""

    reason: Literal["worse", "alike", "settled", "best_found"]
    against: str
    measure: str


def decide(table: pd.DataFrame, study: Study, made: Sequence[Decision], now: datetime) -> list[Decision]:
    """The decisions that a study's tidy table calls for, beyond those already `made`."""
    settings, ruling = study.settings, stopping_state_of(made)
    if ruling.closed or table.empty:
        return []
    analysis = analyse_tidy(table, options=Options(study, watched=True, decisions=made))
    listeners = counted_listeners(analysis.selection, study)
    decision = partial(Decision, time=now, study=study.id, listeners=listeners, reopenings=ruling.reopenings)
    if (size := ruling.size_in_force(settings.listeners)) and listeners >= size:
        return [decision(action="close", reason="size_reached")]
    # An organiser who reopens a study wants more votes, so the ones that closed it must not close it again.
    if not settings.stop_when or not analysis.looks.bound or ruling.reopenings:
        return []

    in_play = [name for name in contenders(study) if name not in ruling.retired]
    answered = answered_systems(analysis, in_play, settings)
    if answered and (brief := analysis.doubtful_votes["few_votes"]).any():
        # A decision lasts, so it must not rest on listeners who gave a vote or two.
        without = answered_systems(analysis.without(brief), in_play, settings)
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


def _holds(answer: Answered, again: Answered | None) -> bool:
    return again is not None and (answer.reason == "best_found") == (again.reason == "best_found")


def contenders(study: Study) -> list[str]:
    """Human recordings are a yardstick, unless there is only one voice to compare with them."""
    systems = list(dict.fromkeys(clip.system for clip in study.clips_to_deal("test")))
    voices = [name for name in systems if name == study.settings.baseline or not study.systems[name].anchor]
    return voices if len(voices) > 1 else systems


def answered_systems(analysis: Results, in_play: Sequence[str], settings: Settings) -> dict[str, Answered]:
    """Those whose question is answered on every measure that has a margin or, with no margin, on the score."""
    by_measure = []
    for measure in settings.margins or ["score"]:
        pairs = analysis.pairs_on(measure)
        pairs = pairs[pairs["system_a"].isin(in_play) & pairs["system_b"].isin(in_play)]
        if settings.stop_when == "best":
            higher_is_better = analysis.measure(measure).higher_is_better
            by_measure.append(_towards_the_best(pairs, in_play, measure, higher_is_better=higher_is_better))
        else:
            by_measure.append(_with_all_settled(pairs, in_play, measure, settings.baseline))
    answered = {}
    for name in in_play:
        answers = [found[name] for found in by_measure if name in found]
        if len(answers) == len(by_measure):  # the best on any one measure stays
            answered[name] = max(answers, key=lambda answer: answer.reason == "best_found")
    return answered


def _towards_the_best(
    pairs: pd.DataFrame, in_play: Sequence[str], measure: str, *, higher_is_better: bool
) -> dict[str, Answered]:
    """A system is answered once another is better, or the leader is alike. The leader is once all others are."""
    leads = dict.fromkeys(in_play, 0.0)
    beaten_by: dict[str, list[str]] = {}
    alike = set()
    for a, b, difference, better, close in pairs.dropna(subset="p")[_PAIR].to_numpy().tolist():
        lead = difference if higher_is_better else -difference
        leads[a], leads[b] = leads[a] + lead, leads[b] - lead
        if better is not None:
            beaten_by.setdefault(b if better == a else a, []).append(better)
        elif close:
            alike |= {(a, b), (b, a)}
    unbeaten = [name for name in in_play if name not in beaten_by]
    if not unbeaten:  # listeners' preferences run in a circle
        return {}
    leader = max(unbeaten, key=leads.__getitem__)
    answered = {name: Answered("worse", max(by, key=leads.__getitem__), measure) for name, by in beaten_by.items()}
    answered |= {name: Answered("alike", leader, measure) for name in unbeaten if (name, leader) in alike}
    if len(answered) == len(in_play) - 1:
        answered[leader] = Answered("best_found", leader, measure)
    return answered


def _with_all_settled(pairs: pd.DataFrame, in_play: Sequence[str], measure: str, baseline: str) -> dict[str, Answered]:
    settled = pairs.loc[pairs["state"].isin(["better", "alike"]), ["system_a", "system_b"]].to_numpy().tolist()
    asked = {frozenset(pair) for pair in combinations(in_play, 2) if not baseline or baseline in pair}
    still_open = frozenset().union(*asked.difference(map(frozenset, settled)))
    return {name: Answered("settled", "", measure) for name in in_play if name not in still_open}
