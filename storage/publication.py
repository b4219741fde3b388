"""Decides what `export` may publish. A mark may exist only in a study's folder, which the database never saw."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.votes.rows import Cells
from kolisten.storage.database import Database
from kolisten.storage.export import write_table
from kolisten.storage.publishing import COLUMNS, for_publishing, write_dataset
from kolisten.storage.votes import noted, studies_voted_on, vote_rows

Warn = Callable[[str], None]


def publish_file(path: Path, database: Database, studies: Sequence[Study], warn: Warn) -> int:
    """`studies` are all that were found, as they are now. Gives the number of rows."""
    if unseen := _unseen(database, studies):
        warn(
            f"Every text of {some_of(unseen)} is withheld: that study was not found, so nothing shows which of its "
            "sentences are held out now. Give its folder with --study."
        )
    return write_table(path, COLUMNS, _rows(database, studies))


def publish_dataset(folder: Path, database: Database, studies: Sequence[Study], warn: Warn) -> int:
    """A dataset is of one study, the first of `studies`."""
    if not (voted_on := studies_voted_on(database)):
        raise InputError("There are no votes to publish.")
    if not studies or studies[0].id not in voted_on:
        named = f", not of {studies[0].id}" if studies else ""
        raise InputError(f"The votes are of {some_of(sorted(voted_on))}{named}. Give that study's folder with --study.")
    study = studies[0]
    if others := voted_on - {study.id}:
        warn(f"The dataset is of {study.id}. Left out the votes of other studies: {some_of(sorted(others))}.")
    rows = [row for row in _rows(database, studies) if row["study"] == study.id]
    if lacking := write_dataset(folder, rows, study):
        warn(f"{lacking:,} votes have no audio: their clips are no longer in the study.")
    return len(rows)


def _unseen(database: Database, studies: Sequence[Study]) -> list[str]:
    return sorted(studies_voted_on(database) - {study.id for study in studies})


def _rows(database: Database, studies: Sequence[Study]) -> Iterator[Cells]:
    with database.snapshot():
        table = noted(database)
        for study in studies:
            table.withheld.note_study(study)
        for unseen in _unseen(database, studies):
            table.withheld.note_whole_study(unseen)
        yield from for_publishing(vote_rows(database, table), studies)
