"""Stands in for another instance, such as a Space, that sends its votes to the loopback Hub."""

from pathlib import Path

from kolisten.evaluation.study.model import Study
from kolisten.storage.database import Database
from kolisten.storage.vote_repo import VoteRepo
from tests.loopback_hub import TOKEN


def repo_for(*studies, name=""):
    """The vote repo, as a server of the studies with these ids has it."""
    return VoteRepo(TOKEN, name, [Study(id, id, (), {}, Path()) for id in studies])


def send_from(folder, records, name=""):
    with Database(folder) as database:
        database.add(records)
        repo_for(*{getattr(record, "study", "") for record in records}, name=name).exchange(database)


def files_with(text, folder):
    return [path.name for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]
