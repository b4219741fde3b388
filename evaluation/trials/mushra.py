"""Every system on one sentence, with an open reference, a hidden one and low-pass anchors (ITU-R BS.1534-3)."""

from collections.abc import Iterable, Sequence, Set
from random import Random

from kolisten.evaluation.study.listening_tests import LOW_ANCHOR, MID_ANCHOR, MOST_SIGNALS, REFERENCE, RUINED
from kolisten.evaluation.study.model import Clip
from kolisten.evaluation.trials.base import Cells, Item, TrialKind, cells_of
from kolisten.evaluation.votes.records import Judgement

_SLIDER_TOLERANCE = 10  # nobody sets a slider to the very point that a spoken check names
_HIDDEN = (REFERENCE, LOW_ANCHOR, MID_ANCHOR)


class Mushra(TrialKind):
    hides_sizes = True

    def arrange(self, item: Item, rng: Random, retired: Set[str]) -> tuple[Clip, ...]:
        hidden = [clip for clip in item.clips if clip.system in _HIDDEN]
        voices = [clip for clip in item.clips if clip.system not in _HIDDEN]
        voices = [clip for clip in voices if clip.system not in retired] or voices
        clips = hidden + rng.sample(voices, min(len(voices), MOST_SIGNALS - len(hidden)))
        rng.shuffle(clips)
        return tuple(clips)

    def is_retired(self, item: Item, retired: Set[str]) -> bool:
        return False  # a retired system loses its slider, and the sentence stays

    def scores_wanted(self, clips: Sequence[Clip]) -> int:
        return len(clips)

    def passes(self, clips: Sequence[Clip], scores: Sequence[int]) -> bool | None:
        by_ruin = {clip.system == RUINED: score for clip, score in zip(clips, scores, strict=True)}
        if True in by_ruin:
            return by_ruin[False] > by_ruin[True]
        return all(abs(score - (clips[0].expected or 0)) <= _SLIDER_TOLERANCE for score in scores)

    @staticmethod
    def seconds_needed(lengths: Iterable[float]) -> float:
        return min(lengths)

    @staticmethod
    def rows(answer: Judgement) -> list[Cells]:
        # A check is one row, or one failure would count once for each slider.
        clips = answer.clips[:1] if answer.kind == "attention" else answer.clips
        return [{**cells_of(clip), "vote_id": f"{answer.vote_id}.{place}"} for place, clip in enumerate(clips)]

    def _items_of(self, spoken: Sequence[Clip]) -> Iterable[Item]:
        if reference := self._companion(spoken[0], REFERENCE):
            clips = (*spoken, *filter(None, (self._companion(spoken[0], name) for name in _HIDDEN)))
            yield Item(*self.identify(clips), clips, reference)

    def _identify(self, named: Sequence[tuple[str, str]]) -> tuple[str, str]:
        return REFERENCE, dict(named).get(REFERENCE, "")
