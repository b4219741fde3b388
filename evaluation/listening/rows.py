"""Stored records as one table of votes, which is what `export` writes and the analysis reads.

A row has a `Vote`'s columns, then those of `Added`. A rating or a comparison is one row. A MUSHRA trial is one row for
each slider.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from evaluation.listening.decisions import ruling_of
from evaluation.listening.exclusion import broken_allowance
from evaluation.listening.records import Decision, Enrolment, Haste, Judgement, Played, Record, StudyVersion, Vote
from evaluation.problems import InputError
from evaluation.scoring.languages import language_code_in
from evaluation.study.listening_tests import TESTS
from evaluation.study.manifest_file import parse_manifest
from evaluation.study.scales import OVERALL
from evaluation.study.withholding import Withheld

Cells = dict[str, Any]  # a row as JSON holds it, by column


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
    excluded: bool  # the listener failed more attention checks than were allowed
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
        self._beginnings: dict[tuple[str, str, int], tuple[datetime, str]] = {}

    def note(self, record: Record) -> None:
        if isinstance(record, Vote | Judgement):
            self._note_answer(record)
        elif isinstance(record, StudyVersion):
            self._note_manifest(record)
        elif isinstance(record, Decision):
            self._decisions[record.study].append(record)
        elif isinstance(record, Haste):
            self._hastes[record.vote_id] = record.cause, record.dropped
        elif isinstance(record, Enrolment) and record.answers:
            answers = {answer.question: answer.answer for answer in record.answers}
            self._answers[record.study, record.listener] = json.dumps(answers, ensure_ascii=False)

    def rows(self, answer: Vote | Judgement) -> Iterator[Cells]:
        cause, dropped = self._hastes.get(answer.vote_id, ("", False))
        failures = sorted(self._failures.get((answer.study, answer.listener), ()))
        shared = {
            **dict.fromkeys(COLUMNS),
            **dict.fromkeys(("question", "system_a", "system_b", "clip_a_sha256", "clip_b_sha256"), ""),
            **answer.model_dump(mode="json", exclude={"clips"}),
            "trial": answer.vote_id,
            "offered": self._offered(answer),
            "hasty": cause,
            "hasty_dropped": dropped,
            "excluded": broken_allowance(allowed for _, allowed in failures) is not None,
            "withheld": self.withheld.covers(answer.study, answer.sentence, answer.reference),
            "listener_answers": self._answers.get((answer.study, answer.listener), ""),
        }
        if isinstance(answer, Vote):
            scale = {"scale_low": OVERALL.low, "scale_high": OVERALL.high}
            yield {**shared, **scale, "test": "dictation", "language": language_code_in(answer.scorer)}
        else:
            yield from ({**shared, **own} for own in _ROWS_OF[TESTS[answer.test].trial](answer))

    def _note_answer(self, answer: Vote | Judgement) -> None:
        marks = {"held_out": answer.held_out, "restricted": answer.restricted}
        self.withheld.note(answer.study, answer.sentence, answer.reference, **marks)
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
        retired = ruling_of(self._decisions.get(answer.study, ()), began).retired
        return [system for system in self._systems.get(manifest, ()) if system not in retired]


def _about(clip: Played) -> Cells:
    return clip.model_dump(exclude={"seconds"}) | {"clip_seconds": clip.seconds}


def _rating_rows(answer: Judgement) -> list[Cells]:
    return [_about(answer.clips[0])]


def _comparison_rows(answer: Judgement) -> list[Cells]:
    first, second = answer.clips
    systems = {"system": "", "system_a": first.system, "system_b": second.system, "anchor": False}
    hashes = {"clip_sha256": "", "clip_a_sha256": first.clip_sha256, "clip_b_sha256": second.clip_sha256}
    return [{**systems, **hashes, "plays": first.plays + second.plays, "clip_seconds": first.seconds + second.seconds}]


def _mushra_rows(answer: Judgement) -> list[Cells]:
    # A check is one row, or one failure would count once for each slider.
    clips = answer.clips[:1] if answer.kind == "attention" else answer.clips
    return [{**_about(clip), "vote_id": f"{answer.vote_id}.{place}"} for place, clip in enumerate(clips)]


_ROWS_OF = {"rating": _rating_rows, "comparison": _comparison_rows, "mushra": _mushra_rows}
