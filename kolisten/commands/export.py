import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError


def export(
    file: Annotated[Path, typer.Argument(help="A .csv, .jsonl or .parquet file; with --dataset, a folder.")],
    source: Annotated[Literal["both", "local", "hub"], typer.Option(help="Where to read from.")] = "both",
    records: Annotated[
        Literal["votes", "skips", "enrolments", "consents", "completions", "decisions"],
        typer.Option(help="What to write."),
    ] = "votes",
    publish: Annotated[bool, typer.Option("--publish", help="Leave out held-out and restricted texts.")] = False,
    dataset: Annotated[bool, typer.Option("--dataset", help="Publish as a dataset with the audio in it.")] = False,
    push: Annotated[str, typer.Option(metavar="OWNER/NAME", help="Write the dataset, and upload it.")] = "",
    study: Annotated[
        str | None, typer.Option(help="For publishing. Default: EVAL_STUDY, or where the study was served from.")
    ] = None,
) -> None:
    """Write out all votes, local and on the Hub, without doubles."""
    from kolisten.collected import merged
    from kolisten.storage.export import WRITERS, write_export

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
            from kolisten.storage.publication import publish_dataset, publish_file
            from kolisten.storage.votes import studies_voted_on

            studies = environment.present_studies(studies_voted_on(database), study, _warn)
            written = (publish_dataset if dataset else publish_file)(file, database, studies, _warn)
        else:
            written = write_export(file, database, records, on_withheld=_advise_publishing)
    print(f"Wrote {written:,} {records} to {file}.")
    if not written:
        hub = "on the Hub" if environment.token else "HF_TOKEN is not set, so the Hub was not read"
        _warn(f"Looked in {environment.data_dir.resolve()} (EVAL_DATA_DIR), and {hub}.")
    if push:
        from kolisten.storage.publishing import push_dataset

        print(f"Uploaded to {push_dataset(file, push, environment.token)}. A new repo is private until you open it.")


def _advise_publishing() -> None:
    _warn("This file holds held-out or restricted sentences. To share it, add --publish.")


def _warn(warning: str) -> None:
    print(warning, file=sys.stderr)
