"""A report's audit folder: a run for each system as people heard it, and one for each recogniser."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from kolisten.evaluation.audit.checks import labels_of
from kolisten.evaluation.audit.index import INDEX_CSV, INDEX_JSON, index_files
from kolisten.evaluation.audit.ledger import csv_text
from kolisten.evaluation.audit.own_run import OTHER_VOTES, as_written, rows_hash, run_figures, run_tables, scorers_of
from kolisten.evaluation.audit.runs import LEDGER_PREFIX, LOG, RUN_PREFIX, RUNS, Run
from kolisten.evaluation.audit.summary import SUMMARY, HeardBy, OwnRun, RecordedAnalysis, summary_of
from kolisten.evaluation.files.names import file_name
from kolisten.evaluation.problems import InputError
from kolisten.output import json_text
from kolisten.report.build import Report
from kolisten.report.plain import plain

AUDIT, CLIPS = "audit", "clips.csv"
COMPARISONS = "comparisons"  # the name of the one run of a test whose votes each name two systems

_ROWS_ARE = {
    "people": "Each row is what a person typed on first hearing a clip of this system.",
    "simulated": "These votes are simulated, wholly or in part. They say nothing about the system.",
    "asr": "Each row is what this recogniser wrote for one clip of the study.",
}


def audit_files(report: Report) -> Iterator[tuple[str, str]]:
    """Each file's path in the folder and its text, a run at a time. Nothing depends on the time or the machine."""
    listed = []
    dataset = report.facts.study.id or "listening test"
    for model, heard_by, rows in _runs(report):
        own = _describe(report, rows, heard_by)
        name, ledger = f"{RUN_PREFIX}{heard_by}-{file_name(model)}", f"{LEDGER_PREFIX}{file_name(model)}.csv"
        figures, mark = run_figures(rows), " (simulated votes)" if own.simulated else ""
        summary = plain({"model": model, "dataset": dataset + mark, **figures._asdict(), "kolisten": own.model_dump()})
        tables = zip((ledger, OTHER_VOTES), run_tables(rows), strict=True)
        yield from ((f"{RUNS}/{name}/{file}", text) for file, text in tables if text)
        yield f"{RUNS}/{name}/{SUMMARY}", json_text(summary)
        yield f"{RUNS}/{name}/{LOG}", _log(own, figures.n)
        run = Run(Path(name), name, Path(ledger), summary_of(summary, name))
        listed.append((run, labels_of(run, figures.n)))
    if report.study:
        clips = sorted((clip.system, clip.sentence, clip.sha256) for clip in report.study.clips_to_deal("test"))
        yield CLIPS, csv_text(pd.DataFrame(clips, columns=["system", "sentence", "clip_sha256"]))
    yield from index_files(listed).items()


def earlier_audit_files(out: Path) -> list[Path]:
    """What an earlier report left in its audit folder, which would pass for the new report's if it stayed."""
    folder = out / AUDIT
    runs = sorted((folder / RUNS).glob(f"{RUN_PREFIX}*"))
    ours = tuple(f"{RUN_PREFIX}{heard_by}-" for heard_by in _ROWS_ARE)
    if foreign := [run for run in runs if not run.name.startswith(ours) or run.is_symlink()]:
        raise InputError(f"{foreign[0]} is not a run that kolisten wrote. Move it, or give `out` another folder.")
    files = [
        file for run in runs for name in (SUMMARY, LOG, OTHER_VOTES, f"{LEDGER_PREFIX}*") for file in run.glob(name)
    ]
    return files + [file for name in (CLIPS, INDEX_JSON, INDEX_CSV) for file in folder.glob(name)]


def _runs(report: Report) -> Iterator[tuple[str, HeardBy, pd.DataFrame]]:
    for system, rows in report.results.rows.groupby("system"):
        yield str(system) or COMPARISONS, "simulated" if rows["simulated"].any() else "people", as_written(rows)
    transcripts = report.asr_results.clips
    for recogniser, rows in transcripts.groupby("recogniser") if len(transcripts) else ():
        yield str(recogniser), "asr", as_written(rows)


def _describe(report: Report, rows: pd.DataFrame, heard_by: HeardBy) -> OwnRun:
    return OwnRun(
        heard_by=heard_by,
        simulated=heard_by == "simulated",
        votes_sha256=report.facts.input.votes_sha256,
        votes_file_sha256=report.facts.input.sha256,
        manifest_sha256=report.facts.study.manifest_sha256,
        rows_sha256=rows_hash(rows),
        scorers=scorers_of(rows),
        analysis=RecordedAnalysis.of(report.results.rules),
    )


def _log(own: OwnRun, dictations: int) -> str:
    lines = [f"Written by kolisten report, in format {own.format}. Recompute it with kolisten verify."]
    if dictations or own.simulated:
        lines.append(_ROWS_ARE[own.heard_by])
    if dictations:
        lines.append("cer_err, cer_len and cer follow the canonical rule of the Open Ko-S2S leaderboard.")
        lines.append(f"spoken_err, spoken_len and wer follow the scorer {', '.join(own.scorers)}.")
    else:
        lines.append(f"No vote here has a typed answer, so there is no CER. {OTHER_VOTES} holds them.")
    return "".join(f"{line}\n" for line in lines)
