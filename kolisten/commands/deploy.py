import sys
from typing import Annotated

import typer

from kolisten.environment import Environment


def deploy(
    space: Annotated[str, typer.Argument(metavar="OWNER/SPACE", help="The Space to create or update.")],
    studies: Annotated[
        list[str] | None,
        typer.Argument(help="A study folder, or several to run in order. Default: EVAL_STUDY, or the shipped study."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan, and change nothing.")] = False,
) -> None:
    """Put the listening test on a Hugging Face Space, with its study in a private dataset."""
    from kolisten import deployment

    deployed = deployment.deploy(space, studies or [], Environment.read(), _show_step, dry_run=dry_run)
    if dry_run:
        print("That is the plan. Nothing was changed.")
        return
    if not deployed.restarted:
        print("The Space was already up to date, so it was not restarted.")
    if deployed.is_private:
        print(
            f"{space} is private, so listeners will get a 404. Make it public in its settings; "
            "the study and the votes stay private.",
            file=sys.stderr,
        )
    print(f"Listeners, once the Space is built: {deployed.url}")
    if deployed.organiser_url:
        print(f"Organiser: {deployed.organiser_url}")
    else:
        print("For live results, set EVAL_ORGANISER_PASSWORD and deploy again.")


def _show_step(number: int, steps: int, description: str) -> None:
    print(f"{number}/{steps} {description}", flush=True)
