"""What every kind of trial has to say: which clips make one, how it is answered, and how it becomes rows."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from random import Random
from typing import Any, ClassVar

from kolisten.evaluation.listening.sampler import key_of
from kolisten.evaluation.study.listening_tests import RUINED
from kolisten.evaluation.study.model import Clip, Kind, Study
from kolisten.evaluation.votes.records import Judgement, Played

Cells = dict[str, Any]  # a row as JSON holds it, by column


@dataclass(slots=True, eq=False)
class Item:
    """What a trial is about: a clip, a pair of clips, or a whole sentence. A listener answers each item once."""

    system: str  # with `sha256`, what `TrialKind.identify` gives
    sha256: str
    clips: tuple[Clip, ...]
    reference: Clip | None = None  # played openly, and not rated
    key: bytes = field(init=False)

    def __post_init__(self) -> None:
        self.key = key_of(self)

    @property
    def sentence(self) -> str:
        return self.clips[0].sentence

    @property
    def text(self) -> str:
        return self.clips[0].text

    @property
    def kind(self) -> Kind:
        return self.clips[0].kind


class TrialKind(ABC):
    hides_sizes: ClassVar[bool] = False  # the size of a clip's file would give it away

    def __init__(self, study: Study) -> None:
        self.study, self.settings = study, study.settings

    def items(self, kind: Kind) -> list[Item]:
        clips = self.study.clips_to_deal(kind)
        if kind == "attention":
            checks = ((clip, self._check_clips(clip)) for clip in clips)
            return [
                Item(clip.system, clip.sha256, played, self._check_reference(clip)) for clip, played in checks if played
            ]
        by_sentence = defaultdict(list)
        for clip in clips:
            by_sentence[clip.sentence].append(clip)
        return [item for spoken in by_sentence.values() for item in self._items_of(spoken)]

    def identify(self, clips: Sequence[Clip] | Sequence[Played], kind: Kind = "test") -> tuple[str, str]:
        """The `system` and `sha256` of the item that these clips were dealt for, in whatever order they came."""
        named = [(clip.system, clip.sha256 if isinstance(clip, Clip) else clip.clip_sha256) for clip in clips]
        if kind == "attention":
            return next((pair for pair in named if pair[0] != RUINED), named[0])
        return self._identify(named)

    def arrange(self, item: Item, rng: Random, retired: Set[str]) -> tuple[Clip, ...]:
        """The clips of a new trial, in the order in which the page shows them."""
        return item.clips

    def note_order(self, item: Item, first_system: str, change: int) -> None:  # noqa: B027
        """Is told of each trial that is dealt or answered, and of each that no longer counts."""

    def is_retired(self, item: Item, retired: Set[str]) -> bool:
        """The answer must be the same for all items of one `system`."""
        return item.system in retired

    def answer_problem(self, clips: Sequence[Clip], scores: Sequence[int]) -> str:
        """Why these scores cannot answer a trial of these clips, or an empty string."""
        scales = self.settings.scales_asked
        if len(scores) != (wanted := self.scores_wanted(clips)):
            return f"scores: the study asks for {wanted}."
        if any(score not in scales[0].points for score in scores):
            return f"scores: the study's scale runs from {scales[0]}."
        return ""

    def scores_wanted(self, clips: Sequence[Clip]) -> int:
        return len(self.settings.scales) or 1

    def passes(self, clips: Sequence[Clip], scores: Sequence[int]) -> bool | None:
        """Whether these scores pass an attention check. None means that the dictation decides."""
        return None if clips[0].expected is None else scores[0] == clips[0].expected

    def place_scores(self, scores: Sequence[int]) -> tuple[int | None, Sequence[int | None]]:
        """The score of the whole trial, and the score of each clip."""
        return None, scores

    @staticmethod
    def seconds_needed(lengths: Iterable[float]) -> float:
        """The least time in which a trial whose clips have these lengths can be heard."""
        return sum(lengths)

    @staticmethod
    @abstractmethod
    def rows(answer: Judgement) -> list[Cells]:
        """For each of the answer's rows, the cells that depend on its clips."""

    @abstractmethod
    def _items_of(self, spoken: Sequence[Clip]) -> Iterable[Item]:
        """The items that one sentence's clips make."""

    @abstractmethod
    def _identify(self, named: Sequence[tuple[str, str]]) -> tuple[str, str]: ...

    def _check_clips(self, clip: Clip) -> tuple[Clip, ...]:
        """A spoken instruction is played twice, and any other check against its ruined copy. Empty if there is none."""
        other = clip if clip.expected is not None else self._companion(clip, RUINED)
        return (clip, other) if other else ()

    def _check_reference(self, clip: Clip) -> Clip | None:
        # A check looks like any other trial, so it has a reference where they have one.
        return clip if self.settings.listening_test.needs_reference else None

    def _companion(self, clip: Clip, name: str) -> Clip | None:
        return self.study.companions.get(clip.sentence, {}).get(name)


def cells_of(clip: Played) -> Cells:
    return clip.model_dump(exclude={"seconds"}) | {"clip_seconds": clip.seconds}
