"""The door between records and their stored lines, in the database, on the Hub and in receipts.

A dictation on the usual scale is one flat line under votes/, so that `datasets` loads it as a table. Every other record
is stored as it is. Format 2 only added fields and folders, so a line of format 1 differs by what it lacks.
"""

from typing import Any

from pydantic_core import from_json, to_json

from kolisten.evaluation.record import Record
from kolisten.evaluation.scoring.languages import language_code_in
from kolisten.evaluation.study.scales import OVERALL
from kolisten.evaluation.trials.response import JUDGEMENTS, VOTES, Cells, Response, cells_of
from kolisten.evaluation.votes import records
from kolisten.evaluation.votes.columns import COLUMNS, DICTATION_COLUMNS
from kolisten.evaluation.votes.rows import response_cells

_BESIDE_RESPONSES: tuple[type[Record], ...] = (
    records.Skip, records.Enrolment, records.Completion, records.Withdrawal, records.StudyVersion, records.Haste,
    records.Decision, records.Consent, records.Arrival, records.Play,
)  # fmt: skip
FOLDERS: dict[str, type[Record]] = {VOTES: Response, JUDGEMENTS: Response} | {k.folder: k for k in _BESIDE_RESPONSES}

_SINCE_FORMAT_2 = (
    "language",
    "condition",
    "question_id",
    "page_language",
    "edition",
    "speaker",
    "instruction",
    "comment",
)
FLAT_COLUMNS = DICTATION_COLUMNS | {name: COLUMNS[name] for name in _SINCE_FORMAT_2}
_USUAL_DICTATION = {"test": "dictation", "scale_low": OVERALL.low, "scale_high": OVERALL.high, "question": ""}


def folders_of(kind: type[Record]) -> tuple[str, ...]:
    return (VOTES, JUDGEMENTS) if kind is Response else (kind.folder,)


def to_line(record: Record) -> tuple[str, str]:
    """The record's folder, and its JSON."""
    folder = record.identity[0]
    if folder == VOTES and isinstance(record, Response):
        cells = response_cells(record) | cells_of(record.clips[0])
        return folder, to_json({name: cells.get(name) for name in FLAT_COLUMNS}).decode()
    return folder, record.model_dump_json()


def from_line(folder: str, line: str | bytes) -> Record:
    """Raises ValueError for a line that is no record of that folder."""
    if folder == VOTES:
        return Response.model_validate(_nested(from_json(line)))
    record = FOLDERS[folder].model_validate_json(line)
    if isinstance(record, Response) and record.format == 1 and len(record.clips) == 1:
        return record.model_copy(update={"score": record.clips[0].score})
    return record


def _nested(cells: Any) -> Cells:
    if not isinstance(cells, dict) or cells.get("score") not in OVERALL.points or cells.get("heard") is None:
        raise ValueError(f"a dictation needs what was heard, and a score from {OVERALL}")
    clip = {name: cells[name] for name in ("system", "clip_sha256", "plays", "score", "anchor") if name in cells}
    language = cells.get("language") or language_code_in(str(cells.get("scorer", "")))
    return cells | _USUAL_DICTATION | {"language": language, "clips": [clip | {"seconds": cells.get("clip_seconds")}]}
