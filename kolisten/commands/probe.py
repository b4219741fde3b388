"""`kolisten probe`"""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kolisten.commands.notes import note_language
from kolisten.environment import Environment
from kolisten.evaluation.files.streams import replacing
from kolisten.evaluation.problems import InputError
from kolisten.output import json_text, require_folder

if TYPE_CHECKING:
    from kolisten.evaluation.asr.probes.results import Probes

FORMAT = 1


def probe(
    study: Annotated[
        str | None,
        typer.Argument(
            help="A study's folder. Default: EVAL_STUDY or the shipped one. "
            "A table with `reference` and `transcript` columns gets the spelling switch alone."
        ),
    ] = None,
    votes: Annotated[
        list[Path] | None, typer.Option(help="An export of votes on the study or on its copies. May be repeated.")
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(help="A Whisper model, as given to `transcribe`, to run on the copies. May be repeated."),
    ] = None,
    device: Annotated[str, typer.Option(help="Where the model runs: auto, cpu or cuda.")] = "auto",
    out: Annotated[
        Path, typer.Option(help="The folder for probe.json and for `silenced`, the study of the copies.")
    ] = Path("probe"),
    language: Annotated[str | None, typer.Option(help="A table's language, such as en. Default: Korean.")] = None,
) -> None:
    """Test whether a recogniser writes what it hears or what it expects."""
    from kolisten.evaluation.asr.probes.spelling import read_pairs, spelling_switch
    from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, scorer_for
    from kolisten.report.plain import plain
    from kolisten.report.terminal.probes import describe_probes, describe_spelling

    out = out.expanduser()
    require_folder(out)
    if study and (table := Path(study).expanduser()).is_file() and table.suffix.lower() != ".json":
        if votes or model:
            raise InputError("--votes and --model need a study. A table has no audio.")
        pairs = read_pairs(table)
        note_language(pairs["reference"], language)
        spelling = spelling_switch(pairs, scorer_for("", language or DEFAULT_LANGUAGE))
        found, said, unheard = plain({"spelling": spelling}), describe_spelling(spelling), False
    elif language:
        raise InputError("--language is for a table. A study declares its own language.")
    else:
        probes = _probe_study(study, votes or [], model or [], device, out / "silenced")
        found, said, unheard = plain(probes), describe_probes(probes), bool(probes.silenced.untranscribed)
    with replacing(out / "probe.json") as draft:
        draft.write_text(json_text({"format": FORMAT, **found}), encoding="utf-8")
    print(said)
    print(f"\nWrote {out / 'probe.json'}.", file=sys.stderr)
    if unheard:
        copies = shlex.quote(str(out / "silenced"))
        print(
            f"To transcribe the copies, add --model, or run `kolisten transcribe {copies}` and probe again.",
            file=sys.stderr,
        )


def _probe_study(source: str | None, votes: list[Path], models: list[str], device: str, folder: Path) -> "Probes":
    from kolisten.evaluation.asr.clips import scorer_of
    from kolisten.evaluation.asr.probes.copies import make_copies
    from kolisten.evaluation.asr.probes.results import run_probes
    from kolisten.evaluation.asr.transcripts.running import transcribe_study
    from kolisten.evaluation.asr.transcripts.stored import load_transcripts
    from kolisten.evaluation.engines.whisper import Whisper
    from kolisten.evaluation.votes.importers.reading import read_votes
    from kolisten.progress import track

    study = Environment.read().open_study(source)
    note_language([clip.text for clip in study.clips], study.settings.language, of_study=True)
    transcripts = load_transcripts(study)
    if not any(stored.current for stored in transcripts.values()):
        raise InputError(f"{study.folder}: no clip has a current transcript. Run `kolisten transcribe` first.")
    tables = [read_votes(path.expanduser()) for path in votes]
    copies = make_copies(study, transcripts, folder, track)
    for model in models:
        whisper = Whisper(model, device, scorer_of(study).language)
        # The model keeps the name that it has in the study, so that each copy can be compared with its original.
        names = (
            row.recogniser
            for stored in transcripts.values()
            for row in stored.current.values()
            if whisper.made(row.settings)
        )
        if copies.study:
            transcribe_study(copies.study, whisper, next(names, whisper.name), track)
    return run_probes(study, transcripts, copies, tables)
