"""One clip is rated, perhaps after a reference: dictation, MOS and SMOS."""

from collections.abc import Iterable, Sequence

from kolisten.evaluation.study.listening_tests import REFERENCE
from kolisten.evaluation.study.model import Clip
from kolisten.evaluation.trials.base import Cells, Item, TrialKind, cells_of
from kolisten.evaluation.votes.records import Judgement


class Rating(TrialKind):
    @staticmethod
    def rows(answer: Judgement) -> list[Cells]:
        return [cells_of(answer.clips[0])]

    def _items_of(self, spoken: Sequence[Clip]) -> Iterable[Item]:
        needs_reference = self.settings.listening_test.needs_reference
        reference = self._companion(spoken[0], REFERENCE) if needs_reference else None
        if needs_reference and not reference:
            return []
        return [Item(clip.system, clip.sha256, (clip,), reference) for clip in spoken]

    def _identify(self, named: Sequence[tuple[str, str]]) -> tuple[str, str]:
        return named[0]

    def _check_clips(self, clip: Clip) -> tuple[Clip, ...]:
        return (clip,) if clip.expected is not None or self.settings.dictates else ()
