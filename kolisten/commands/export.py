import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from evaluation.problems import InputError
from kolisten.environment import Environment

if TYPE_CHECKING:
    from evaluation.listening.records import Vote


def export(
    file: Annotated[Path, typer.Argument(help="A .csv, .jsonl or .parquet file; with --dataset, a folder.")],
    source: Annotated[Literal["both", "local", "hub"], typer.Option(help="Where to read from.")] = "both",
    records: Annotated[
        Literal["votes", "skips", "enrolments", "completions"], typer.Option(help="What to write.")
    ] = "votes",
    publish: Annotated[bool, typer.Option("--publish", help="Leave out held-out and restricted texts.")] = False,
    dataset: Annotated[bool, typer.Option("--dataset", help="Publish as a dataset with the audio in it.")] = False,
    push: Annotated[str, typer.Option(metavar="OWNER/NAME", help="Write the dataset, and upload it.")] = "",
    study: Annotated[
        str | None, typer.Option(help="For publishing. Default: EVAL_STUDY, or the shipped study.")
    ] = None,
) -> None:
    """Write out all votes, local and on the Hub, without doubles."""
    from evaluation.listening.records import Vote
    from kolisten.collected import merged, oldest_first
    from storage.export import WRITERS, write_export

    environment = Environment.read()
    dataset = dataset or bool(push)
    if dataset == (file.suffix.lower() in WRITERS):
        raise InputError(f"{file}: name a .csv, .jsonl or .parquet file, or a folder with --dataset.")
    if (publish or dataset) and records != "votes":
        raise InputError("Only votes can be published.")
    if push and not environment.token:
        raise InputError("--push needs HF_TOKEN, a write token.")

    with merged(environment, source) as database:
        if publish or dataset:
            written = _publish(file, oldest_first(database, Vote), environment, study, dataset=dataset)
        else:
            written = write_export(file, database, records)
    print(f"Wrote {written:,} {records} to {file}.")
    if not written:
        hub = "on the Hub" if environment.token else "HF_TOKEN is not set, so the Hub was not read"
        print(f"Looked in {environment.data_dir.resolve()} (EVAL_DATA_DIR), and {hub}.", file=sys.stderr)
    if push:
        from storage.publishing import push_dataset

        print(f"Uploaded to {push_dataset(file, push, environment.token)}. A new repo is private until you open it.")


def _publish(file: Path, votes: "list[Vote]", environment: Environment, source: str | None, *, dataset: bool) -> int:
    from storage.export import write_table
    from storage.publishing import COLUMNS, published_rows, write_dataset

    study = environment.open_study(source)
    if not dataset:
        write_table(file, COLUMNS, published_rows(votes, study))
        return len(votes)
    own = sorted((vote for vote in votes if vote.study == study.id), key=lambda vote: vote.clip_sha256)
    if len(own) < len(votes):
        others = ", ".join(sorted({vote.study for vote in votes} - {study.id}))
        if not own:
            raise InputError(f"The votes are of {others}, not of {study.id}. Give that study's folder with --study.")
        print(f"Left out {len(votes) - len(own):,} votes of other studies: {others}.", file=sys.stderr)
    audio = {clip.sha256: clip.path for clip in study.clips}
    if lacking := sum(vote.clip_sha256 not in audio for vote in own):
        print(f"{lacking:,} votes have no audio: their clips are no longer in the study.", file=sys.stderr)
    write_dataset(file, published_rows(own, study), audio)
    return len(own)
