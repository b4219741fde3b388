"""`kolisten report`"""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from kolisten.environment import Environment
from kolisten.evaluation.study.listening_tests import TestName
from kolisten.evaluation.tracking import untracked
from kolisten.output import require_folder

_VOTES, _TABLE, _OUTPUT = "Which votes", "What a table from another tool holds", "What is written"


def _option(panel: str, about: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=about, metavar=metavar, rich_help_panel=panel, show_default=False)


def report(
    votes: Annotated[
        Path | None, typer.Argument(help="An export, or any table of votes. Default: all that the app has collected.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for the report, its tables and audit/.")] = Path("report"),
    study: Annotated[
        list[str] | None,
        typer.Option(
            help="The study's folder; repeat it for a joint table of several. "
            "Default: EVAL_STUDY, a served one or the shipped one, if the votes are of it.",
            show_default=False,
        ),
    ] = None,
    study_id: Annotated[str, _option(_VOTES, "Which study to report, where the votes are of several.", "ID")] = "",
    where: Annotated[
        list[str] | None,
        _option(_VOTES, "Keep only these votes, as in native=yes. Repeat it for more.", "COLUMN=VALUE"),
    ] = None,
    source: Annotated[
        Literal["both", "local", "hub"],
        typer.Option(help="Where the collected votes are read from.", case_sensitive=False, rich_help_panel=_VOTES),
    ] = "both",
    keep_replaced: Annotated[
        bool,
        _option(
            _VOTES, "Count votes on recordings that have since been replaced.", None, "--keep-replaced/--drop-replaced"
        ),
    ] = False,
    one_look: Annotated[
        bool,
        _option(_VOTES, "Nobody saw the results before the study ended: use the ordinary test.", None, "--one-look"),
    ] = False,
    watched: Annotated[
        bool,
        _option(_VOTES, "The results were looked at as they came in: use the sequential test.", None, "--watched"),
    ] = False,
    test: Annotated[
        TestName | None,
        typer.Option(help="The kind of test.", case_sensitive=False, rich_help_panel=_TABLE),
    ] = None,
    scale: Annotated[str | None, _option(_TABLE, "The ends of the scale, as in 1-5.", "LOW-HIGH")] = None,
    language: Annotated[str | None, _option(_TABLE, "The language of the sentences, such as en.", "CODE")] = None,
    hidden_reference: Annotated[
        str | None, _option(_TABLE, "The system that is MUSHRA's hidden reference.", "NAME")
    ] = None,
    positive: Annotated[
        Literal["a", "b"] | None,
        typer.Option(
            help="Whether a positive score favours system_a or system_b.", case_sensitive=False, rich_help_panel=_TABLE
        ),
    ] = None,
    column: Annotated[
        list[str] | None, _option(_TABLE, "The table's own name for a column, as in listener=WorkerId.", "NAME=THEIRS")
    ] = None,
    lower_is_better: Annotated[
        list[str] | None, _option(_TABLE, "A predictor whose low values are the good ones, such as MCD.", "NAME")
    ] = None,
    old: Annotated[str, _option(_OUTPUT, "The earlier release: list which of its words --new has fixed.", "NAME")] = "",
    new: Annotated[str, _option(_OUTPUT, "The later release.", "NAME")] = "",
    paper: Annotated[bool, _option(_OUTPUT, "Also write LaTeX tables and figures to paper/.", None, "--paper")] = False,
    report_language: Annotated[
        Literal["en", "ko"],
        typer.Option(help="The language that the report is written in.", case_sensitive=False, rich_help_panel=_OUTPUT),
    ] = "en",
) -> None:
    """Say which system is better, whether ASR agrees with people, and which words fail."""
    from kolisten.progress import tell, track
    from kolisten.report.build import report_on
    from kolisten.report.folder import write_reports
    from kolisten.report.loading import Request, declared_by, load, load_each
    from kolisten.report.render import render_summary

    require_folder(out)
    request = Request(
        votes=votes,
        study_id=study_id,
        source=source,
        declared=declared_by(test, scale, language, hidden_reference, positive, column or ()),
        where=where or (),
        watched=watched,
        one_look=one_look,
        keep_replaced=keep_replaced,
        lower_is_better=lower_is_better or (),
        old=old,
        new=new,
        language=report_language,
    )
    environment, tracked = Environment.read(), track if sys.stderr.isatty() else untracked
    studies = load_each(environment, request, study, tell) if study else [load(environment, request, tell)]
    reports = [report_on(loaded, request, tracked) for loaded in studies]
    page = write_reports(reports, out, paper=paper, warn=tell)
    print("\n\n".join(map(render_summary, reports)))
    tell(f"Open {page}")
