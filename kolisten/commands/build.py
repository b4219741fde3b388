"""`kolisten build`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from kolisten.evaluation.problems import InputError


def build(
    out: Annotated[Path, typer.Option(help="The study's folder. Clips that it already has are never changed.")],
    table: Annotated[
        Path | None,
        typer.Argument(help="The sentences: a table, a list or a corpus. To add a system to a study, leave it out."),
    ] = None,
    system: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=SOURCE",
            help="A folder of audio files named by sentence id, or an engine: `mms`, `qwen3`, `espeak`, `mbrola`, "
            "or `cmd:PROGRAM {text} {out}`. Repeat it for each system.",
        ),
    ] = None,
    anchor: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A system that is human recordings.")] = None,
    reference: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A recording for each sentence, which SMOS and MUSHRA need.")
    ] = None,
    language: Annotated[str, typer.Option(metavar="CODE", help="The sentences' language. Default: ko.")] = "",
    layout: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="How to read the sentences, where their file leaves doubt: `table`, `list`, `ljspeech`, `kss`, "
            "`seed-tts`, `kaldi`, `librispeech`, `nemo`, `hub` or `sidecars`.",
        ),
    ] = "",
    noise: Annotated[
        float | None, typer.Option(metavar="DB", help="Add speech-shaped noise at this signal-to-noise ratio.")
    ] = None,
    telephone: Annotated[bool, typer.Option("--telephone", help="Limit the clips to a telephone's band.")] = False,
    correct: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID", help="Take the table's new text for this sentence as a correction, and keep its clips."
        ),
    ] = None,
    title: Annotated[str, typer.Option(help="What the study is called.")] = "",
    study_id: Annotated[str, typer.Option("--id", help="What its votes are filed under. Made up unless given.")] = "",
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, help="For the noise, and for engines that use chance.")
    ] = 0,
    allow_missing: Annotated[bool, typer.Option("--allow-missing", help="Let a folder lack some sentences.")] = False,
) -> None:
    """Make a study from a table of sentences and folders of audio or engines, or add to one."""
    from kolisten import api
    from kolisten.progress import tell, track

    settings: dict[str, Any] = {"language": language} if language else {}
    if condition := ({} if noise is None else {"noise_db": noise}) | ({"telephone": True} if telephone else {}):
        settings["condition"] = condition
    study = api.build(
        table,
        systems=_systems(system or []),
        out=out,
        anchors=anchor or [],
        reference=reference,
        layout=layout,
        correct=correct or [],
        allow_missing=allow_missing,
        title=title,
        id=study_id,
        seed=seed,
        progress=api.Progress(tell, track),
        **settings,
    )
    assert study.built and study.findings
    built, read = study.built, study.built.table
    print(f"{read.path}: read as {read.read_as}. Sentences: {len(read.rows):,}.")
    references = f" References made: {built.references:,}." if built.references else ""
    print(f"{out}: {built.made:,} clips made, {built.kept:,} kept.{references} Listen with `kolisten serve {out}`.")
    if study.findings.errors:
        raise typer.Exit(1)


def _systems(options: list[str]) -> dict[str, str]:
    systems = {}
    for option in options:
        name, _, source = (part.strip() for part in option.partition("="))
        if not name or not source:
            raise InputError(f"--system {option}: write a short name, = and a source, as in mine=wavs/ or mms=mms.")
        if name in systems:
            raise InputError(f"--system {name}: two systems have this name. Rename one.")
        systems[name] = source
    return systems
