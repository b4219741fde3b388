"""`kolisten transcribe`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kolisten.commands.notes import note_language, note_some
from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError

if TYPE_CHECKING:
    from kolisten.evaluation.study.model import Study


def transcribe(
    study: Annotated[
        str | None, typer.Argument(help="A study's folder. Default: EVAL_STUDY or the shipped one.")
    ] = None,
    model: Annotated[
        str, typer.Option(help="A faster-whisper size, Hub repository or folder. Default: large-v3-turbo.")
    ] = "",
    device: Annotated[str, typer.Option(help="Where the model runs: auto, cpu or cuda.")] = "auto",
    source: Annotated[
        Path | None,
        typer.Option(
            "--import",
            help="Instead of running a model: a table, or a folder of txt, JSON, SRT, VTT or TSV files.",
        ),
    ] = None,
    name: Annotated[
        str, typer.Option(help="What to call the recogniser. Default: after the model or the import.")
    ] = "",
    system: Annotated[str | None, typer.Option(help="The system that the import is about, if it does not say.")] = None,
    segments: Annotated[
        bool, typer.Option("--segments", help='Join a JSON file\'s "segments" instead of taking its "text".')
    ] = False,
    metric: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Import this column of numbers, such as UTMOS, instead. May be repeated."),
    ] = None,
    redo: Annotated[bool, typer.Option("--redo", help="Replace all that is stored under this name.")] = False,
) -> None:
    """Transcribe a study's clips with Whisper, or import transcripts or an automatic metric."""
    if source and model:
        raise InputError("Give --model to run a recogniser or --import to read its transcripts, not both.")
    if not source and (system or segments or metric):
        raise InputError("--system, --segments and --metric describe an import. Name its file with --import.")
    if metric and (name or segments):
        raise InputError("--name and --segments are for transcripts. A metric is named after its column.")
    environment = Environment.read()
    if environment.study_is_on_hub(study):
        raise InputError(
            f"{study or environment.study} is on the Hub, and its next download would overwrite these transcripts. "
            "Transcribe the study's own folder, and deploy it again."
        )
    opened = environment.open_study(study)
    if not metric:
        note_language([clip.text for clip in opened.clips], opened.settings.language, of_study=True)

    if source and metric:
        _import_metrics(opened, source.expanduser(), metric, system, redo)
    elif source:
        _import(opened, source.expanduser(), name, system, segments, redo)
    else:
        _run(opened, model, device, name, redo)


def _run(study: "Study", model: str, device: str, name: str, redo: bool) -> None:
    from kolisten.evaluation.asr.clips import scorer_of
    from kolisten.evaluation.asr.transcripts.running import transcribe_study
    from kolisten.evaluation.engines.whisper import DEFAULT_MODEL, Whisper
    from kolisten.progress import track

    whisper = Whisper(model or DEFAULT_MODEL, device, scorer_of(study).language)
    name = name or whisper.name
    _sum_up(study, name, f"{transcribe_study(study, whisper, name, track, redo):,} transcribed")


def _import(study: "Study", source: Path, name: str, system: str | None, segments: bool, redo: bool) -> None:
    from kolisten.evaluation.asr.clips import scorer_of
    from kolisten.evaluation.asr.transcripts.annotations import Cleaner
    from kolisten.evaluation.asr.transcripts.importing import read_transcripts
    from kolisten.evaluation.asr.transcripts.matching import match_clips, store_transcripts
    from kolisten.evaluation.engines.recogniser import name_from

    matched = match_clips(study, read_transcripts(source, segments), source, system)
    name = name or name_from(source.resolve().name if source.is_dir() else source.stem)
    cleaner, scorer = Cleaner(), scorer_of(study)
    texts = {
        clip: cleaner.speech_in(text, (clip.text, *clip.variants), scorer) for clip, text in matched.values.items()
    }
    store_transcripts(study, name, texts, redo)
    note_some("Taken out of the transcripts, as they are not speech", cleaner.removed)
    note_some("Not in the study, so left out", matched.strangers)
    _sum_up(study, name, f"{len(matched.values):,} imported")


def _import_metrics(study: "Study", source: Path, columns: list[str], system: str | None, redo: bool) -> None:
    from kolisten.evaluation.asr.transcripts.importing import read_metric
    from kolisten.evaluation.asr.transcripts.matching import match_clips, store_metric
    from kolisten.evaluation.engines.recogniser import name_from

    # All are read first, so that a fault in one stores none.
    metrics = {name_from(column): match_clips(study, read_metric(source, column), source, system) for column in columns}
    for name, matched in metrics.items():
        store_metric(study, name, matched.values, redo)
        note_some("Not in the study, so left out", matched.strangers)
        values = list(matched.values.values())
        print(
            f"{name}: imported for {len(values):,} of {len(study.clips_to_deal('test')):,} clips, "
            f"from {min(values):g} to {max(values):g}, with a mean of {sum(values) / len(values):.4g}."
        )


def _sum_up(study: "Study", name: str, done: str) -> None:
    from kolisten.evaluation.asr.clips import score_transcripts, scorer_of
    from kolisten.evaluation.asr.rates import asr_rates
    from kolisten.evaluation.asr.transcripts.stored import RowFile, Transcript
    from kolisten.report.terminal.probes import describe_rates

    file = RowFile(study, Transcript, name)
    stored = file.load()
    lacking = [*stored.missing, *stored.stale]
    empty = [clip for clip, row in stored.current.items() if not row.text]
    for label, clips in (("No current transcript", lacking), ("Empty, so counted as wholly wrong", empty)):
        note_some(label, [f"{clip.system}/{clip.sentence}" for clip in clips])
    print(
        f"{name}: {done}. {file.path} covers {len(stored.current):,} of {len(stored.current) + len(lacking):,} clips."
    )
    print(describe_rates(asr_rates(score_transcripts(study, {name: stored})), scorer_of(study).language))
