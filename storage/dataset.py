"""Published votes as a dataset with the audio in it."""

from collections.abc import Sequence
from pathlib import Path

from kolisten.evaluation.files.streams import batches, replacing
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.listening_tests import REFERENCE, TESTS
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.trials.response import Cells
from kolisten.storage.cards import CARD, new_card
from kolisten.storage.columns import arrow_schema
from kolisten.storage.database import Database
from kolisten.storage.hub import UPLOAD_TIMEOUT_SECONDS, connect, explained, persistently
from kolisten.storage.publication import COLUMNS, Warn, published_rows
from kolisten.storage.shards import is_shard
from kolisten.storage.study_repo import is_manifest

DATA_FILE = "data/train.parquet"
_AUDIO_BY_HASH = {"audio": "clip_sha256", "audio_a": "clip_a_sha256", "audio_b": "clip_b_sha256"}
_ROWS_A_GROUP = 200
_COMMIT_TITLE = "Publish votes"


def publish_dataset(
    folder: Path, database: Database, chosen: Sequence[Study | str], found: Sequence[Study], warn: Warn
) -> int:
    """Writes a folder that `datasets.load_dataset` reads. Gives the number of rows."""
    if not (rows := list(published_rows(database, chosen, found))):
        raise InputError("There are no votes to publish.")
    if unseen := sorted({row["study"] for row in rows} - {id for study in found for id in study.ids}):
        raise InputError(f"The audio of {some_of(unseen)} was not found. Give that study's folder with `study`.")
    voted_on = {row["study"] for row in rows}
    if lacking := _write(folder, rows, [study for study in found if voted_on.intersection(study.ids)]):
        warn(f"{lacking:,} votes have no audio: their clips are no longer in the study.")
    return len(rows)


def _write(folder: Path, rows: Sequence[Cells], studies: Sequence[Study]) -> int:
    """Gives the number of rows that lack a clip's audio."""
    import pyarrow.parquet
    from datasets import Audio, Features

    if folder.exists() and any(folder.iterdir()) and not (folder / DATA_FILE).exists():
        raise InputError(f"{folder} holds other files. Name a new or empty folder.")
    companions = [(s, clip) for s in studies for by_role in s.companions.values() for clip in by_role.values()]
    paths = {clip.sha256: clip.path for clip in (*(c for s in studies for c in s.clips), *(c for _, c in companions))}
    references = {(id, c.sentence): c.sha256 for s, c in reversed(companions) for id in s.ids if c.system == REFERENCE}

    def hashes_in(row: Cells) -> dict[str, str]:
        hashes = {column: row[name] for column, name in _AUDIO_BY_HASH.items()}
        if TESTS[row["test"]].needs_reference:
            # An answer of format 1 does not record its reference, so it gets the study's present one.
            hashes["audio_reference"] = row["prompt_sha256"] or references.get((row["study"], row["sentence"]), "")
        return {column: digest for column, digest in hashes.items() if digest}

    def with_audio(row: Cells) -> Cells:
        found = {} if row["withheld"] else {column: h for column, h in hashes_in(row).items() if h in paths}
        return row | {
            column: {"bytes": paths[digest].read_bytes(), "path": digest + paths[digest].suffix}
            for column, digest in found.items()
        }

    audio_columns = sorted({column for row in rows for column in hashes_in(row)} or {"audio"})
    audio_features = {column: Audio() for column in audio_columns}
    schema = Features({**Features.from_arrow_schema(arrow_schema(COLUMNS)), **audio_features}).arrow_schema
    # Votes on one clip lie together, so that Parquet's dictionary stores its audio once and not for each vote.
    ordered = sorted(rows, key=lambda row: (row["sentence"], *hashes_in(row).values()))
    with (
        replacing(folder / DATA_FILE) as draft,
        pyarrow.parquet.ParquetWriter(draft, schema, dictionary_pagesize_limit=2**28) as writer,
    ):
        for batch in batches(map(with_audio, ordered), _ROWS_A_GROUP):
            writer.write_table(pyarrow.Table.from_pylist(batch, schema))
    scales = sorted({(row["test"], row["scale_low"], row["scale_high"]) for row in rows})
    tests = "\n".join(f"| `{test}` | {TESTS[test].title} | {low} to {high} |" for test, low, high in scales)
    new_card("published_card.md", studies[0].settings.language, tests=tests).save(folder / CARD)
    return sum(any(digest not in paths for digest in hashes_in(row).values()) for row in rows)


def push_dataset(folder: Path, repo: str, token: str) -> str:
    """A new repo is private, and a card that the organiser has edited is kept. Gives the repo's address.

    Until the repo is opened, its history is erased: an earlier push may hold what was since held out or withdrawn.
    """
    from huggingface_hub import CommitOperationAdd

    api = connect(token)

    @explained(repo, token, UPLOAD_TIMEOUT_SECONDS)
    def push() -> str:
        created = api.create_repo(repo, repo_type="dataset", private=True, exist_ok=True)
        present = api.list_repo_files(created.repo_id, repo_type="dataset")
        if any(is_shard(path) or is_manifest(path) for path in present):
            raise InputError(f"{repo} holds a running study's votes or sentences. Publish to another repo.")
        wanted = [DATA_FILE] if CARD in present else [DATA_FILE, CARD]
        files = [CommitOperationAdd(name, folder / name) for name in wanted]
        titles = [commit.title for commit in api.list_repo_commits(created.repo_id, repo_type="dataset")]
        api.create_commit(created.repo_id, files, repo_type="dataset", commit_message=_COMMIT_TITLE)
        if _COMMIT_TITLE in titles and api.dataset_info(created.repo_id).private:
            api.super_squash_history(created.repo_id, repo_type="dataset", commit_message=_COMMIT_TITLE)
        return str(created)

    return persistently(push)
