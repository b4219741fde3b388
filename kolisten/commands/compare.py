"""`kolisten compare`"""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from kolisten.commands.notes import note_language, note_some
from kolisten.evaluation.files.streams import replacing_files
from kolisten.evaluation.problems import InputError
from kolisten.output import require_folder


def compare(
    references: Annotated[
        Path, typer.Argument(help="A table with id and text, a folder with a file for each, or a study.")
    ],
    transcripts: Annotated[
        list[str], typer.Argument(help="Each system's table or folder, as PATH or NAME=PATH.", show_default=False)
    ],
    out: Annotated[Path, typer.Option(help="The folder for report.json and report.md.")] = Path("comparison"),
    keywords: Annotated[Path | None, typer.Option(help="A list of words to score on their own.")] = None,
    missing: Annotated[
        Literal["refuse", "empty", "skip"],
        typer.Option(help="Where a system lacks a sentence: stop, count it as silence, or leave it out for all."),
    ] = "refuse",
    segments: Annotated[bool, typer.Option("--segments", help="Join the segments of JSON transcripts.")] = False,
    texts: Annotated[bool, typer.Option("--texts", help="Write the texts themselves beside their hashes.")] = False,
    language: Annotated[
        str | None, typer.Option(help="The language of the texts, such as en. Default: the study's, or Korean.")
    ] = None,
) -> None:
    """Score several systems' transcripts against references, without a listening test."""
    from kolisten.evaluation.asr.transcripts.importing import read_transcripts
    from kolisten.evaluation.audit.keywords import read_keywords
    from kolisten.evaluation.audit.pairing import TranscriptSource, pair
    from kolisten.evaluation.audit.references import read_references
    from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_for
    from kolisten.evaluation.tracking import untracked
    from kolisten.progress import track
    from kolisten.report.terminal.comparison import build_comparison, summarise_comparison, write_comparison

    require_folder(out)
    if (out / "report.html").exists():
        raise InputError(f"{out} holds a listening test's report, which would be overwritten. Give --out another.")
    expected = read_references(references, segments)
    sources = [
        TranscriptSource(path, name, read_transcripts(path, segments))
        for name, path in map(_name_and_path, transcripts)
    ]
    declared = language or expected[0].language
    note_language((reference.spellings[0] for reference in expected), declared, of_study=declared != language)
    paired = pair(expected, sources, missing, language_for(declared or DEFAULT_LANGUAGE))
    note_some("Taken out of the transcripts, as they are not speech", paired.annotations)
    words = read_keywords(keywords) if keywords else []
    for source, count in paired.unknown.items():
        if count:
            print(f"{source}: transcripts that match no reference are left out: {count:,}.", file=sys.stderr)

    comparison = build_comparison(paired, words, texts, track if sys.stderr.isatty() else untracked)
    with replacing_files(out) as draft:
        write_comparison(comparison, paired.language, draft)
    print(summarise_comparison(comparison, paired.language))
    if unused := len(words) - len({row["number"] for row in comparison.keywords if row["number"] and row["mentions"]}):
        print(f"{keywords}: {unused:,} of {len(words):,} keywords are in no reference.", file=sys.stderr)
    print(f"Open {out / 'report.md'}", file=sys.stderr)


def _name_and_path(argument: str) -> tuple[str | None, Path]:
    name, sign, path = argument.partition("=")
    if not sign or Path(argument).exists():
        return None, Path(argument)
    if not name.strip() or not path:
        raise InputError(f"{argument}: write a system as PATH or NAME=PATH.")
    return name, Path(path).expanduser()
