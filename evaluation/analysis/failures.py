"""What went wrong: the worst clips, and the errors that most listeners share."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from operator import itemgetter
from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.consensus import Consensus, TypedAnswer, typed_answers
from kolisten.evaluation.analysis.consensus_words import misheard_words
from kolisten.evaluation.analysis.coverage import CLIP, by_clip
from kolisten.evaluation.stats.columns import Codes, Mask
from kolisten.evaluation.stats.distinct import distinct_rows
from kolisten.evaluation.stats.estimates import Figures
from kolisten.evaluation.stats.groups import Groups
from kolisten.evaluation.stats.intervals import SENTENCES

WORST_CLIPS = 20  # of each kind
MOST_SHARED_ERRORS = 200
_OF_A_CLIP = [*CLIP, "score", "errors", "length", "withheld", "anchor", "reference", "heard", "scored"]

ByClip = dict[tuple[str, str], Consensus]
WorstBy = Literal["cer", "score"]
_Clip = TypeVar("_Clip")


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
    clips = _Clips(rows[rows["sentence"] == sentence])
    return clips.answers(clips.keys.index((system, sentence))) if (system, sentence) in clips.keys else None


def worst_clips(rows: pd.DataFrame) -> list[ClipAnswers]:
    """The most misheard clips, then the lowest rated of the others. Each list takes the systems in turn."""
    clips = _Clips(rows)

    def worst(order: Codes, listed: Mask) -> list[int]:
        return _in_turns(order[listed[order]].tolist(), lambda clip: clips.keys[clip][0])[:WORST_CLIPS]

    misheard = worst(np.lexsort([clips.score, -clips.cer]), clips.cer > 0)
    # An anchor is meant to be rated low or high, so its scores reveal no fault.
    disliked = worst(np.argsort(clips.score, kind="stable"), ~np.isnan(clips.score) & ~clips.is_anchor)
    lists: dict[WorstBy, list[int]] = {"cer": misheard, "score": [clip for clip in disliked if clip not in misheard]}
    return [clips.answers(clip, why) for why, found in lists.items() for clip in found]


def shared_and_lone(consensus: ByClip) -> pd.DataFrame:
    """By system, over the clips that have a consensus: whose the mishearings are, and the consensus's own CER."""
    clips = pd.DataFrame(
        [(*clip, c.errors, c.length, c.errors > 0, c.shared_slips, c.lone_slips) for clip, c in consensus.items()],
        columns=[*CLIP, "errors", "length", "faulty", "shared", "lone"],
    )
    systems = Figures.of(clips, clusters=SENTENCES)
    sums = {name: systems.groups.total(systems.column(name)).astype(int) for name in ("faulty", "shared", "lone")}
    return systems.frame({"clips": systems.groups.count(), **sums, "cer": systems.rate(("errors", "length"))})


def shared_errors(rows: pd.DataFrame, consensus: ByClip) -> pd.DataFrame:
    """The clips that most listeners mishear, with the words they typed as `changes`. Withheld ones are left out."""
    shown = ~rows["withheld"].to_numpy() & rows["scored"].notna().to_numpy()
    codes, versions = distinct_rows(rows, ["sentence", "reference"], shown)
    texts = dict(versions[code] for code in pd.unique(codes[::-1])[::-1])  # a sentence's last text stands
    rates = {clip: each.errors / each.length for clip, each in consensus.items() if each.errors and clip[1] in texts}
    worst = _in_turns(sorted(rates, key=lambda clip: -rates[clip]), itemgetter(0))[:MOST_SHARED_ERRORS]
    return pd.DataFrame(
        [
            (*clip, texts[clip[1]], rates[clip], consensus[clip].hearings, misheard_words(consensus[clip]))
            for clip in worst
        ],
        columns=[*CLIP, "reference", "cer", "hearings", "changes"],
    )


class _Clips:
    """The votes by clip. A clip is known by its place in `keys`."""

    def __init__(self, rows: pd.DataFrame) -> None:
        votes = by_clip(rows, _OF_A_CLIP)
        self._groups = groups = Groups.of(votes, CLIP)
        self._cells = cells = {name: np.asarray(votes[name]) for name in _OF_A_CLIP if name not in CLIP}
        self.keys, self.is_anchor = groups.keys, groups.count(cells["anchor"]) > 0
        self.score, self.cer = groups.mean(cells["score"]), groups.ratio(cells["errors"], cells["length"])

    def answers(self, clip: int, worst_by: WorstBy | None = None) -> ClipAnswers:
        places = self._groups.rows[clip]
        own = {name: cells[places].tolist() for name, cells in self._cells.items()}
        withheld = any(own["withheld"])
        typed = [] if withheld else [each for each in zip(own["heard"], own["scored"], strict=True) if each[1]]
        answers = typed_answers([heard for heard, _ in typed], dict(typed))
        given = Counter(score for score in own["score"] if not math.isnan(score))
        system, sentence = self.keys[clip]
        return ClipAnswers(
            system=system,
            sentence=sentence,
            votes=len(places),
            score=self.score[clip],
            cer=self.cer[clip],
            withheld=withheld,
            reference="" if withheld else own["reference"][-1],
            answers=tuple(sorted(answers, key=lambda answer: -answer.listeners)),
            scores=tuple(GivenScore(*each) for each in sorted(given.items())),
            worst_by=worst_by,
        )


def _in_turns(clips: list[_Clip], system_of: Callable[[_Clip], str]) -> list[_Clip]:
    """Each system's first clip, then each one's second, so that no system fills a list, however bad it is."""
    turns: defaultdict[str, Iterator[int]] = defaultdict(count)
    return sorted(clips, key=lambda clip: next(turns[system_of(clip)]))
