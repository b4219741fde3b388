from pathlib import Path
from typing import Annotated, Literal

import typer

from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.listening_tests import TestName
from kolisten.output import printable
from kolisten.progress import warn

_EXIT_CODES = {"within": 0, "worse": 1, "undecided": 3}
_VOTES, _OTHER_TOOLS = "Which votes", "What a table from another tool holds"


def gate(
    new: Annotated[str, typer.Option(help="The system that is to be released.")],
    old: Annotated[str, typer.Option(help="The system that it replaces.")],
    votes: Annotated[
        Path | None, typer.Argument(help="An export, or any table of votes. Default: all that the app has collected.")
    ] = None,
    margin: Annotated[
        list[str] | None,
        typer.Option(
            help="How much worse it may be, as in score=0.3, cer=2% or fault_rate=1%; may be repeated. "
            "Default: the study's."
        ),
    ] = None,
    study: Annotated[
        str | None, typer.Option(help="The study's folder, for its question, audio, declared size and margins.")
    ] = None,
    study_id: Annotated[
        str, typer.Option(help="Which study to use, where the votes are of several.", rich_help_panel=_VOTES)
    ] = "",
    source: Annotated[
        Literal["both", "local", "hub"],
        typer.Option(help="Where the collected votes are read from.", case_sensitive=False, rich_help_panel=_VOTES),
    ] = "both",
    keep_replaced: Annotated[
        bool,
        typer.Option(
            "--keep-replaced", help="Count votes on recordings that have since been replaced.", rich_help_panel=_VOTES
        ),
    ] = False,
    one_look: Annotated[
        bool,
        typer.Option(
            "--one-look", help="The gate is run only once, at the end: use the ordinary test.", rich_help_panel=_VOTES
        ),
    ] = False,
    watched: Annotated[
        bool,
        typer.Option(
            "--watched",
            help="The gate is run again as its votes come in: use the sequential test.",
            rich_help_panel=_OTHER_TOOLS,
        ),
    ] = False,
    test: Annotated[TestName | None, typer.Option(help="Its kind of test.", rich_help_panel=_OTHER_TOOLS)] = None,
    scale: Annotated[str | None, typer.Option(help="Its scale, as in 1-5.", rich_help_panel=_OTHER_TOOLS)] = None,
    language: Annotated[str | None, typer.Option(help="Of its dictations.", rich_help_panel=_OTHER_TOOLS)] = None,
    hidden_reference: Annotated[
        str | None, typer.Option(help="The system that screens MUSHRA listeners.", rich_help_panel=_OTHER_TOOLS)
    ] = None,
    positive: Annotated[
        Literal["a", "b"] | None,
        typer.Option(help="The system that a comparison's positive score favours.", rich_help_panel=_OTHER_TOOLS),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(help="Its name for a column, as in listener=WorkerId.", rich_help_panel=_OTHER_TOOLS),
    ] = None,
) -> None:
    """Check that a new system is no worse than an old one. Exit 0 within the margin, 1 worse, 3 undecided."""
    from kolisten.evaluation.analysis.gate import decide_gate
    from kolisten.evaluation.files import cells
    from kolisten.evaluation.files.text import some_of
    from kolisten.evaluation.study.scales import parse_margins
    from kolisten.report.build import results_of
    from kolisten.report.loading import Request, declared_by, load
    from kolisten.report.prose.verdicts import gate_line

    new, old, margins = cells.name(new), cells.name(old), parse_margins(margin or [])
    if new == old:
        raise InputError(f"--new and --old both name {new}. Give two different systems.")
    request = Request(
        votes=votes,
        study=study,
        study_id=study_id,
        source=source,
        declared=declared_by(test, scale, language, hidden_reference, positive, column or ()),
        watched=watched,
        one_look=one_look,
        keep_replaced=keep_replaced,
        margins=margins,
    )
    loaded = load(Environment.read(), request, warn)
    results = results_of(loaded, request)
    table = loaded.table[loaded.table["study"].isin([results.selection.study, ""])]
    voted = (name for column in ("system", "system_a", "system_b") for name in table[column].unique())
    known = {*(loaded.study.systems if loaded.study else ()), *results.measures.index, *voted} - {""}
    if unknown := [name for name in (new, old) if name not in known]:
        raise InputError(f"No system is called {' or '.join(unknown)}. The systems are: {some_of(sorted(known), 20)}.")
    if not (measures := list(margins or results.margins)):
        example = "score=0.3" if results.main_measure == "score" else f"{results.main_measure}=1%"
        raise InputError(f"Say how much worse the new system may be, as in --margin {example}.")

    gate_result = decide_gate(results, new, old, measures)
    print(printable([gate_line(gate_result, results, new, old)]))
    raise typer.Exit(_EXIT_CODES[gate_result.outcome])
