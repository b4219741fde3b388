"""Which test applies. The ordinary one is right for one look, and the always-valid bound for any number."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from kolisten.evaluation.stats.distinct import distinct_rows
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.trials import trial_kind_for
from kolisten.evaluation.votes.decisions import counts_towards_size, stopping_state_of
from kolisten.evaluation.votes.records import Decision
from kolisten.evaluation.votes.selection import Selection, begins_a_trial

Reason = Literal["one_look", "size_reached", "watched", "size_not_reached", "stopped_early", "reopened"]


@dataclass(frozen=True, slots=True)
class Looks:
    reason: Reason = "one_look"
    listeners: int | None = None  # the size that the study declared
    target_votes: int | None = None
    retired: frozenset[str] = frozenset()  # their results ended their dealing, so their pairs always get the bound

    @property
    def bound(self) -> bool:
        return self.reason not in ("one_look", "size_reached")


def looks_at(selection: Selection, study: Study | None, decisions: Sequence[Decision], *, watched: bool) -> Looks:
    ruling = stopping_state_of(decisions)
    retired = ruling.retired | _no_longer_offered(selection.rows)
    size, target = (study.settings.listeners, study.settings.target_votes) if study else (None, None)
    final_tests = {decision.reopenings for decision in decisions if decision.reason == "size_reached"}
    reason: Reason
    if final_tests - {ruling.reopenings} or (size and not ruling.size_in_force(size)):
        reason = "reopened"  # the one ordinary test has been spent
    elif final_tests or (study and _size_reached(selection, study, retired)):
        reason = "size_reached"
    elif ruling.closed:
        reason = "stopped_early"
    elif size or target:
        reason = "size_not_reached"
    else:
        reason = "watched" if watched or retired or (study and study.settings.stop_when) else "one_look"
    return Looks(reason, size, target, retired)


def counted_listeners(selection: Selection, study: Study) -> int:
    """How many listeners count towards the study's declared size."""
    sitting = min(study.settings.sitting, len(trial_kind_for(study).items("test")))
    trials = selection.rows["listener"][begins_a_trial(selection.rows)].value_counts()
    answered = (count + selection.checks.get(str(name), 0) for name, count in trials.items())
    return sum(counts_towards_size(count, sitting) for count in answered)


def _size_reached(selection: Selection, study: Study, retired: frozenset[str]) -> bool:
    settings, method = study.settings, trial_kind_for(study)
    if settings.listeners and counted_listeners(selection, study) >= settings.listeners:
        return True
    if not settings.target_votes:
        return False
    heard = selection.rows[["sentence", "system", "system_a", "system_b"]].to_numpy().tolist()
    votes = Counter((sentence, frozenset(filter(None, systems))) for sentence, *systems in heard)
    compares = settings.listening_test.trial == "comparison"
    return all(
        votes[item.sentence, frozenset([clip.system for clip in item.clips] if compares else [item.system])]
        >= settings.target_votes
        for item in method.items("test")
        if not method.is_retired(item, retired)
    )


def _no_longer_offered(rows: pd.DataFrame) -> frozenset[str]:
    """An export holds no decisions, but nothing else stops a system being dealt under one manifest."""
    lineups: dict[str, list[frozenset[str]]] = {}
    for manifest, offered in distinct_rows(rows, ["manifest_sha256", "offered"])[1]:
        if manifest and offered:
            lineups.setdefault(manifest, []).append(frozenset(offered))
    return frozenset().union(*(frozenset.union(*each) - frozenset.intersection(*each) for each in lineups.values()))
