"""`kolisten check`"""

from typing import Annotated

import typer

from kolisten.environment import Environment


def check(
    study: Annotated[
        str | None, typer.Argument(help="A study's folder. Default: EVAL_STUDY or the shipped one.")
    ] = None,
) -> None:
    """List every problem of a study. Exit 1 if there are errors; warnings alone exit 0."""
    from kolisten.evaluation.building.checks import check_study
    from kolisten.progress import track

    findings = check_study(Environment.read().study_folder(study), track)
    for line in findings.lines():
        print(line)
    print(f"Clips: {findings.clips:,}. Errors: {len(findings.errors):,}. Warnings: {len(findings.warnings):,}.")
    if findings.errors:
        raise typer.Exit(1)
