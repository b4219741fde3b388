"""`kolisten build`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

_MOST_FINDINGS = 20


def build(
    table: Annotated[
        Path, typer.Argument(help="The sentences: a table, a list with one a line, or a corpus's file or folder.")
    ],
    out: Annotated[Path, typer.Option(help="The study's folder. Clips that it already has are never changed.")],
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
    from kolisten.evaluation.building.build import build_study
    from kolisten.evaluation.building.checks import check_study
    from kolisten.evaluation.building.declarations import parse_condition
    from kolisten.evaluation.building.sources import parse_sources
    from kolisten.progress import track

    out = out.expanduser()
    built = build_study(
        table.expanduser(),
        parse_sources(system or [], seed),
        out,
        layout=layout,
        language=language,
        condition=parse_condition(noise, telephone, seed),
        to_correct=correct or [],
        anchors=anchor or [],
        reference=reference and reference.expanduser(),
        allow_missing=allow_missing,
        study_id=study_id,
        title=title,
        track=track,
    )
    read = built.table
    print(f"{read.path}: read as {read.layout.title}. Sentences: {len(read.rows):,}.")
    for note in built.notes:
        print(f"note: {note}", file=sys.stderr)
    checked = check_study(out, track)
    findings = checked.lines()
    for line in findings[:_MOST_FINDINGS]:
        print(line, file=sys.stderr)
    if len(findings) > _MOST_FINDINGS:
        print(f"`kolisten check {out}` lists {len(findings) - _MOST_FINDINGS:,} more.", file=sys.stderr)
    references = f" References made: {built.references:,}." if built.references else ""
    print(f"{out}: {built.made:,} clips made, {built.kept:,} kept.{references} Listen with `kolisten serve {out}`.")
    if checked.errors:
        raise typer.Exit(1)
