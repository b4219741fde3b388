"""What trials are about, and the keys and hashes that tell one recording or version of a study from another."""

import hashlib
from dataclasses import dataclass, field
from typing import Protocol

from kolisten.evaluation.study.model import Clip, Kind, Study

KEY_BYTES = 8


class Hearable(Protocol):
    """A clip, or an item of several clips."""

    @property
    def system(self) -> str: ...
    @property
    def sentence(self) -> str: ...
    @property
    def sha256(self) -> str: ...
    @property
    def text(self) -> str: ...


def clip_key(system: str, sentence: str, sha256: str) -> bytes:
    """Includes the audio's hash, so that votes on a clip that was replaced do not count for its successor."""
    return hashlib.blake2b(f"{system}\0{sentence}\0{sha256}".encode(), digest_size=KEY_BYTES).digest()


def key_of(clip: Hearable) -> bytes:
    return clip_key(clip.system, clip.sentence, clip.sha256)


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


def tested_audio(study: Study) -> list[Clip]:
    """The clips of the test sentences, with their references and anchors."""
    tested = study.clips_to_deal("test")
    sentences = dict.fromkeys(clip.sentence for clip in tested)
    return [*tested, *(clip for sentence in sentences for clip in study.companions.get(sentence, {}).values())]


def edition_of(study: Study) -> str:
    """A hash of the question and of the audio under test. A decision holds only for the edition that it was made on."""
    clips = tested_audio(study)
    instructions = {f"{c.sentence}\0{c.instruction.ko}\0{c.instruction.en}".encode() for c in clips if c.instruction}
    parts = [study.settings.question_id.encode(), *sorted(map(key_of, clips)), *sorted(instructions)]
    return hashlib.sha256(b"".join(parts)).hexdigest()[:12]
