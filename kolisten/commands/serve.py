from typing import Annotated

import typer

from kolisten.environment import SHIPPED_STUDY, Environment
from kolisten.evaluation.problems import InputError


def serve(
    study: Annotated[
        str | None, typer.Argument(help="A study folder. Default: EVAL_STUDY, or the shipped study.")
    ] = None,
    host: Annotated[str | None, typer.Option(help="0.0.0.0 lets other machines in. Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 7860.")] = None,
    share: Annotated[bool, typer.Option("--share", help="Also get a public link from Gradio.")] = False,
    test: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Try `mos`, `smos`, `cmos`, `ab` or `mushra` on some of the shipped clips."),
    ] = None,
) -> None:
    """Run the listening test."""
    from kolisten.web.waiting import wait_for_study

    environment = Environment.read()
    if test:
        study = _demo(test, study or environment.study, environment)
    opened = wait_for_study(environment, study, host, port)
    environment.remember_study(opened, study)

    from kolisten.web import server

    server.serve(opened, environment, host, port, share=share)


def _demo(test: str, own_study: str, environment: Environment) -> str:
    from kolisten.evaluation.building.demo import demo_study

    if own_study:
        raise InputError(
            f"--test only tries a test on the shipped clips. To change the test of {own_study}, "
            f"run `kolisten configure` on it with --test {test}."
        )
    return str(demo_study(SHIPPED_STUDY, test, environment.data_dir))
