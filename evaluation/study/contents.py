"""What a study holds, for those who ask whether its settings can be met."""

from collections import defaultdict
from collections.abc import Iterable

from kolisten.evaluation.study.entries import ClipEntry
from kolisten.evaluation.study.model import Kind


class Contents:
    """The clips and companions that a study has, or will have once it is built."""

    def __init__(self, clips: Iterable[ClipEntry], companions: Iterable[tuple[str, str]] = ()) -> None:
        self.clips = list(clips)
        self.companions = set(companions)  # each is a role and a sentence
        self.sentences = {clip.sentence: clip for clip in self.clips}
        self.systems_of: dict[str, set[str]] = defaultdict(set)
        for clip in self.clips:
            self.systems_of[clip.sentence].add(clip.system)

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [sentence for sentence, clip in self.sentences.items() if clip.kind in kinds]

    @property
    def tested_systems(self) -> list[str]:
        return list(dict.fromkeys(clip.system for clip in self.clips if clip.kind == "test"))
