"""Writes a report's audit folder: a run for each system as people heard it, and one for each recogniser."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from evaluation.analysis.scored import score_rows, with_details
from evaluation.analysis.votes import tidy_votes
from evaluation.asr.transcripts.stored import load_transcripts
from evaluation.audit.checks import labels_of
from evaluation.audit.index import INDEX_CSV, INDEX_JSON, index_files
from evaluation.audit.ledger import csv_text
from evaluation.audit.own_run import (
    FORMAT,
    HYP_WARNING,
    OTHER_VOTES,
    rows_hash,
    run_figures,
    run_tables,
    scorers_of,
)
from evaluation.audit.runs import LEDGER_PREFIX, LOG, RUN_PREFIX, RUNS, Run
from evaluation.audit.summary import SUMMARY, summary_of
from evaluation.files.names import file_name
from evaluation.problems import InputError
from evaluation.study.model import Study
from kolisten.output import json_text, write_files
from kolisten.report.build import Report
from kolisten.report.plain import plain

AUDIT, CLIPS = "audit", "clips.csv"
PEOPLE, SIMULATED, RECOGNISER = "people", "simulated", "asr"


def audit_files(report: Report) -> dict[str, str]:
    """Each file's text, by its path in the folder. Nothing in them depends on the time or the machine."""
    files: dict[str, str] = {}
    listed = []
    for heard_by, model, rows in _runs(report):
        name = f"{RUN_PREFIX}{heard_by}-{file_name(model)}"
        ledger_name = f"{LEDGER_PREFIX}{file_name(model)}.csv"
        summary = _summary(report, heard_by, model, rows)
        ledger, others = run_tables(rows)
        contents = {
            SUMMARY: json_text(summary),
            ledger_name: ledger,
            OTHER_VOTES: others,
            LOG: _log(summary),
        }
        files |= {f"{RUNS}/{name}/{file}": text for file, text in contents.items() if text}
        run = Run(Path(name), name, Path(ledger_name), summary_of(summary, name))
        listed.append((run, labels_of(run, summary["n"])))
    if report.study:
        clips = sorted((clip.system, clip.sentence, clip.sha256) for clip in report.study.clips_to_deal("test"))
        files[CLIPS] = csv_text(["system", "sentence", "clip_sha256"], clips)
    return files | index_files(listed)


def write_audit(files: dict[str, str], out: Path) -> None:
    """Replaces an earlier report's runs, which would otherwise pass for this one's."""
    folder = out / AUDIT
    earlier = sorted((folder / RUNS).glob(f"{RUN_PREFIX}*"))
    ours = tuple(f"{RUN_PREFIX}{heard_by}-" for heard_by in (PEOPLE, SIMULATED, RECOGNISER))
    if foreign := [run for run in earlier if not run.name.startswith(ours) or run.is_symlink()]:
        raise InputError(f"{foreign[0]} is not a run that kolisten wrote. Move it, or give --out another folder.")
    for run in earlier:
        for file in (run / SUMMARY, run / LOG, run / OTHER_VOTES, *run.glob(f"{LEDGER_PREFIX}*.csv")):
            file.unlink(missing_ok=True)
        if not any(run.iterdir()):
            run.rmdir()
    for name in (CLIPS, INDEX_JSON, INDEX_CSV):
        (folder / name).unlink(missing_ok=True)
    write_files(folder, files)


def audit_warning(report: Report) -> str | None:
    """For the organiser, before they publish the folder."""
    typed, clips = report.analysis.rows.dropna(subset="scored"), report.asr.clips
    return HYP_WARNING if typed["withheld"].any() or (len(clips) and clips["withheld"].any()) else None


def _runs(report: Report) -> Iterator[tuple[str, str, pd.DataFrame]]:
    votes = report.analysis.rows
    for system, rows in votes.groupby("system"):
        yield SIMULATED if rows["simulated"].any() else PEOPLE, str(system), rows
    if report.study:
        for recogniser, rows in _transcribed(report.study, set(votes["sentence"][votes["withheld"]])):
            yield RECOGNISER, recogniser, rows


def _transcribed(study: Study, withheld: set[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """A recogniser's transcripts as the scored votes of one listener."""
    for name, stored in load_transcripts(study).items():
        answers = [
            {
                **{field: getattr(clip, field) for field in ("system", "sentence", "variants", "category", "tags")},
                "listener": name,
                "reference": clip.text,
                "heard": transcript.text,
                "held_out": clip.held_out,
                "restricted": study.settings.restricted or clip.sentence in withheld,
                "clip_sha256": clip.sha256,
                "seconds": transcript.seconds,
                "clip_seconds": clip.seconds,
                "readings": study.settings.readings.model_dump_json(),
            }
            for clip, transcript in stored.current.items()
        ]
        if answers:
            yield name, with_details(score_rows(tidy_votes(pd.DataFrame(answers))))


def _summary(report: Report, heard_by: str, model: str, rows: pd.DataFrame) -> dict[str, Any]:
    study = report.document["study"]
    dataset = study["id"] or "listening test"
    gives_away = (rows["withheld"] & rows["scored"].notna()).any()
    summary = {
        "model": model,
        "dataset": f"{dataset} (simulated votes)" if heard_by == SIMULATED else dataset,
        **run_figures(rows),
        "kolisten": {
            "format": FORMAT,
            "heard_by": heard_by,
            "simulated": heard_by == SIMULATED,
            "votes_sha256": report.votes_sha256,
            "votes_file_sha256": report.document["input"]["sha256"],
            "manifest_sha256": study["manifest_sha256"],
            "rows_sha256": rows_hash(rows),
            "scorers": scorers_of(rows),
            "warning": HYP_WARNING if gives_away else None,
        },
    }
    return dict(plain(summary))


def _log(summary: dict[str, Any]) -> str:
    own = summary["kolisten"]
    about = {
        PEOPLE: "Each row is what a person typed on first hearing a clip of this system.",
        SIMULATED: "These votes are simulated, wholly or in part. They say nothing about the system.",
        RECOGNISER: "Each row is what this recogniser wrote for one clip of the study.",
    }
    lines = [
        f"Written by kolisten report, in format {own['format']}. Recompute it with kolisten verify.",
        about[own["heard_by"]],
        "cer_err, cer_len and cer follow the canonical rule of the Open Ko-S2S leaderboard.",
        f"spoken_err, spoken_len and wer follow the scorer {', '.join(own['scorers'])}.",
        own["warning"],
    ]
    return "".join(f"{line}\n" for line in lines if line)
