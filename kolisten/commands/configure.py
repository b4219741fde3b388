"""`kolisten configure`. Its options for settings are made from the definition of the settings."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from kolisten.evaluation.study.options import Option
from kolisten.evaluation.study.settings import OPTIONS

_BY_PARAMETER = {option.flag.replace("-", "_"): option for option in OPTIONS}


def configure(
    study: Annotated[Path, typer.Argument(help="The study's folder.")],
    off: Annotated[list[str] | None, typer.Option(metavar="SETTING", help="Put a setting back to its default.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Change a copy, which is a second study with an id of its own.")
    ] = None,
    same_question: Annotated[
        bool, typer.Option("--same-question", help="Only the wording changed, so earlier votes still count.")
    ] = False,
    spoken_checks: Annotated[
        int | None,
        typer.Option(metavar="N", help="Make attention checks that say which score to choose. 0 removes them."),
    ] = None,
    check_voice: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="Who speaks them: an engine as in `build`, or a folder. Default: espeak."),
    ] = None,
    **typed: Any,
) -> None:
    """Change a study's settings, and print them."""
    from kolisten import api
    from kolisten.evaluation.building.setting_forms import by_name, describe
    from kolisten.progress import tell, track

    if len(tests := list(dict.fromkeys(typed["test"] or []))) < 2:
        typed["test"] = next(iter(tests), None)
    given = by_name({_BY_PARAMETER[name]: value for name, value in typed.items() if value not in (None, [])})
    settings = given | {"off": off or [], "same_question": same_question}
    settings |= {"spoken_checks": spoken_checks, "check_voice": check_voice}
    opened = api.Study(study, progress=api.Progress(tell, track))
    print(*describe(opened.copy(out, **settings).settings if out else opened.configure(**settings)), sep="\n")


def _parameter(name: str, option: Option) -> inspect.Parameter:
    # A second --test must be seen to be refused.
    kind = list[str] if option.repeats or name == "test" else Path if option.form == "document" else option.type
    choices = "" if option.example else "|".join(option.choices)
    example = f", as in `{option.example}`" if option.example and not option.example.isupper() else ""
    declared = typer.Option(
        help=f"{option.label.en}{example}.{f' One of {choices}.'.replace('|', ', ') if choices else ''}",
        metavar=option.example if option.example.isupper() else "NAME" if choices else None,
        rich_help_panel=option.heading.en,
        show_default=False,
    )
    annotation = Annotated[kind | None, declared]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


_own = list(inspect.signature(configure).parameters.values())[:-1]
configure.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [*_own, *(_parameter(name, option) for name, option in _BY_PARAMETER.items())]
)
