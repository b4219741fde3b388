"""Stored records as one table of votes, which is what `export` writes and the analysis reads.

A row has a `Vote`'s columns, then those of `Added`. A rating or a comparison is one row. A MUSHRA trial is one row for
each slider.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import language_code_in
from kolisten.evaluation.scoring.leaderboard import rate
from kolisten.evaluation.study.manifest_file import parse_manifest
from kolisten.evaluation.study.scales import OVERALL
from kolisten.evaluation.study.withholding import Withheld
from kolisten.evaluation.trials import trial_kind_of
from kolisten.evaluation.trials.base import Cells as Cells
from kolisten.evaluation.votes.decisions import stopping_state_of
from kolisten.evaluation.votes.exclusion import broken_allowance, dodged_checks
from kolisten.evaluation.votes.records import Decision, Enrolment, Haste, Judgement, Record, Skip, StudyVersion, Vote
from kolisten.evaluation.votes.typed_text import has_digits, without_controls


class Added(BaseModel):
    """The columns beyond a `Vote`'s. They are worked out from all the records, and are not stored."""

    test: str
    scale_low: int
    scale_high: int
    question: str  # in Korean; empty for the first release's wording
    language: str
    trial: str  # shared by the rows of one MUSHRA trial
    system_a: str  # in a comparison, the clip that was heard first; `system` is then empty
    system_b: str  # the clip that was heard second, which a positive `score` favours
    clip_a_sha256: str
    clip_b_sha256: str
    offered: tuple[str, ...]  # the systems that were being dealt when the sitting began; empty if unknown
    hasty: str  # why the server doubts that the clip was heard; empty if it does not
    hasty_dropped: bool  # the study had declared that such votes do not count
    excluded: bool  # the listener failed more attention checks than were allowed, or `dodged_checks`
    dodged_checks: bool  # the listener skipped every attention check that they were dealt
    withheld: bool
    listener_answers: str  # a JSON object of the listener's answers, by question


COLUMNS = (*Vote.model_fields, *Added.model_fields)


class VoteTable:
    """Give `note` every record, in any order. `rows` then gives the rows of each answer.

    It keeps a little for each listener and sitting, and no answer, so an export can stream.
    """

    def __init__(self) -> None:
        self.withheld = Withheld()
        self._systems: dict[str, list[str]] = {}  # by the manifest's hash
        self._decisions: dict[str, list[Decision]] = defaultdict(list)
        self._hastes: dict[str, tuple[str, bool]] = {}
        self._answers: dict[tuple[str, str], str] = {}
        self._failures: dict[tuple[str, str], list[tuple[datetime, int]]] = defaultdict(list)
        self._checks_answered: Counter[tuple[str, str]] = Counter()
        self._checks_skipped: Counter[tuple[str, str]] = Counter()
        self._beginnings: dict[tuple[str, str, int], tuple[datetime, str]] = {}

    def note(self, record: Record) -> None:
        if isinstance(record, Vote | Judgement):
            self._note_answer(record)
        elif isinstance(record, StudyVersion):
            self._note_manifest(record)
        elif isinstance(record, Decision):
            self._decisions[record.study].append(record)
        elif isinstance(record, Skip) and record.kind == "attention":
            self._checks_skipped[record.study, record.listener] += 1
        elif isinstance(record, Haste):
            self._hastes[record.vote_id] = record.cause, record.dropped
        elif isinstance(record, Enrolment) and record.answers:
            answers = {answer.question: answer.answer for answer in record.answers}
            self._answers[record.study, record.listener] = json.dumps(answers, ensure_ascii=False)

    def rows(self, answer: Vote | Judgement) -> Iterator[Cells]:
        cause, dropped = self._hastes.get(answer.vote_id, ("", False))
        listener = answer.study, answer.listener
        failures = sorted(self._failures.get(listener, ()))
        dodged = dodged_checks(answered=self._checks_answered[listener], skipped=self._checks_skipped[listener])
        shared = {
            **dict.fromkeys(COLUMNS),
            **dict.fromkeys(("question", "system_a", "system_b", "clip_a_sha256", "clip_b_sha256"), ""),
            **answer.model_dump(mode="json", exclude={"clips"}),
            "heard": answer.heard and without_controls(answer.heard),
            "trial": answer.vote_id,
            "offered": self._offered(answer),
            "hasty": cause,
            "hasty_dropped": dropped,
            "excluded": dodged or broken_allowance(allowed for _, allowed in failures) is not None,
            "dodged_checks": dodged,
            "withheld": self.withheld.covers(answer.study, answer.sentence, answer.reference),
            "listener_answers": self._answers.get(listener, ""),
        }
        if isinstance(answer, Vote):
            scale = {"scale_low": OVERALL.low, "scale_high": OVERALL.high}
            yield {**shared, **scale, "test": "dictation", "language": language_code_in(answer.scorer)}
        else:
            shared |= _dictation_cells(answer)
            yield from ({**shared, **own} for own in trial_kind_of(answer.test).rows(answer))

    def _note_answer(self, answer: Vote | Judgement) -> None:
        marks = {"held_out": answer.held_out, "restricted": answer.restricted}
        self.withheld.note(answer.study, answer.sentence, answer.reference, **marks)
        if answer.kind == "attention":
            self._checks_answered[answer.study, answer.listener] += 1
        if answer.attention_passed is False and answer.allowed_failures is not None:
            self._failures[answer.study, answer.listener].append((answer.time, answer.allowed_failures))
        sitting, moment = (answer.study, answer.listener, answer.sitting), (answer.time, answer.manifest_sha256)
        self._beginnings[sitting] = min(moment, self._beginnings.get(sitting, moment))

    def _note_manifest(self, version: StudyVersion) -> None:
        try:
            manifest = parse_manifest(version.manifest, Path(version.study))
        except InputError:
            self.withheld.note_whole_study(version.study)
            return
        restricted, clips = manifest.settings.restricted, manifest.clips.values()
        if restricted or manifest.problems:
            self.withheld.note_whole_study(version.study)
        for clip in clips:
            self.withheld.note(version.study, clip.sentence, clip.text, held_out=clip.held_out, restricted=restricted)
        self._systems[version.manifest_sha256] = sorted({clip.system for clip in clips if clip.kind == "test"})

    def _offered(self, answer: Vote | Judgement) -> list[str]:
        began, manifest = self._beginnings[answer.study, answer.listener, answer.sitting]
        retired = stopping_state_of(self._decisions.get(answer.study, ()), began).retired
        return [system for system in self._systems.get(manifest, ()) if system not in retired]


def _dictation_cells(answer: Judgement) -> Cells:
    """The columns that a `Vote` stores and a `Judgement` leaves to be worked out."""
    if answer.heard is None:
        return {}
    return {
        "cer": rate(answer.errors or 0, answer.length or 0),
        "cer_raw": rate(answer.raw_errors or 0, answer.raw_length or 0),
        "digits_typed": has_digits(answer.heard),
    }
