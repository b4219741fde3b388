"""Votes as they may be published: without withheld texts, and as a dataset with the audio in it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from kolisten.evaluation.files.streams import batches, replacing
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.leaderboard import reference_cell, reference_hash
from kolisten.evaluation.study.listening_tests import REFERENCE, TESTS
from kolisten.evaluation.study.manifest_file import MANIFEST
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.votes.records import Vote
from kolisten.evaluation.votes.rows import Added, Cells
from kolisten.storage.cards import CARD, new_card
from kolisten.storage.columns import arrow_schema, features
from kolisten.storage.hub import UPLOAD_TIMEOUT_SECONDS, connect, explained
from kolisten.storage.shards import is_shard
from kolisten.storage.study_repo import UNFINISHED

COLUMNS = [*features(Vote), {"name": "ref_sha256", "dtype": "string"}, *features(Added)]
DATA_FILE = "data/train.parquet"
_AUDIO_BY_HASH = {"audio": "clip_sha256", "audio_a": "clip_a_sha256", "audio_b": "clip_b_sha256"}
_ROWS_A_GROUP = 200


def for_publishing(rows: Iterable[Cells], studies: Collection[Study] = ()) -> Iterator[Cells]:
    """Empties the texts of `withheld` rows. What was typed goes too, since it gives the sentence away.

    `studies` bring the columns `held_out` and `restricted` up to date.
    """
    held_out = {(study.id, clip.sentence) for study in studies for clip in study.clips if clip.held_out}
    restricted = {study.id for study in studies if study.settings.restricted}
    for row in rows:
        # Listeners' answers about themselves were given to the organiser, not to the public.
        published = {**row, "listener_answers": "", "ref_sha256": ""}
        published["held_out"] |= (row["study"], row["sentence"]) in held_out
        published["restricted"] |= row["study"] in restricted
        if row["withheld"]:
            published |= {"reference": "", "variants": [], "entities": [], "heard": row["heard"] and "", "readings": ""}
            published["ref_sha256"] = reference_hash(reference_cell(row["reference"], row["variants"]))
        yield published


def write_dataset(folder: Path, rows: Sequence[Cells], study: Study) -> int:
    """Writes a folder that `datasets.load_dataset` reads. Gives the number of rows that lack a clip's audio."""
    import pyarrow.parquet
    from datasets import Audio, Features

    if folder.exists() and any(folder.iterdir()) and not (folder / DATA_FILE).exists():
        raise InputError(f"{folder} holds other files. Name a new or empty folder.")
    companions = [clip for by_role in study.companions.values() for clip in by_role.values()]
    paths = {clip.sha256: clip.path for clip in (*study.clips, *companions)}
    references = {clip.sentence: clip.sha256 for clip in companions if clip.system == REFERENCE}

    def hashes_in(row: Cells) -> dict[str, str]:
        hashes = {column: row[name] for column, name in _AUDIO_BY_HASH.items()}
        # An answer does not record its reference, so this is the study's present one.
        hashes["audio_reference"] = references.get(row["sentence"], "") if TESTS[row["test"]].needs_reference else ""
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
    new_card("published_card.md", study.settings.language, tests=tests).save(folder / CARD)
    return sum(any(digest not in paths for digest in hashes_in(row).values()) for row in rows)


def push_dataset(folder: Path, repo: str, token: str) -> str:
    """A new repo is private, and a card that the organiser has edited is kept. Gives the repo's address."""
    from huggingface_hub import CommitOperationAdd

    api = connect(token, UPLOAD_TIMEOUT_SECONDS)
    with explained(repo, token):
        created = api.create_repo(repo, repo_type="dataset", private=True, exist_ok=True)
        present = api.list_repo_files(created.repo_id, repo_type="dataset")
        if any(is_shard(path) or path in (MANIFEST, UNFINISHED) for path in present):
            raise InputError(f"{repo} holds a running study's votes or sentences. Publish to another repo.")
        wanted = [DATA_FILE] if CARD in present else [DATA_FILE, CARD]
        files = [CommitOperationAdd(name, folder / name) for name in wanted]
        api.create_commit(created.repo_id, files, repo_type="dataset", commit_message="Publish votes")
    return str(created)
