"""Writes a report's audit folder: a run for each system as people heard it, and one for each recogniser."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.like_with_like import lineups_of
from kolisten.evaluation.audit.checks import labels_of
from kolisten.evaluation.audit.index import INDEX_CSV, INDEX_JSON, index_files
from kolisten.evaluation.audit.ledger import csv_text
from kolisten.evaluation.audit.own_run import HYP_WARNING, OTHER_VOTES, rows_hash, run_figures, run_tables, scorers_of
from kolisten.evaluation.audit.runs import LEDGER_PREFIX, LOG, RUN_PREFIX, RUNS, Run
from kolisten.evaluation.audit.summary import SUMMARY, AnalysisMethod, HeardBy, OwnRun, summary_of
from kolisten.evaluation.files.memory import release_memory
from kolisten.evaluation.files.names import file_name
from kolisten.evaluation.problems import InputError
from kolisten.output import Text, json_text, write_files
from kolisten.report.build import Report
from kolisten.report.plain import plain

AUDIT, CLIPS = "audit", "clips.csv"
COMPARISONS = "comparisons"  # the name of the one run of a test whose votes each name two systems

_ROWS_ARE = {
    "people": "Each row is what a person typed on first hearing a clip of this system.",
    "simulated": "These votes are simulated, wholly or in part. They say nothing about the system.",
    "asr": "Each row is what this recogniser wrote for one clip of the study.",
}


def audit_files(report: Report) -> Iterator[tuple[str, Text]]:
    """Each file's path in the folder and its text, a run at a time. Nothing depends on the time or the machine."""
    listed = []
    dataset = report.study_name.id or "listening test"
    for model, rows, own in _runs(report):
        name, ledger = f"{RUN_PREFIX}{own.heard_by}-{file_name(model)}", f"{LEDGER_PREFIX}{file_name(model)}.csv"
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


def write_audit(files: Iterable[tuple[str, Text]], out: Path) -> None:
    """Replaces an earlier report's runs, which would otherwise pass for this one's."""
    folder = out / AUDIT
    earlier = sorted((folder / RUNS).glob(f"{RUN_PREFIX}*"))
    ours = tuple(f"{RUN_PREFIX}{heard_by}-" for heard_by in _ROWS_ARE)
    if foreign := [run for run in earlier if not run.name.startswith(ours) or run.is_symlink()]:
        raise InputError(f"{foreign[0]} is not a run that kolisten wrote. Move it, or give --out another folder.")
    for run in earlier:
        for file in (run / SUMMARY, run / LOG, run / OTHER_VOTES, *run.glob(f"{LEDGER_PREFIX}*.csv")):
            file.unlink(missing_ok=True)
        if not any(run.iterdir()):
            run.rmdir()
    for name in (CLIPS, INDEX_JSON, INDEX_CSV):
        (folder / name).unlink(missing_ok=True)
    for name, text in files:
        write_files(folder, {name: text})


def audit_warning(report: Report) -> str | None:
    """For the organiser, before they publish the folder."""
    return HYP_WARNING if _gives_away(report.analysis.rows) or _gives_away(report.asr.clips) else None


def _gives_away(rows: pd.DataFrame) -> bool:
    return bool(len(rows) and (rows["withheld"] & rows["scored"].notna()).any())


def _runs(report: Report) -> Iterator[tuple[str, pd.DataFrame, OwnRun]]:
    votes, design, rules = report.analysis.rows, report.analysis.design, report.analysis.rules
    lineups = lineups_of(votes)
    method = AnalysisMethod(
        test=design.test.name if design.test else None,
        scale=(design.scale.low, design.scale.high),
        lineups=[tuple(sorted(systems or ())) for systems in lineups.systems],
        rules=replace(rules, anchors=rules.anchors | set(votes["system"][votes["anchor"]].unique())),
    )
    lineup = lineups.of_row.astype(str) if len(method.lineups) > 1 else None
    # Iterating over the groups themselves would first copy the whole table.
    for system, places in sorted(votes.groupby("system").indices.items()):
        release_memory()
        rows = votes.take(np.asarray(places)).assign(lineup="" if lineup is None else lineup[places])
        heard_by: HeardBy = "simulated" if rows["simulated"].any() else "people"
        yield str(system) or COMPARISONS, rows, _describe(report, rows, heard_by, method)
    for recogniser, rows in report.asr.clips.groupby("recogniser") if len(report.asr.clips) else ():
        yield str(recogniser), rows, _describe(report, rows, "asr", method)


def _describe(report: Report, rows: pd.DataFrame, heard_by: HeardBy, method: AnalysisMethod) -> OwnRun:
    return OwnRun(
        heard_by=heard_by,
        simulated=heard_by == "simulated",
        votes_sha256=report.input.votes_sha256,
        votes_file_sha256=report.input.sha256,
        manifest_sha256=report.study_name.manifest_sha256,
        rows_sha256=rows_hash(rows),
        scorers=scorers_of(rows),
        warning=HYP_WARNING if _gives_away(rows) else None,
        method=method,
    )


def _log(own: OwnRun, dictations: int) -> str:
    counted = [
        "cer_err, cer_len and cer follow the canonical rule of the Open Ko-S2S leaderboard.",
        f"spoken_err, spoken_len and wer follow the scorer {', '.join(own.scorers)}.",
    ]
    lines = [
        f"Written by kolisten report, in format {own.format}. Recompute it with kolisten verify.",
        _ROWS_ARE[own.heard_by] if dictations or own.simulated else None,
        *(
            counted
            if dictations
            else [f"No vote here has a typed answer, so there is no CER. {OTHER_VOTES} holds them."]
        ),
        own.warning,
    ]
    return "".join(f"{line}\n" for line in lines if line)
