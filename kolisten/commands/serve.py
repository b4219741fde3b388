import signal
import time
from contextlib import suppress
from typing import Annotated

import typer

from kolisten.environment import SHIPPED_STUDY, Environment
from kolisten.evaluation.problems import InputError

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


def serve(
    studies: Annotated[
        list[str] | None,
        typer.Argument(help="A study folder, or several to run in order. Default: EVAL_STUDY, or the shipped study."),
    ] = None,
    host: Annotated[str | None, typer.Option(help="0.0.0.0 lets other machines in. Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 7860.")] = None,
    share: Annotated[bool, typer.Option("--share", help="Also get a public link from Gradio.")] = False,
    test: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Try mos, smos, cmos, ab, mushra or proofread on some of the shipped clips."),
    ] = None,
) -> None:
    """Run the listening test."""
    environment, places = Environment.read(), studies or []
    if test:
        places = [_demo(test, " ".join(places) or environment.study, environment)]
    for number in _STOP_SIGNALS:
        signal.signal(number, _interrupt)
    with suppress(KeyboardInterrupt):
        from kolisten.web.server import start_server

        with start_server(places, environment, host=host, port=port, share=share):
            while True:
                time.sleep(1)


def _interrupt(*_: object) -> None:
    """Only once: a second signal must not cut the last upload short."""
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _demo(test: str, own_study: str, environment: Environment) -> str:
    from kolisten.evaluation.building.copies import demo_study

    if own_study:
        raise InputError(
            f"--test only tries a test on the shipped clips. To change the test of {own_study}, "
            f"run `kolisten configure` on it with --test {test}."
        )
    return str(demo_study(SHIPPED_STUDY, test, environment.data_dir))
