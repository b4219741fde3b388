"""Remembers the vote repos that each study's votes go to, so that no command takes part of them for all.

The data folder has this file, and so does the folder of a study that was deployed.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from kolisten.evaluation.files.streams import replacing
from kolisten.evaluation.problems import InputError
from kolisten.storage.database import Database

DESTINATIONS = "vote-repos.json"
UNNAMED = ""  # in place of a repo whose name only EVAL_DATASET_REPO can give
IF_DELETED = f"If you deleted it, take it out of {DESTINATIONS} in the data folder and the study's folder."
_KEYS_SOUGHT = 1000

Destinations = dict[str, list[str]]  # by a study's id; the latest repo comes last


def read_destinations(folder: Path) -> Destinations:
    path = folder / DESTINATIONS
    return parse_destinations(path.read_bytes(), str(path)) if path.exists() else {}


def parse_destinations(content: bytes, file: str) -> Destinations:
    try:
        return TypeAdapter(Destinations).validate_json(content.decode("utf-8-sig"))
    except (ValidationError, UnicodeDecodeError):
        raise InputError(f'{file} is damaged. It says where votes go, as in {{"study": ["owner/votes"]}}.') from None


def with_destination(known: Destinations, studies: Iterable[str], repo: str) -> Destinations:
    earlier = {study: [name for name in known.get(study, []) if name != repo] for study in studies}
    return known | {study: [*names, repo] for study, names in earlier.items()}


def as_text(destinations: Destinations) -> str:
    return json.dumps(destinations, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def remember_destination(folder: Path, studies: Iterable[str], repo: str) -> None:
    known = read_destinations(folder)
    if (wanted := with_destination(known, studies, repo)) != known:
        with replacing(folder / DESTINATIONS) as draft:
            draft.write_text(as_text(wanted), encoding="utf-8")


def sent_to_unknown_repo(database: Database) -> dict[str, list[str]]:
    """A data folder of format 1 knows which records it sent, but not where. Gives the keys of some, by study."""
    studies = database.studies_on_hub() - read_destinations(database.path.parent).keys()
    return {study: database.sent_keys(study, _KEYS_SOUGHT) for study in studies}


def not_in_repo(sent: dict[str, list[str]], pulled: Database) -> list[str]:
    """Those of these studies that the repo, just read into a database, cannot be the destination of."""
    held = pulled.studies_on_hub()
    return [id for id, keys in sent.items() if not (any(pulled.on_hub(keys).values()) if keys else id in held)]
