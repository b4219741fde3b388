"""Votes as they may be published: without held-out texts, and as a dataset with the audio in it."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from evaluation.files.streams import batches, replacing
from evaluation.listening.records import Vote
from evaluation.listening.rows import Cells
from evaluation.problems import InputError
from evaluation.scoring.leaderboard import reference_cell, reference_hash
from evaluation.study.model import Study
from storage.columns import arrow_schema, features
from storage.hub import connect, explained

COLUMNS = [*features(Vote), {"name": "ref_sha256", "dtype": "string"}]
DATA_FILE = "data/train.parquet"
_CARD = Path(__file__).with_name("published_card.md")
_ROWS_A_GROUP = 200


def published_rows(votes: Iterable[Vote], study: Study | None) -> Iterator[Cells]:
    """What was typed goes too, since it gives the sentence away. `study` adds marks made after the votes were cast."""
    held_out = {clip.sentence for clip in study.clips if clip.held_out} if study else set()
    for vote in votes:
        row = {**vote.model_dump(mode="json"), "ref_sha256": ""}
        if study and vote.study == study.id:
            row["held_out"] |= vote.sentence in held_out
            row["restricted"] |= study.settings.restricted
        if row["held_out"] or row["restricted"]:
            digest = reference_hash(reference_cell(vote.reference, vote.variants))
            row |= {"reference": "", "variants": [], "entities": [], "heard": "", "readings": "", "ref_sha256": digest}
        yield row


def write_dataset(folder: Path, rows: Iterable[Cells], audio: Mapping[str, Path]) -> None:
    """A folder that `datasets.load_dataset` reads. `audio` gives the clips by hash."""
    from datasets import Audio, Features

    if folder.exists() and any(folder.iterdir()) and not (folder / DATA_FILE).exists():
        raise InputError(f"{folder} holds other files. Name a new or empty folder.")

    def with_audio(row: Cells) -> Cells:
        path = None if row["ref_sha256"] else audio.get(row["clip_sha256"])
        return {**row, "audio": path and {"bytes": path.read_bytes(), "path": row["clip_sha256"] + path.suffix}}

    schema = Features({**Features.from_arrow_schema(arrow_schema(COLUMNS)), "audio": Audio()}).arrow_schema
    # Votes on one clip lie together, so that Parquet's dictionary stores its audio once and not for each vote.
    with (
        replacing(folder / DATA_FILE) as draft,
        pyarrow.parquet.ParquetWriter(draft, schema, dictionary_pagesize_limit=2**28) as writer,
    ):
        for batch in batches(map(with_audio, rows), _ROWS_A_GROUP):
            writer.write_table(pa.Table.from_pylist(batch, schema))
    (folder / "README.md").write_bytes(_CARD.read_bytes())


def push_dataset(folder: Path, repo: str, token: str) -> str:
    """A new repo is private, and a card that the organiser has edited is kept. Gives the repo's address."""
    api = connect(token, timeout=300)
    with explained(repo, token):
        created = api.create_repo(repo, repo_type="dataset", private=True, exist_ok=True)
        present = api.list_repo_files(created.repo_id, repo_type="dataset")
        if any(path.startswith(("votes/", "studies/")) or path == "manifest.json" for path in present):
            raise InputError(f"{repo} holds a running study's votes or sentences. Publish to another repo.")
        wanted = [DATA_FILE] if "README.md" in present else [DATA_FILE, "README.md"]
        api.upload_folder(repo_id=created.repo_id, repo_type="dataset", folder_path=folder, allow_patterns=wanted)
    return str(created)
