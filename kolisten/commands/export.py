from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kolisten.environment import Environment
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.problems import InputError
from kolisten.progress import warn

if TYPE_CHECKING:
    from kolisten.evaluation.study.model import Study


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
    study: Annotated[list[str] | None, typer.Option(help="Only this study's folder. It can be repeated.")] = None,
    study_id: Annotated[list[str] | None, typer.Option(help="Only the study with this id. It can be repeated.")] = None,
) -> None:
    """Write out all votes, local and on the Hub, without doubles."""
    from kolisten.collected import WHERE_ELSE, merged
    from kolisten.storage.export import WRITERS, ids_of, write_export
    from kolisten.storage.votes import studies_voted_on

    environment = Environment.read()
    dataset = dataset or bool(push)
    if dataset == (file.suffix.lower() in WRITERS):
        raise InputError(f"{file}: name a .csv, .jsonl or .parquet file, or a folder with --dataset.")
    if (publish or dataset) and records != "votes":
        raise InputError("Only votes can be published.")
    if push and not environment.token:
        raise InputError("--push needs HF_TOKEN.")
    opened = environment.open_studies(study) if study else []
    named: list[Study | str] = [*opened, *(study_id or [])]

    with merged(environment, source, [] if study_id else opened) as database:
        if database.is_empty():  # an empty file could replace an earlier export
            hub = " or on the Hub" if environment.token and source != "local" else ""
            raise InputError(f"There are no records in {environment.data_dir.resolve()}{hub}.", WHERE_ELSE)
        voted_on, wanted = studies_voted_on(database), sorted(ids_of(named))
        if voted_on and wanted and voted_on.isdisjoint(wanted):
            raise InputError(f"The votes are of {some_of(sorted(voted_on))}, not of {some_of(wanted)}.")
        if publish or dataset:
            from kolisten.storage.dataset import publish_dataset
            from kolisten.storage.publication import choose_to_publish, publish_file

            chosen = choose_to_publish(database, named)
            found = [*opened, *environment.present_studies(voted_on, warn)]
            written = (publish_dataset if dataset else publish_file)(file, database, chosen, found, warn)
        else:
            written = write_export(file, database, records, named, on_withheld=_advise_publishing)
    print(f"Wrote {written:,} {records} to {file}.")
    if push:
        from kolisten.storage.dataset import push_dataset

        print(f"Uploaded to {push_dataset(file, push, environment.token)}. A new repo is private until you open it.")


def _advise_publishing() -> None:
    warn("This file holds held-out or restricted sentences. To share it, add --publish.")
