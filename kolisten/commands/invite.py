import re
import sys
from contextlib import ExitStack
from typing import Annotated

import typer

from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError

MOST_INVITATIONS = 100_000
_LOCAL_ADDRESS = "http://127.0.0.1:7860/"


def invite(
    studies: Annotated[list[str], typer.Argument(help="The study's folder, or those of a programme in order.")],
    count: Annotated[int, typer.Option(min=1, max=MOST_INVITATIONS, help="How many links to make.")] = 1,
    url: Annotated[str, typer.Option(help="The address at which listeners reach the study.")] = _LOCAL_ADDRESS,
) -> None:
    """Print new invitation links, one for each person. Links that were made earlier stay valid."""
    from kolisten.collected import merged
    from kolisten.evaluation.listening.links import new_invitation, with_invitation
    from kolisten.evaluation.listening.programme import Programme
    from kolisten.secret import open_keyring, require_same_secret, settle_secret

    environment = Environment.read()
    if not re.fullmatch(r"https?://[^\s/?#]+\S*", url.strip()):
        raise InputError(f'--url: "{url}" is not a web address. Give it whole, starting with https://')
    environment.give_ids(studies)
    programme, study = Programme(environment.open_studies(studies)), studies[0]
    if not programme.settings.invited:
        raise InputError(f"{study}: anyone can vote in this study. Run `kolisten configure {study} --invited` first.")
    settle_secret(environment)
    keyring = open_keyring(environment)
    with ExitStack() as stack:
        try:
            database = stack.enter_context(merged(environment, "both", programme.studies))
        except InputError:  # links can be made before there is a vote repo, and where it cannot be read
            database = stack.enter_context(merged(environment, "local"))
        require_same_secret(database, keyring, programme.ids)
    for _ in range(count):
        print(with_invitation(url.strip(), new_invitation(keyring, programme.studies[0].id)))
    source = "EVAL_SECRET" if environment.secret else "HF_TOKEN" if environment.token else "data folder"
    print(f"The links work where the app runs with the same {source} as this command.", file=sys.stderr)
    if url == _LOCAL_ADDRESS:
        print("They lead to this computer. For other people, give the study's address with --url.", file=sys.stderr)
