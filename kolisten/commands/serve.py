from typing import Annotated

import typer

from kolisten.environment import Environment


def serve(
    study: Annotated[
        str | None, typer.Argument(help="A study folder. Default: EVAL_STUDY, or the shipped study.")
    ] = None,
    host: Annotated[str | None, typer.Option(help="0.0.0.0 lets other machines in. Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 7860.")] = None,
    share: Annotated[bool, typer.Option("--share", help="Also get a public link from Gradio.")] = False,
) -> None:
    """Run the listening test."""
    from kolisten.web.waiting import wait_for_study

    environment = Environment.read()
    opened = wait_for_study(environment, study, host, port)
    environment.remember_study(opened, study)

    from kolisten.web import server

    server.serve(opened, environment, host, port, share=share)
