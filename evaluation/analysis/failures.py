"""What went wrong: the worst clips, and the errors that most listeners share."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Literal

import pandas as pd

from kolisten.evaluation.analysis.consensus import Consensus, TypedAnswer, typed_answers
from kolisten.evaluation.analysis.consensus_words import misheard_words
from kolisten.evaluation.analysis.coverage import CLIP, by_clip
from kolisten.evaluation.stats.intervals import named, rate
from kolisten.evaluation.stats.standard_errors import SENTENCES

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
    own = votes[votes["system"] == system]
    return _answers(own) if len(own) else None


def worst_clips(rows: pd.DataFrame) -> list[ClipAnswers]:
    """The most misheard clips, then the lowest rated of the others. Each list takes the systems in turn."""
    votes = by_clip(rows, _OF_A_CLIP)
    grouped = votes.groupby(CLIP)
    clips = (
        grouped[["score", "errors", "length", "anchor"]]
        .mean()
        .assign(cer=lambda means: means["errors"] / means["length"])
    )
    clips = clips.round(12).astype(float)
    misheard = _in_turns(clips[clips["cer"] > 0].sort_values(["cer", "score"], ascending=[False, True]).index)
    # An anchor is meant to be rated low or high, so its scores reveal no fault.
    disliked = _in_turns(clips["score"][clips["anchor"] == 0].dropna().sort_values(kind="stable").index)
    lists: dict[WorstBy, list[tuple[str, str]]] = {"cer": misheard[:WORST_CLIPS]}
    lists["score"] = [clip for clip in disliked[:WORST_CLIPS] if clip not in lists["cer"]]
    return [_answers(grouped.get_group(clip), why) for why, found in lists.items() for clip in found]


def shared_and_lone(consensus: ByClip) -> pd.DataFrame:
    """By system, over the clips that have a consensus: whose the mishearings are, and the consensus's own CER."""
    clips = pd.DataFrame(
        [(*clip, c.errors, c.length, 1, c.errors > 0, c.shared_slips, c.lone_slips) for clip, c in consensus.items()],
        columns=[*CLIP, "errors", "length", "clips", "faulty", "shared", "lone"],
    )
    sums = clips.groupby("system")[["clips", "faulty", "shared", "lone"]].sum().astype(int)
    return sums.join(named(rate(clips, "errors", "length", clusters=SENTENCES), "cer"))


def shared_errors(rows: pd.DataFrame, consensus: ByClip) -> pd.DataFrame:
    """The clips that most listeners mishear, with the words they typed as `changes`. Withheld ones are left out."""
    shown = rows.loc[~rows["withheld"] & rows["scored"].notna(), ["sentence", "reference"]]
    texts = shown.groupby("sentence")["reference"].last().to_dict()
    rates = {clip: each.errors / each.length for clip, each in consensus.items() if each.errors and clip[1] in texts}
    worst = _in_turns(sorted(rates, key=lambda clip: -rates[clip]))[:MOST_SHARED_ERRORS]
    return pd.DataFrame(
        [
            (*clip, texts[clip[1]], rates[clip], consensus[clip].hearings, misheard_words(consensus[clip]))
            for clip in worst
        ],
        columns=[*CLIP, "reference", "cer", "hearings", "changes"],
    )


def _answers(votes: pd.DataFrame, worst_by: WorstBy | None = None) -> ClipAnswers:
    withheld = bool(votes["withheld"].any())
    pairs = zip(votes["heard"].tolist(), votes["scored"].tolist(), strict=True)
    typed = [(heard, score) for heard, score in pairs if score and not withheld]
    answers = typed_answers([heard for heard, _ in typed], dict(typed))
    given = Counter(votes["score"].dropna().tolist())
    return ClipAnswers(
        system=votes["system"].iloc[0],
        sentence=votes["sentence"].iloc[0],
        votes=len(votes),
        score=votes["score"].mean(),
        cer=votes["errors"].sum() / (votes["length"].sum() or math.nan),
        withheld=withheld,
        reference="" if withheld else votes["reference"].iloc[-1],
        answers=tuple(sorted(answers, key=lambda answer: -answer.listeners)),
        scores=tuple(GivenScore(*each) for each in sorted(given.items())),
        worst_by=worst_by,
    )


def _in_turns(clips: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Each system's first clip, then each one's second, so that no system fills a list, however bad it is."""
    turns: defaultdict[str, Iterator[int]] = defaultdict(count)
    return sorted(clips, key=lambda clip: next(turns[clip[0]]))
