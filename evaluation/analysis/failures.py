"""What went wrong: the worst clips, and the errors that most listeners share."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from evaluation.analysis.consensus import Consensus, TypedAnswer, typed_answers
from evaluation.analysis.consensus_words import misheard_words
from evaluation.analysis.coverage import CLIP, by_clip
from evaluation.analysis.intervals import SENTENCES, Rates

WORST_CLIPS = 20  # of each kind
MOST_SHARED_ERRORS = 200
_OF_A_CLIP = [*CLIP, "score", "errors", "length", "withheld", "anchor", "reference", "heard", "scored"]

ByClip = dict[tuple[str, str], Consensus]
WorstBy = Literal["cer", "score"]


@dataclass(frozen=True, slots=True)
class GivenScore:
    score: float
    votes: int


@dataclass(frozen=True, slots=True)
class ClipAnswers:
    """All that listeners said of one clip. The texts are absent where the sentence is held out or restricted."""

    system: str
    sentence: str
    votes: int
    score: float
    cer: float
    withheld: bool
    reference: str
    answers: tuple[TypedAnswer, ...]  # the commonest first
    scores: tuple[GivenScore, ...]  # the lowest first
    worst_by: WorstBy | None = None


def clip_answers(rows: pd.DataFrame, system: str, sentence: str) -> ClipAnswers | None:
    """None for a clip without a vote that counts."""
    votes = by_clip(rows[rows["sentence"] == sentence], _OF_A_CLIP)
    votes = votes[votes["system"] == system]
    return _answers(votes) if len(votes) else None


def worst_clips(rows: pd.DataFrame) -> list[ClipAnswers]:
    """The most misheard clips, then the lowest rated of the others. Each list takes the systems in turn."""
    votes = by_clip(rows, _OF_A_CLIP)
    grouped = votes.groupby(CLIP)
    clips = grouped.agg(score=("score", "mean"), anchor=("anchor", "any"))
    clips["cer"] = grouped["errors"].sum(min_count=1) / grouped["length"].sum(min_count=1)
    misheard = clips[clips["cer"] > 0].sort_values(["cer", "score"], ascending=[False, True], kind="stable")
    misheard = _in_turns(misheard).head(WORST_CLIPS)
    # An anchor is meant to be rated low or high, so its scores reveal no fault.
    rated = clips[clips["score"].notna() & ~clips["anchor"]].sort_values("score", kind="stable")
    disliked = _in_turns(rated).head(WORST_CLIPS).drop(misheard.index, errors="ignore")
    lists: dict[WorstBy, pd.DataFrame] = {"cer": misheard, "score": disliked}
    listed = votes[votes["sentence"].isin({clip[1] for found in lists.values() for clip in found.index})].groupby(CLIP)
    return [_answers(listed.get_group(clip), why) for why, found in lists.items() for clip in found.index]


def shared_and_lone(consensus: ByClip) -> pd.DataFrame:
    """By system, over the clips that have a consensus: whose the mishearings are, and the consensus's own CER."""
    clips = pd.DataFrame(
        [(*clip, c.errors, c.length, c.errors > 0, c.shared_slips, c.lone_slips) for clip, c in consensus.items()],
        columns=[*CLIP, "errors", "length", "faulty", "shared", "lone"],
    )
    rates = Rates(clips, "errors", "length", clusters=SENTENCES).table
    return (
        clips.groupby("system")
        .agg(clips=("faulty", "size"), faulty=("faulty", "sum"), shared=("shared", "sum"), lone=("lone", "sum"))
        .assign(cer=rates["value"], cer_low=rates["low"], cer_high=rates["high"])
    )


def shared_errors(rows: pd.DataFrame, consensus: ByClip) -> pd.DataFrame:
    """The clips that most listeners mishear, with the words they typed as `changes`. Withheld ones are left out."""
    shown = ~rows["withheld"] & rows["scored"].notna()
    texts = rows.loc[shown, ["sentence", "reference"]].groupby("sentence")["reference"].last().to_dict()
    found = [
        (system, sentence, texts[sentence], agreed.errors / agreed.length, agreed.hearings)
        for (system, sentence), agreed in consensus.items()
        if agreed.errors and sentence in texts
    ]
    clips = pd.DataFrame(found, columns=[*CLIP, "reference", "cer", "hearings"])
    clips = _in_turns(clips.sort_values("cer", ascending=False, kind="stable")).head(MOST_SHARED_ERRORS)
    changes = [misheard_words(consensus[clip]) for clip in zip(clips["system"], clips["sentence"], strict=True)]
    return clips.assign(changes=pd.Series(changes, clips.index, object))


def _answers(votes: pd.DataFrame, worst_by: WorstBy | None = None) -> ClipAnswers:
    withheld, length = bool(votes["withheld"].any()), votes["length"].sum()
    heard, scores = votes["heard"].tolist(), votes["scored"].tolist()
    typed = [] if withheld else [answer for answer, score in zip(heard, scores, strict=True) if score is not None]
    answers = typed_answers(typed, {answer: score for answer, score in zip(heard, scores, strict=True) if score})
    given = votes["score"].value_counts().sort_index()
    return ClipAnswers(
        system=votes["system"].iloc[0],
        sentence=votes["sentence"].iloc[0],
        votes=len(votes),
        score=votes["score"].mean(),
        cer=votes["errors"].sum() / length if length else float("nan"),
        withheld=withheld,
        reference="" if withheld else votes["reference"].iloc[-1],
        answers=tuple(sorted(answers, key=lambda answer: -answer.listeners)),
        scores=tuple(map(GivenScore, given.index, given)),
        worst_by=worst_by,
    )


def _in_turns(clips: pd.DataFrame) -> pd.DataFrame:
    """Each system's first clip, then each one's second, so that no system fills a list, however bad it is."""
    return clips.iloc[clips.groupby("system").cumcount().argsort(kind="stable")]
