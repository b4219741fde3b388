"""Two systems say one sentence, and the second is judged against the first: CMOS and A/B."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import combinations
from random import Random
from typing import TYPE_CHECKING

from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.study.contents import Contents
from kolisten.evaluation.study.listening_tests import RUINED
from kolisten.evaluation.study.model import Clip, Kind, Study
from kolisten.evaluation.study.scales import Scale
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.study.wording import Wording
from kolisten.evaluation.trials.base import CheckForm, TrialKind, TrialSetup
from kolisten.evaluation.trials.items import Item
from kolisten.evaluation.trials.response import Answer, Cells, Response

if TYPE_CHECKING:
    import pandas as pd

    from kolisten.evaluation.stats.fits import Fit, Setup

_TRIAL = Wording(
    ko="청취자는 문항마다 두 시스템이 읽은 같은 문장을 시스템 이름을 모르는 채 들었으며, "
    "듣는 순서는 고르게 배정했습니다.",
    en="In each trial a listener heard two systems say one sentence, in a balanced order, without being told their "
    "names.",
)


class Comparison(TrialKind):
    name = "comparison"
    relative = True

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        # How much more often an item's own order has been dealt than its reverse.
        self._item_lean: Counter[bytes] = Counter()
        self._pair_lean: Counter[str] = Counter()

    @classmethod
    def unmet_needs(cls, settings: Settings, contents: Contents) -> Iterator[str]:
        if settings.baseline not in ("", *(systems := contents.tested_systems)):
            yield f"the baseline {settings.baseline} is not one of the study's systems. Choose from {some_of(systems)}."
        elif not cls._usable(settings, contents, "test"):
            title = settings.listening_test.title
            yield f"{title} needs two systems that say the same sentence. Build another system into the study."
        yield from super().unmet_needs(settings, contents)

    @classmethod
    def trials_in(cls, settings: Settings, contents: Contents) -> int:
        return sum(len(_pairs(settings, contents.systems_of[sentence])) for sentence in contents.of_kind("test"))

    @classmethod
    def check_scores(cls, scale: Scale) -> list[int]:
        """Both clips of the pair are the instruction, so "the same" needs no attention."""
        return list(filter(None, super().check_scores(scale)))

    @classmethod
    def check_form(cls, settings: Settings) -> CheckForm:
        scale = settings.scales_asked[0]
        if len(scale.labels) != len(scale.points):
            return "score"
        return "choice" if settings.listening_test.is_choice else "labelled"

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

    def passes(self, clips: Sequence[Clip], answer: Answer) -> bool | None:
        if clips[0].system == RUINED:
            return answer.scores[0] > 0
        return answer.scores[0] < 0 if clips[1].system == RUINED else super().passes(clips, answer)

    @staticmethod
    def rows(response: Response) -> list[Cells]:
        first, second = response.clips
        systems = {"system": "", "system_a": first.system, "system_b": second.system, "anchor": False}
        hashes = {"clip_sha256": "", "clip_a_sha256": first.clip_sha256, "clip_b_sha256": second.clip_sha256}
        return [
            {**systems, **hashes, "plays": first.plays + second.plays, "clip_seconds": first.seconds + second.seconds}
        ]

    @staticmethod
    def estimate(rows: "pd.DataFrame", measure: str, setup: "Setup") -> "Fit":
        from kolisten.evaluation.stats.paired import paired_scores

        return paired_scores(rows, measure, setup)

    @classmethod
    def describe(cls, setup: TrialSetup) -> list[Wording]:
        if not (baseline := setup.settings and setup.settings.baseline):
            return [_TRIAL, *setup.text_shown]
        against = Wording(
            ko=f"각 시스템은 {baseline} 시스템하고만 비교했습니다.",
            en=f"Each system was compared with {baseline} only.",
        )
        return [_TRIAL, *setup.text_shown, against]

    def _items_of(self, spoken: Sequence[Clip]) -> Iterable[Item]:
        by_system = {clip.system: clip for clip in spoken}
        for first, second in _pairs(self.settings, by_system):
            pair = by_system[first], by_system[second]
            yield Item(*self.identify(pair), pair)

    def _identify(self, named: Sequence[tuple[str, str]]) -> tuple[str, str]:
        systems, hashes = zip(*sorted(named), strict=True)
        return " vs ".join(systems), " ".join(hashes)

    @classmethod
    def _usable(cls, settings: Settings, contents: Contents, kind: Kind) -> list[str]:
        return [sentence for sentence in contents.of_kind(kind) if _pairs(settings, contents.systems_of[sentence])]


def _pairs(settings: Settings, systems: Iterable[str]) -> list[tuple[str, str]]:
    return [pair for pair in combinations(sorted(systems), 2) if settings.baseline in ("", *pair)]
