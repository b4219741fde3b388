import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.listening_tests import TestName

if TYPE_CHECKING:
    from kolisten.evaluation.analysis.analyse import Results
    from kolisten.evaluation.analysis.gate import Loss

_EXIT_CODES = {"within": 0, "worse": 1, "undecided": 3}
_HEADLINES = {
    "within": "Pass: {new} is within the margin of {old}",
    "worse": "Fail: {new} is worse than {old} by more than the margin",
    "undecided": "Undecided: cannot tell yet whether {new} is within the margin of {old}",
}
_DOUBTS = {"hasty": "hasty votes", "few_votes": "votes of listeners who gave very few", "burst": "votes of one burst"}
_OTHER_TOOLS = "For a table from another tool"


def gate(
    new: Annotated[str, typer.Option(help="The system that is to be released.")],
    old: Annotated[str, typer.Option(help="The system that it replaces.")],
    votes: Annotated[
        Path | None, typer.Argument(help="An export, or any table of votes. Default: all that the app has collected.")
    ] = None,
    margin: Annotated[
        list[str] | None,
        typer.Option(
            help="How much worse it may be, as in score=0.3 or cer=2%; may be repeated. Default: the study's."
        ),
    ] = None,
    watched: Annotated[
        bool,
        typer.Option("--watched", help="The gate is run again as votes come in, so use a test that allows for that."),
    ] = False,
    study: Annotated[str | None, typer.Option(help="The study's folder, for its declared size and margins.")] = None,
    study_id: Annotated[str, typer.Option(help="Which study to use, where the votes are of several.")] = "",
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
    from kolisten.evaluation.analysis.analyse import analyse_tidy
    from kolisten.evaluation.analysis.gate import losses, outcome_of
    from kolisten.evaluation.analysis.options import Options
    from kolisten.evaluation.files import cells
    from kolisten.evaluation.files.text import some_of
    from kolisten.evaluation.study.scales import parse_margins
    from kolisten.report.loading import declared_by, load_votes
    from kolisten.report.study_choice import choose_study

    new, old, margins = cells.name(new), cells.name(old), parse_margins(margin or [])
    if new == old:
        raise InputError(f"--new and --old both name {new}. Give two different systems.")
    declared = declared_by(test, scale, language, hidden_reference, positive, column or ())
    environment = Environment.read()
    table, origin = load_votes(votes, environment, declared, _warn)
    chosen = choose_study(environment, table, study, study_id, _warn)
    if wanted := study_id or (chosen.id if chosen else ""):
        table = table[table["study"].isin([wanted, ""])]

    known = {*(chosen.systems if chosen else ()), *table["system"], *table["system_a"], *table["system_b"]} - {""}
    if unknown := [name for name in (new, old) if name not in known]:
        raise InputError(f"No system is called {' or '.join(unknown)}. The systems are: {some_of(sorted(known), 20)}.")
    analysis = analyse_tidy(table, options=Options(chosen, watched, origin.decisions, margins))
    if not (measures := list(margins or analysis.margins)):
        raise InputError("Say how much worse the new system may be, as in --margin score=0.3.")

    found = losses(analysis, new, old, measures)
    outcome = outcome_of(found)
    print(f"{_HEADLINES[outcome].format(new=new, old=old)}. {' '.join(map(_figures, found))} {_basis(analysis, found)}")
    for cause, doubtful in analysis.doubtful_votes.items():
        if doubtful.any() and (other := outcome_of(losses(analysis.without(doubtful), new, old, measures))) != outcome:
            _warn(f"Without the {doubtful.sum():,} {_DOUBTS[cause]}: {_HEADLINES[other].format(new=new, old=old)}.")
    raise typer.Exit(_EXIT_CODES[outcome])


def _figures(loss: "Loss") -> str:
    """The new system's figure less the old one's."""
    from kolisten.evaluation.analysis.measures import is_score

    scored = is_score(loss.measure)
    name, factor, digits, unit = (loss.measure, -1, 2, "") if scored else (loss.measure.upper(), 100, 1, " points")
    if math.isnan(loss.low):
        return f"Too few votes compare them for an interval on {name}."
    value, low, high = (
        f"{x:+z.{digits}f}" for x in (factor * loss.value, *sorted([factor * loss.low, factor * loss.high]))
    )
    return f"Change in {name}: {value}{unit} (95% interval {low} to {high}; limit {factor * loss.margin:+g})."


def _basis(analysis: "Results", found: list["Loss"]) -> str:
    rows = analysis.selection.rows
    simulated = f", {count:,} of them SIMULATED" if (count := rows["simulated"].sum()) else ""
    looks = "holds however often you look" if analysis.looks.bound or found[0].bound else "assumes one look"
    return f"Votes: {len(rows):,}{simulated}; the test {looks}."


def _warn(warning: str) -> None:
    print(warning, file=sys.stderr)
