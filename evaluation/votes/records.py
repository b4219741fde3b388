"""The records that are stored beside the responses."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from kolisten.evaluation.record import ListenerRecord, Record
from kolisten.evaluation.study.model import Kind, Study
from kolisten.evaluation.trials.items import edition_of, key_of, tested_audio


class Arrival(ListenerRecord):
    """Stored with a listener's first record in a study. It is never exported or published."""

    folder = "arrivals"
    identified_by = ("study", "listener")

    network: str = ""  # a random label that those who came from one address on one day share
    secret: str = ""  # the fingerprint of the secret that made the pseudonym


class Play(ListenerRecord):
    """A clip was started, in a study that limits plays."""

    folder = "plays"
    identified_by = ("study", "listener", "clip", "tap")

    clip: str
    tap: str
    before: int = 0  # the plays that the browser knew of


class Haste(ListenerRecord):
    """Marks a response that, by the server's clock, cannot have followed a whole hearing."""

    folder = "hastes"
    identified_by = ("vote_id",)

    vote_id: str
    cause: Literal["not_fetched", "too_soon"]
    dropped: bool  # the study had declared that such votes do not count


class Skip(ListenerRecord):
    """The listener said that the audio did not play.

    For a comparison, `system` is "alpha vs bravo" and `clip_sha256` has both hashes. For MUSHRA, both are those of the
    reference.
    """

    folder = "skips"
    identified_by = ("skip_id",)

    skip_id: str
    system: str
    sentence: str
    clip_sha256: str
    kind: Kind = "test"
    plays: int = 0


class QuestionAnswer(BaseModel):
    model_config = ConfigDict(frozen=True)

    question: str  # its id
    answer: str  # the Korean text of the choice


class Enrolment(ListenerRecord):
    """What a listener agreed to and answered before the first clip."""

    folder = "enrolments"
    identified_by = ("study", "listener")

    consent: str = ""  # the Korean text that they accepted
    answers: tuple[QuestionAnswer, ...] = ()
    sound_check: bool = False


class Consent(ListenerRecord):
    """A text that a listener accepted. They have one `Enrolment`, and one of these for each version of the text."""

    folder = "consents"
    identified_by = ("study", "listener", "ko", "en")

    ko: str
    en: str


class Completion(ListenerRecord):
    """The listener finished."""

    folder = "completions"
    identified_by = ("study", "listener", "votes")

    votes: int
    complete: bool  # false if they stopped early, skipped their way to the end, or skipped every attention check
    systems_named: bool
    parts: tuple[str, ...] = ()  # the ids of a programme's studies, in order


class Withdrawal(Record):
    """Removes a listener's records from every study, and keeps a resend from bringing them back."""

    folder = "withdrawals"
    identified_by = ("listener",)

    listener: str


class _OfEdition(Record):
    edition: str = ""  # unknown in format 1

    @property
    def identity(self) -> tuple[str, ...]:
        return *super().identity, *filter(None, [self.edition])


class Decision(_OfEdition):
    """Retires a system, closes the study, or reopens it. The analysis makes it, and the dealer follows it."""

    folder = "decisions"
    identified_by = ("study", "reopenings", "action", "system")

    study: str
    action: Literal["retire", "close", "reopen"]
    system: str = ""  # the one that is retired
    reason: Literal["worse", "alike", "settled", "best_found", "size_reached", "organiser"]
    against: str = ""  # the system that it was worse than or alike to, or the best one
    measure: str = ""
    listeners: int = 0  # how many had been counted
    target_votes: int = 0  # a target that had been reached, which a reopening lifts
    reopenings: int = 0  # how often the study has been reopened, this decision included


class StudyVersion(_OfEdition):
    """The study as it was served."""

    folder = "studies"
    identified_by = ("study", "manifest_sha256")

    study: str
    manifest_sha256: str
    manifest: str
    recordings: tuple[str, ...] = ()  # the keys of the audio under test, as a manifest need not state its hashes

    @classmethod
    def of(cls, study: Study, time: datetime) -> Self:
        return cls(
            time=time,
            study=study.id,
            edition=edition_of(study),
            manifest_sha256=study.manifest_sha256,
            manifest=study.manifest_text,
            recordings=tuple(key_of(clip).hex() for clip in tested_audio(study)),
        )
