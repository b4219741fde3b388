"""Two systems say one sentence, and the second is judged against the first: CMOS and A/B."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from itertools import combinations
from random import Random

from kolisten.evaluation.study.listening_tests import RUINED
from kolisten.evaluation.study.model import Clip, Study
from kolisten.evaluation.trials.base import Cells, Item, TrialKind
from kolisten.evaluation.votes.records import Judgement


class Comparison(TrialKind):
    def __init__(self, study: Study) -> None:
        super().__init__(study)
        # How much more often an item's own order has been dealt than its reverse.
        self._item_lean: Counter[bytes] = Counter()
        self._pair_lean: Counter[str] = Counter()

    def arrange(self, item: Item, rng: Random, retired: Set[str]) -> tuple[Clip, ...]:
        """The order that is behind, on this sentence and over all sentences of the two systems."""
        lean = 2 * self._item_lean[item.key] + self._pair_lean[item.system] or rng.choice((-1, 1))
        return item.clips[::-1] if lean > 0 else item.clips

    def note_order(self, item: Item, first_system: str, change: int) -> None:
        if item.kind == "test":
            step = change if first_system == item.clips[0].system else -change
            self._item_lean[item.key] += step
            self._pair_lean[item.system] += step

    def is_retired(self, item: Item, retired: Set[str]) -> bool:
        # The baseline stays for as long as any system is still compared with it.
        return any(clip.system in retired for clip in item.clips if clip.system != self.settings.baseline)

    def passes(self, clips: Sequence[Clip], scores: Sequence[int]) -> bool | None:
        if clips[0].system == RUINED:
            return scores[0] > 0
        return scores[0] < 0 if clips[1].system == RUINED else super().passes(clips, scores)

    def place_scores(self, scores: Sequence[int]) -> tuple[int | None, Sequence[int | None]]:
        return scores[0], (None, None)

    @staticmethod
    def rows(answer: Judgement) -> list[Cells]:
        first, second = answer.clips
        systems = {"system": "", "system_a": first.system, "system_b": second.system, "anchor": False}
        hashes = {"clip_sha256": "", "clip_a_sha256": first.clip_sha256, "clip_b_sha256": second.clip_sha256}
        return [
            {**systems, **hashes, "plays": first.plays + second.plays, "clip_seconds": first.seconds + second.seconds}
        ]

    def _items_of(self, spoken: Sequence[Clip]) -> Iterable[Item]:
        baseline = self.settings.baseline
        for pair in combinations(sorted(spoken, key=lambda clip: clip.system), 2):
            if not baseline or baseline in (clip.system for clip in pair):
                yield Item(*self.identify(pair), pair)

    def _identify(self, named: Sequence[tuple[str, str]]) -> tuple[str, str]:
        systems, hashes = zip(*sorted(named), strict=True)
        return " vs ".join(systems), " ".join(hashes)
