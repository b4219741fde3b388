"""Which texts may not be published. Reports, ledgers, probes and exports all ask here."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from kolisten.evaluation.study.model import Study
from kolisten.evaluation.study.settings import Settings


def private_parts(settings: Settings, held_out: Iterable[bool]) -> list[str]:
    """What a study's records hold that the public may not read. `held_out` has each clip's mark."""
    crowd = settings.crowd
    parts = {
        "held-out sentences": any(held_out),
        "restricted sentences": settings.restricted,
        "listeners' answers about themselves": bool(settings.questions),
        "listeners' comments": settings.comments,
        "the completion code": bool(crowd and (crowd.completion_code or crowd.completion_url)),
    }
    return [part for part, is_held in parts.items() if is_held]


@dataclass
class Withheld:
    """A sentence is withheld once anything marks it: a vote, a stored manifest, or the study as it is now.

    A mark follows the text too, so the same sentence under another id or in another study stays hidden.
    """

    _studies: set[str] = field(default_factory=set)
    _sentences: set[tuple[str, str]] = field(default_factory=set)
    _texts: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, study: Study | None) -> Self:
        withheld = cls()
        if study:
            withheld.note_study(study)
        return withheld

    def note(self, study: str, sentence: str, text: str, *, held_out: bool, restricted: bool) -> None:
        if held_out or restricted:
            self._sentences.add((study, sentence))
            self._texts.update(filter(None, [text]))

    def note_study(self, study: Study) -> None:
        restricted = study.settings.restricted
        for id in study.ids:
            if restricted:
                self.note_whole_study(id)
            for clip in study.clips:
                self.note(id, clip.sentence, clip.text, held_out=clip.held_out, restricted=restricted)

    def note_whole_study(self, study: str) -> None:
        """For a restricted study, and for one whose present marks cannot be seen."""
        self._studies.add(study)

    def covers(self, study: str, sentence: str, text: str = "") -> bool:
        return study in self._studies or (study, sentence) in self._sentences or text in self._texts
