import sys
from typing import Annotated

import typer

from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError


def deploy(
    space: Annotated[str, typer.Argument(metavar="OWNER/SPACE", help="The Space to create or update.")],
    study: Annotated[
        str | None, typer.Argument(help="A study folder. Default: EVAL_STUDY, or the shipped study.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan, and change nothing.")] = False,
) -> None:
    """Put the listening test on a Hugging Face Space, with its study in a private dataset."""
    from kolisten.deployment import Deployment

    environment = Environment.read()
    if not environment.token and not dry_run:
        raise InputError("Deploying needs HF_TOKEN, a write token from https://huggingface.co/settings/tokens.")
    opened = environment.open_study(study)
    deployment = Deployment(space, opened, environment)
    steps = deployment.steps()
    if not dry_run:
        environment.remember_study(opened, study)
    for number, step in enumerate(steps, 1):
        print(f"{number}/{len(steps)} {step.description}", flush=True)
        if not dry_run:
            deployment.run(step)
    if dry_run:
        print("That is the plan. Nothing was changed.")
        return
    if not deployment.restarts:
        print("The Space was already up to date, so it was not restarted.")
    if deployment.is_private:
        print(
            f"{space} is private, so listeners will get a 404. Make it public in its settings; "
            "the study and the votes stay private.",
            file=sys.stderr,
        )
    crowd = opened.settings.crowd
    print(f"Listeners, once the Space is built: {deployment.link}/{f'?{crowd.parameter}=ID' if crowd else ''}")
    if environment.organiser_password:
        print(f"Organiser: {deployment.link}/organiser")
    else:
        print("For live results, set EVAL_ORGANISER_PASSWORD and deploy again.")
