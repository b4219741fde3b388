"""Stored records as the rows of the table of votes, which is what `export` writes and the analysis reads.

A rating or a comparison is one row. A MUSHRA trial is one row for each slider.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from kolisten.evaluation.files.text import without_controls
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.record import Record
from kolisten.evaluation.study.manifest_file import parse_manifest
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.study.withholding import Withheld
from kolisten.evaluation.trials import trial_kind_of
from kolisten.evaluation.trials.items import clip_key
from kolisten.evaluation.trials.response import Cells, Response
from kolisten.evaluation.votes.columns import COLUMNS, source_of
from kolisten.evaluation.votes.decisions import Served, of_edition, stopping_state_of, with_edition
from kolisten.evaluation.votes.exclusion import AttentionChecks
from kolisten.evaluation.votes.records import Arrival, Decision, Enrolment, Haste, Skip, StudyVersion

MOST_ON_A_NETWORK = 8  # pseudonyms under one label; more are a doubtful group

_EMPTY_ROW = {name: None if column.type is bool else column.default for name, column in COLUMNS.items()}
_DECISIONS = TypeAdapter(list[Decision])


@dataclass(frozen=True, slots=True)
class _Version:
    """What rows need of a stored manifest."""

    settings: Settings
    question_id: str
    systems: list[str]


class VoteTable:
    """Give `note` every record, in any order. `rows` then gives the rows of each response.

    It keeps a little for each listener and sitting, and no response, so an export can stream.
    """

    def __init__(self) -> None:
        self.withheld = Withheld()
        self._versions: dict[str, _Version] = {}  # by the manifest's hash
        self._recordings: dict[str, frozenset[str]] = {}  # by edition
        self._served: dict[str, Served] = {}  # each study's latest
        self._stored_versions: dict[str, set[Served]] = defaultdict(set)
        self._decisions: dict[str, list[Decision]] = defaultdict(list)
        self._hastes: dict[str, tuple[str, bool]] = {}
        self._answers: dict[tuple[str, str], str] = {}
        self._checks: dict[tuple[str, str], AttentionChecks] = defaultdict(AttentionChecks)
        self._networks: dict[tuple[str, str], str] = {}
        self._arrivals: Counter[tuple[str, str]] = Counter()  # by study and label
        self._doubtful: dict[str, list[str]] = defaultdict(list)
        self._beginnings: dict[tuple[str, str, int], Served] = {}

    def note(self, record: Record) -> bool:
        """Whether this changes a listener's standing, or anything else that many earlier rows may show."""
        if isinstance(record, Response):
            return self._note_response(record)
        if isinstance(record, Skip):
            return self._note_check(record)
        if isinstance(record, Arrival):
            return self._note_arrival(record)
        if isinstance(record, StudyVersion):
            self._note_manifest(record)
        elif isinstance(record, Decision):
            self._decisions[record.study].append(record)
        elif isinstance(record, Haste):
            self._hastes[record.vote_id] = record.cause, record.dropped or record.format == 1
        elif isinstance(record, Enrolment) and record.answers:
            answers = {answer.question: answer.answer for answer in record.answers}
            self._answers[record.study, record.listener] = json.dumps(answers, ensure_ascii=False)
        return isinstance(record, StudyVersion | Decision)

    def rows(self, response: Response) -> Iterator[Cells]:
        kind, listener = trial_kind_of(response.test), (response.study, response.listener)
        served = self._served[response.study]
        own, latest = self._versions.get(response.manifest_sha256), self._versions.get(served.manifest_sha256)
        present = self._recordings.get(served.edition) if response.kind == "test" else None
        cause, dropped = self._hastes.get(response.vote_id, ("", False))
        checks, network, doubtful = self._checks[listener], self._networks.get(listener), self._doubtful[response.study]
        shared = {
            **_EMPTY_ROW,
            **response_cells(response),
            "heard": response.heard and without_controls(response.heard),
            "question_id": response.question_id or (own.question_id if own else ""),
            "prompt_sha256": kind.prompt_of(response),
            "trial": response.vote_id,
            "offered": self._offered(response),
            "hasty": cause,
            "hasty_dropped": bool(cause) and (latest.settings.drop_hasty if latest else dropped),
            "excluded": checks.dodged or checks.failed,
            "dodged_checks": checks.dodged,
            "withheld": self.withheld.covers(response.study, response.sentence, response.reference),
            "listener_answers": self._answers.get(listener, ""),
            "doubtful_group": sorted(doubtful).index(network) + 1 if network in doubtful else 0,
            "decisions": self._decisions_cell(response),
        }
        for cells, clips in zip(kind.rows(response), kind.rated(response.clips), strict=False):
            keys = (clip_key(clip.system, response.sentence, clip.clip_sha256).hex() for clip in clips)
            yield {**shared, **cells, "replaced": present is not None and not present.issuperset(keys)}

    def _note_response(self, response: Response) -> bool:
        marks = {"held_out": response.held_out, "restricted": response.restricted}
        self.withheld.note(response.study, response.sentence, response.reference, **marks)
        sitting = response.study, response.listener, response.sitting
        moment = Served.of(response)
        self._beginnings[sitting] = min(moment, self._beginnings.get(sitting, moment))
        return self._note_check(response) | self._note_served(response)

    def _note_check(self, record: Response | Skip) -> bool:
        if record.kind != "attention":
            return False
        checks = self._checks[record.study, record.listener]
        before = checks.failed, checks.dodged
        checks.add(record)
        return before != (checks.failed, checks.dodged)

    def _note_served(self, record: Response | StudyVersion) -> bool:
        moment = Served.of(record)
        before = self._served.get(record.study, moment)
        self._served[record.study] = max(before, moment)
        return self._served[record.study][1:] != before[1:]

    def _note_arrival(self, arrival: Arrival) -> bool:
        if not arrival.network:
            return False
        self._networks[arrival.study, arrival.listener] = arrival.network
        self._arrivals[arrival.study, arrival.network] += 1
        if turns_doubtful := self._arrivals[arrival.study, arrival.network] == MOST_ON_A_NETWORK + 1:
            self._doubtful[arrival.study].append(arrival.network)
        return turns_doubtful

    def _note_manifest(self, version: StudyVersion) -> None:
        self._note_served(version)
        self._stored_versions[version.study].add(Served.of(version))
        if version.edition:
            self._recordings[version.edition] = frozenset(version.recordings)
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
        if not manifest.problems:
            systems, settings = sorted({clip.system for clip in clips if clip.kind == "test"}), manifest.settings
            self._versions[version.manifest_sha256] = _Version(settings, settings.question_id, systems)

    def _decisions_of(self, study: str) -> list[Decision]:
        return [with_edition(decision, self._stored_versions[study]) for decision in self._decisions[study]]

    def _offered(self, response: Response) -> list[str]:
        began, manifest, edition = self._beginnings[response.study, response.listener, response.sitting]
        retired = stopping_state_of(of_edition(self._decisions_of(response.study), edition, manifest), began).retired
        version = self._versions.get(manifest)
        return [system for system in version.systems if system not in retired] if version else []

    def _decisions_cell(self, response: Response) -> str:
        """Each sitting's first row has them: enough to outlast a filter, and too few to swell the file."""
        decisions = self._decisions_of(response.study) if response.position == 1 else []
        in_order = sorted(decisions, key=lambda decision: (decision.time, decision.key))
        return _DECISIONS.dump_json(in_order).decode() if decisions else ""


def response_cells(response: Response) -> Cells:
    """The cells that a response fills by itself, apart from those of its clips."""
    cells = response.model_dump(mode="json", exclude={"clips"})
    if response.heard is not None:
        digits = any(map(str.isdigit, response.heard))
        cells |= {"cer": response.cer, "cer_raw": response.cer_raw, "digits_typed": digits}
    return cells


def decisions_in(table: pd.DataFrame) -> list[Decision]:
    """All that a tidy table's rows carry. Another tool's column of that name is not read."""
    cells = table.loc[(table["decisions"] != "") & (table["vote_id"] != ""), "decisions"].unique()
    try:
        found = {decision.key: decision for cell in cells for decision in _DECISIONS.validate_json(cell)}
    except ValidationError:
        raise InputError(f"{source_of(table)}: the column decisions is damaged. Export the votes again.") from None
    return sorted(found.values(), key=lambda decision: decision.time)
