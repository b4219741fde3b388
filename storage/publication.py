"""What `export` may publish. A mark may exist only in a study's folder, which the database never saw."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.leaderboard import reference_cell, reference_hash
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.trials.response import Cells
from kolisten.evaluation.votes.columns import GIVES_SENTENCE_AWAY, NEVER_PUBLISHED
from kolisten.storage.columns import VOTE_COLUMNS
from kolisten.storage.database import Database
from kolisten.storage.export import of_studies, write_table
from kolisten.storage.votes import noted, studies_voted_on, vote_rows

_AFTER_HASH = [column["name"] for column in VOTE_COLUMNS].index("test")
COLUMNS = [*VOTE_COLUMNS[:_AFTER_HASH], {"name": "ref_sha256", "dtype": "string"}, *VOTE_COLUMNS[_AFTER_HASH:]]

Warn = Callable[[str], None]


def choose_to_publish(database: Database, named: Sequence[Study | str]) -> Sequence[Study | str]:
    """The studies that were named, or else the only one that has votes."""
    voted_on = sorted(studies_voted_on(database))
    if not named and len(voted_on) > 1:
        raise InputError(
            f"The votes are of several studies: {some_of(voted_on)}. Say which to publish, with `study` or `study_id`."
        )
    return named or voted_on


def publish_file(
    path: Path, database: Database, chosen: Sequence[Study | str], found: Sequence[Study], warn: Warn
) -> int:
    """`found` has every copy of any study that could be found, as it is now. Gives the number of rows."""
    if unseen := sorted(_unseen(database, found) & {each for each in chosen if isinstance(each, str)}):
        warn(
            f"Every text of {some_of(unseen)} is withheld: that study was not found, so nothing shows which of its "
            "sentences are held out now. Give its folder with `study`."
        )
    return write_table(path, COLUMNS, published_rows(database, chosen, found))


def published_rows(database: Database, chosen: Collection[Study | str], found: Sequence[Study]) -> Iterator[Cells]:
    """Without what listeners said to the organiser alone. A withheld row also loses all that gives its text away."""
    held_out = {(id, clip.sentence) for study in found for id in study.ids for clip in study.clips if clip.held_out}
    restricted = {id for study in found for id in study.ids if study.settings.restricted}
    with database.snapshot():
        table = noted(database)
        for study in found:
            table.withheld.note_study(study)
        for unseen in _unseen(database, found):
            table.withheld.note_whole_study(unseen)
        for row in filter(of_studies(chosen), vote_rows(database, table)):
            emptied = (*NEVER_PUBLISHED, *GIVES_SENTENCE_AWAY, "readings") if row["withheld"] else NEVER_PUBLISHED
            digest = reference_hash(reference_cell(row["reference"], row["variants"])) if row["withheld"] else ""
            yield {
                **row,
                **{name: row[name] and row[name][:0] for name in emptied},
                "ref_sha256": digest,
                "held_out": row["held_out"] or (row["study"], row["sentence"]) in held_out,
                "restricted": row["restricted"] or row["study"] in restricted,
            }


def _unseen(database: Database, found: Sequence[Study]) -> set[str]:
    return studies_voted_on(database) - {id for study in found for id in study.ids}
