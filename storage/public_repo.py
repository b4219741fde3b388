"""What a public vote repo may be sent."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.record import Record
from kolisten.evaluation.study.manifest_file import parse_manifest
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.study.withholding import private_parts
from kolisten.evaluation.trials.response import Response
from kolisten.evaluation.votes.records import Arrival, Enrolment, StudyVersion
from kolisten.evaluation.votes.rows import MOST_ON_A_NETWORK
from kolisten.storage.database import Database, Row
from kolisten.storage.hub import HubError
from kolisten.storage.stored import from_line

_GROUP = "group-"


def refuse_public(repo: str, studies: Sequence[Study]) -> None:
    """Raises HubError if any of the studies needs a private repo."""
    for study in studies:
        if parts := private_parts(study.settings, (clip.held_out for clip in study.clips)):
            raise HubError(repo, "public", f"{study.id} has {' and '.join(parts)}")


def doubtful_groups(database: Database, studies: Collection[str]) -> dict[str, str]:
    """By the key of each arrival in a doubtful group, a name for that group, which every verdict needs."""
    members: dict[tuple[str, str], list[str]] = defaultdict(list)
    for arrival in database.all(Arrival):
        if arrival.network and arrival.study in studies:
            members[arrival.study, arrival.network].append(arrival.key)
    return {key: _name_of(*group) for group, keys in members.items() if len(keys) > MOST_ON_A_NETWORK for key in keys}


def _name_of(study: str, label: str) -> str:
    return label if label.startswith(_GROUP) else _GROUP + hashlib.sha256(f"{study}\0{label}".encode()).hexdigest()[:8]


def fit_for_public(repo: str, rows: Sequence[Row], database: Database, groups: Mapping[str, str]) -> list[Row]:
    """The rows with `groups` in place of network labels. A study's earlier records may be private though it is not."""
    sent, fit = database.on_hub([row.key for row in rows]), []
    for row in rows:
        record = from_line(row.folder, row.body)
        if not sent.get(row.key) and (parts := _private_parts_of(record)):
            raise HubError(repo, "public", f"records that are not yet sent have {' and '.join(parts)}")
        is_arrival = isinstance(record, Arrival)
        fit.append(Row.of(record.model_copy(update={"network": groups.get(row.key, "")})) if is_arrival else row)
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
