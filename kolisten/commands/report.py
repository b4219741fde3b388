import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kolisten.environment import Environment
from kolisten.output import require_folder

if TYPE_CHECKING:
    import pandas as pd


def report(
    votes: Annotated[
        Path | None, typer.Argument(help="An export, or any table of votes. Default: all that the app has collected.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for report.html, .md, .json and audit/.")] = Path("report"),
    study: Annotated[
        str | None,
        typer.Option(help="The study's folder. Default: EVAL_STUDY or the shipped one, if the votes are of it."),
    ] = None,
    study_id: Annotated[str, typer.Option(help="Which study to report, where the votes are of several.")] = "",
) -> None:
    """Say which system is better, how sure that is, and where each fails."""
    from kolisten.progress import transient_progress
    from kolisten.report.audit import audit_files, audit_warning, write_audit
    from kolisten.report.build import report_on
    from kolisten.report.render import render_summary, write_report
    from kolisten.report.study_choice import choose_study

    require_folder(out)
    environment = Environment.read()
    with transient_progress() as progress:
        task = progress.add_task("Reading the votes", total=None)
        table, skips, file_sha256 = _from_file(votes) if votes else _from_store(environment)
        chosen = choose_study(environment, table, study, study_id, _warn)

        def scoring(done: int, total: int) -> None:
            progress.update(task, description="Scoring and analysing", completed=done, total=total)

        result = report_on(table, chosen, skips, chosen.id if chosen else study_id, file_sha256, scoring)
        progress.update(task, description="Writing the report")
        write_audit(audit_files(result), out)
        write_report(result, out)
    print(render_summary(result))
    if warning := audit_warning(result):
        print(f"Before you publish {out / 'audit'}: {warning}", file=sys.stderr)
    print(f"Open {out / 'report.html'}", file=sys.stderr)


def _warn(warning: str) -> None:
    print(warning, file=sys.stderr)


def _from_file(path: Path) -> tuple["pd.DataFrame", "pd.DataFrame | None", str | None]:
    from evaluation.analysis.votes import read_votes
    from evaluation.sound.clip_files import file_hash

    return read_votes(path, _warn), None, file_hash(path)


def _from_store(environment: Environment) -> tuple["pd.DataFrame", "pd.DataFrame | None", str | None]:
    from evaluation.analysis.votes import tidy_votes
    from kolisten.collected import collect
    from storage.frames import to_frame

    collected = collect(environment)
    return tidy_votes(collected.votes), to_frame(collected.skips), None
