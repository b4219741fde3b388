"""`kolisten configure`. Its options for settings are made from the definition of the settings."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from kolisten.evaluation.problems import InputError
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

    given = {_BY_PARAMETER[name]: value for name, value in typed.items() if value not in (None, [])}
    settings = by_name({option: _once(option, value) for option, value in given.items()})
    settings |= {"off": off or [], "spoken_checks": spoken_checks, "check_voice": check_voice}
    opened = api.Study(study, progress=api.Progress(tell, track))
    now = opened.copy(out, **settings).settings if out else opened.configure(same_question=same_question, **settings)
    print(*describe(now), sep="\n")


def _once(option: Option, typed: Any) -> Any:
    """Whoever gives two tests or two questions wants both, so the last must not win."""
    if option.repeats or not isinstance(typed, list):
        return typed
    if len(set(typed)) > 1:
        raise InputError(
            f"--{option.flag} is given twice, and a study has only one. For several tests or questions, make a study "
            "for each, as in `kolisten configure mos/ --test smos --out smos/`, and give listeners one link to them "
            "all with `kolisten serve mos/ smos/`."
        )
    return typed[0]


def _parameter(name: str, option: Option) -> inspect.Parameter:
    kind = Path if option.form == "document" else list[str] if option.type is str else option.type
    example = f", as in `{option.sample}`" if option.sample else ""
    choices = f" One of {', '.join(option.choices)}." if option.choices and not example else ""
    placeholder = "TEXT" if option.sample or not (option.example or choices) else option.example or "NAME"
    declared = typer.Option(
        help=f"{option.label.en}{example}.{choices}",
        metavar=placeholder if option.type is str else None,
        rich_help_panel=option.heading.en,
        show_default=False,
    )
    annotation = Annotated[kind | None, declared]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


_own = list(inspect.signature(configure).parameters.values())[:-1]
configure.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [*_own, *(_parameter(name, option) for name, option in _BY_PARAMETER.items())]
)
