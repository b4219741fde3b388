"""`kolisten check`"""

from typing import Annotated

import typer

from kolisten.environment import Environment
from kolisten.flags import as_flags
from kolisten.output import printable


def check(
    study: Annotated[
        str | None, typer.Argument(help="A study's folder. Default: EVAL_STUDY or the shipped one.")
    ] = None,
) -> None:
    """List every problem of a study. Exit 1 if there are errors; warnings alone exit 0."""
    from kolisten import api
    from kolisten.progress import tell, track

    findings = api.Study(Environment.read().study_folder(study), progress=api.Progress(tell, track)).check()
    for line in findings.lines():
        print(printable([as_flags(line)]))
    print(f"Clips: {findings.clips:,}. Errors: {len(findings.errors):,}. Warnings: {len(findings.warnings):,}.")
    if findings.errors:
        raise typer.Exit(1)
