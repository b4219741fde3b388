"""What a public vote repo may be sent."""

from collections.abc import Sequence
from pathlib import Path

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.manifest_file import parse_manifest
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.study.withholding import private_parts
from kolisten.evaluation.votes.records import Arrival, Enrolment, Record, Response, StudyVersion
from kolisten.storage.database import Database, Row
from kolisten.storage.hub import HubError
from kolisten.storage.stored import from_line


def refuse_public(repo: str, studies: Sequence[Study]) -> None:
    """Raises HubError if any of the studies needs a private repo."""
    for study in studies:
        if parts := private_parts(study.settings, (clip.held_out for clip in study.clips)):
            raise HubError(repo, "public", f"{study.id} has {' and '.join(parts)}")


def fit_for_public(repo: str, rows: Sequence[Row], database: Database) -> list[Row]:
    """The rows without network labels. A study's earlier records may be private even if it is not so now."""
    sent, fit = database.on_hub([row.key for row in rows]), []
    for row in rows:
        record = from_line(row.folder, row.body)
        if not sent.get(row.key) and (parts := _private_parts_of(record)):
            raise HubError(repo, "public", f"records that are not yet sent have {' and '.join(parts)}")
        fit.append(Row.of(record.model_copy(update={"network": ""})) if isinstance(record, Arrival) else row)
    return fit


def _private_parts_of(record: Record) -> list[str]:
    if isinstance(record, Response) and (record.held_out or record.restricted or record.comment):
        return ["withheld sentences or comments"]
    if isinstance(record, Enrolment) and record.answers:
        return ["listeners' answers about themselves"]
    if isinstance(record, StudyVersion):
        try:
            manifest = parse_manifest(record.manifest, Path(record.study))
        except InputError:
            return ["a manifest that cannot be read"]
        return private_parts(manifest.settings, (clip.held_out for clip in manifest.clips.values()))
    return []
