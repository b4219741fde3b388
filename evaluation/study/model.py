"""A study as the rest of the program sees it, once its manifest has been read and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Literal

from kolisten.evaluation.scoring.marks import Entity
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.study.wording import Wording

Kind = Literal["test", "practice", "attention"]

MANIFEST = "manifest.json"
ID_SUFFIX = ".id"  # of the file that holds the id of a manifest that has none
SHORTEST_ANSWER_LIMIT = 200
_EXTRAS = ("NOTICE", "transcripts/**/*", "metrics/**/*")


def extra_files(folder: Path) -> list[Path]:
    """What goes with a copy of a study besides its manifest and its audio."""
    return [file for pattern in _EXTRAS for file in folder.glob(pattern) if file.is_file()]


@dataclass(frozen=True, slots=True)
class System:
    name: str
    anchor: bool = False  # human recordings: the floor of human CER
    engine: str = ""
    model: str = ""
    version: str = ""
    seed: int | None = None
    added: date | None = None


@dataclass(frozen=True, slots=True)
class Clip:
    system: str
    sentence: str
    text: str
    path: Path
    sha256: str  # of the file as it is now
    seconds: float
    category: str = ""
    tags: tuple[str, ...] = ()
    variants: tuple[str, ...] = ()
    entities: tuple[Entity, ...] = ()
    kind: Kind = "test"
    held_out: bool = False
    expected: int | None = None  # the score that a spoken attention check tells the listener to choose
    speaker: str = ""
    instruction: Wording | None = None  # shown with the trial, such as "say it sadly"
    metrics: Mapping[str, float] = field(default_factory=dict, compare=False)  # error rates from the manifest


@dataclass(frozen=True)
class Study:
    id: str
    title: str
    clips: tuple[Clip, ...]
    systems: dict[str, System]
    folder: Path
    settings: Settings = field(default_factory=Settings)
    manifest_text: str = ""
    manifest_sha256: str = ""
    # By sentence, then by REFERENCE, LOW_ANCHOR, MID_ANCHOR or RUINED. They belong to no system.
    companions: dict[str, dict[str, Clip]] = field(default_factory=dict)
    former_ids: tuple[str, ...] = ()  # only a manifest that states no id has any

    @property
    def ids(self) -> tuple[str, ...]:
        """The ids that this study's records may carry."""
        return tuple(dict.fromkeys([self.id, *self.former_ids]))

    @property
    def documents(self) -> dict[str, str]:
        """The text files that a copy of the study needs, by name."""
        own_id = {Path(MANIFEST).with_suffix(ID_SUFFIX).name: f"{self.id}\n"} if self.former_ids else {}
        return {MANIFEST: self.manifest_text} | own_id

    @cached_property
    def answer_limit(self) -> int:
        return max(SHORTEST_ANSWER_LIMIT, 3 * max((len(clip.text) for clip in self.clips), default=0))

    @property
    def audio_files(self) -> list[Path]:
        """Every audio file that a copy of the study needs."""
        companions = (clip for of_sentence in self.companions.values() for clip in of_sentence.values())
        return list(dict.fromkeys(clip.path for clip in (*self.clips, *companions)))

    def clips_to_deal(self, kind: Kind) -> list[Clip]:
        """A check must test the listener and not the voice, so an anchor's clip of it replaces the other systems'."""
        clips = [clip for clip in self.clips if clip.kind == kind]
        if kind != "attention":
            return clips
        anchored = {clip.sentence for clip in clips if self.systems[clip.system].anchor}
        return [clip for clip in clips if self.systems[clip.system].anchor or clip.sentence not in anchored]
