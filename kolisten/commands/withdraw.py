import sys
from datetime import UTC, datetime
from typing import Annotated

import typer

from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError


def withdraw(
    pseudonym: Annotated[str, typer.Argument(help="As the listener's page and the export show it.")],
) -> None:
    """Remove all of one listener's records, here and on the Hub, for good."""
    from kolisten.collected import amending
    from kolisten.evaluation.votes.records import Judgement, Vote, Withdrawal

    prefix, dash, digits = pseudonym.strip().partition("-")
    listener = f"{prefix.upper()}{dash}{digits.lower()}"
    with amending(Environment.read()) as (database, repo):
        if not database.knows(listener):
            where = f"{database.path} or on the Hub" if repo else f"{database.path} (HF_TOKEN is not set)"
            raise InputError(f"No listener {listener} is in {where}. Nothing was changed.")
        votes = len([*database.all(Vote, listener), *database.all(Judgement, listener)])
        database.add([Withdrawal(listener=listener, time=datetime.now(UTC))])
        print(f"Withdrew {listener}: {votes:,} votes removed from {database.path}.")
        if not repo:
            print("HF_TOKEN is not set. If the votes are on the Hub too, run this again with it.", file=sys.stderr)
            return
        repo.send_all(database)
        damaged = [shard.path for shard in database.shards().values() if shard.stale]
    if damaged:
        print(f"These damaged files in {repo.name} still hold the listener's records; remove them by hand:")
        print(*damaged, sep="\n")
    if repo.unknown_folders:
        print(
            f"{repo.name} has folders that this kolisten does not know: {', '.join(sorted(repo.unknown_folders))}. "
            "They may still hold the listener's records. Upgrade kolisten, and run this again."
        )
    if damaged or repo.unknown_folders:
        raise typer.Exit(1)
    print(f"Removed from the files of {repo.name}. Its history keeps them until you squash it.")
