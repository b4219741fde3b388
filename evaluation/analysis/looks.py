"""Which test applies. The ordinary one is right for one look, and the always-valid bound for any number."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import pandas as pd

from evaluation.listening.decisions import ruling_of
from evaluation.listening.records import Decision
from evaluation.study.model import Study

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


def looks_at(rows: pd.DataFrame, study: Study | None, decisions: Sequence[Decision], *, watched: bool) -> Looks:
    """`rows` are the votes that count."""
    ruling = ruling_of(decisions)
    retired = ruling.retired | _no_longer_offered(rows)
    sizes = (study.settings.listeners, study.settings.target_votes) if study else (None, None)
    final_tests = {decision.reopenings for decision in decisions if decision.reason == "size_reached"}
    reason: Reason
    if final_tests - {ruling.reopenings}:
        reason = "reopened"  # the one ordinary test has been spent
    elif final_tests or (study and size_reached(rows, study, retired)):
        reason = "size_reached"
    elif ruling.closed:
        reason = "stopped_early"
    elif any(sizes):
        reason = "size_not_reached"
    else:
        reason = "watched" if watched or retired or (study and study.settings.stop_when) else "one_look"
    return Looks(reason, *sizes, retired)


def size_reached(rows: pd.DataFrame, study: Study, retired: frozenset[str]) -> bool:
    settings = study.settings
    if settings.listeners and rows["listener"].nunique() >= settings.listeners:
        return True
    if not settings.target_votes:
        return False
    clips = [(clip.system, clip.sentence) for clip in study.clips_to_deal("test") if clip.system not in retired]
    if settings.listening_test.trial != "comparison":
        votes = rows.groupby(["system", "sentence"]).size().to_dict()
        return all(votes.get(clip, 0) >= settings.target_votes for clip in clips)
    votes = rows.groupby(["system_a", "system_b", "sentence"]).size().to_dict()
    return all(
        votes.get((a, b, sentence), 0) + votes.get((b, a, sentence), 0) >= settings.target_votes
        for sentence, systems in pd.DataFrame(clips, columns=["system", "sentence"]).groupby("sentence")["system"]
        for a, b in combinations(systems, 2)
        if settings.baseline in ("", a, b)
    )


def _no_longer_offered(rows: pd.DataFrame) -> frozenset[str]:
    """An export holds no decisions, but nothing else stops a system being dealt under one manifest."""
    lineups: dict[str, list[frozenset[str]]] = {}
    for manifest, offered in set(zip(rows["manifest_sha256"].tolist(), rows["offered"].tolist(), strict=True)):
        if manifest and offered:
            lineups.setdefault(manifest, []).append(frozenset(offered))
    return frozenset().union(*(frozenset.union(*each) - frozenset.intersection(*each) for each in lineups.values()))
