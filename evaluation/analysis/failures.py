"""What went wrong: the worst clips, and the errors that most listeners share."""

from dataclasses import dataclass
from itertools import groupby

import pandas as pd

from evaluation.analysis.consensus import Consensus, Slot
from evaluation.analysis.intervals import SENTENCES, Rates
from evaluation.scoring.result import Score

WORST_CLIPS = 20
_CLIP = ["system", "sentence"]

ByClip = dict[tuple[str, str], Consensus]


@dataclass(frozen=True, slots=True)
class TypedAnswer:
    heard: str
    listeners: int
    score: Score


@dataclass(frozen=True)
class WorstClip:
    """The texts are absent where the sentence is held out or restricted."""

    system: str
    sentence: str
    votes: int
    score: float
    cer: float
    withheld: bool
    reference: str
    answers: tuple[TypedAnswer, ...]  # the commonest first


def worst_clips(rows: pd.DataFrame) -> list[WorstClip]:
    """By human CER, or by score where nothing was mistyped."""
    by_clip = rows.groupby(_CLIP)
    clips = by_clip.agg(votes=("score", "size"), score=("score", "mean"), withheld=("withheld", "any"))
    clips["cer"] = by_clip["errors"].sum(min_count=1) / by_clip["length"].sum(min_count=1)
    clips = clips[clips["cer"] > 0] if (clips["cer"] > 0).any() else clips[clips["score"].notna()]
    clips = clips.sort_values(["cer", "score"], ascending=[False, True], kind="stable")

    worst = []
    for (system, sentence), votes, score, withheld, cer in _in_turns(clips).head(WORST_CLIPS).itertuples():
        typed = by_clip.get_group((system, sentence)).dropna(subset="scored").iloc[: 0 if withheld else None]
        scores = dict(zip(typed["heard"], typed["scored"], strict=True))
        counts = typed["heard"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
        answers = tuple(TypedAnswer(str(heard), count, scores[heard]) for heard, count in counts.items())
        reference = typed["reference"].iloc[-1] if len(typed) else ""
        worst.append(WorstClip(system, sentence, votes, score, cer, withheld, reference, answers))
    return worst


def shared_and_lone(consensus: ByClip) -> pd.DataFrame:
    """By system, over the clips that have a consensus: whose the mishearings are, and the consensus's own CER."""
    clips = pd.DataFrame(
        [(*clip, c.errors, c.length, c.errors > 0, c.shared_slips, c.lone_slips) for clip, c in consensus.items()],
        columns=[*_CLIP, "errors", "length", "faulty", "shared", "lone"],
    )
    rates = Rates(clips, "errors", "length", clusters=SENTENCES).table
    return (
        clips.groupby("system")
        .agg(clips=("faulty", "size"), faulty=("faulty", "sum"), shared=("shared", "sum"), lone=("lone", "sum"))
        .assign(cer=rates["value"], cer_low=rates["low"], cer_high=rates["high"])
    )


def shared_errors(rows: pd.DataFrame, consensus: ByClip) -> pd.DataFrame:
    """The clips that most listeners mishear, with the `changes` that they agree on. Withheld sentences are left out."""
    shown = rows[~rows["withheld"] & rows["scored"].notna()].groupby(_CLIP)["reference"].last().to_dict()
    found = [
        (*clip, shown[clip], agreed.errors / agreed.length, agreed.hearings, _changes(agreed))
        for clip, agreed in consensus.items()
        if agreed.errors and clip in shown
    ]
    clips = pd.DataFrame(found, columns=[*_CLIP, "reference", "cer", "hearings", "changes"])
    return _in_turns(clips.sort_values("cer", ascending=False, kind="stable"))


def _in_turns(clips: pd.DataFrame) -> pd.DataFrame:
    """Each system's first clip, then each one's second, so that no system fills a list, however bad it is."""
    return clips.iloc[clips.groupby("system").cumcount().argsort(kind="stable")]


def _changes(agreed: Consensus) -> list[Slot]:
    """Each run of misheard slots, joined into one."""
    slots = [slot for slot in agreed.slots if slot.expected or slot.heard]
    runs = [list(run) for wrong, run in groupby(slots, lambda slot: slot.heard != slot.expected) if wrong]
    return [
        Slot("".join(s.expected for s in run), "".join(s.heard for s in run), min(s.missed for s in run))
        for run in runs
    ]
