import sys
from datetime import UTC, datetime
from typing import Annotated

import typer

from evaluation.problems import InputError
from kolisten.environment import Environment

_MOST_COMMITS = 20


def withdraw(
    pseudonym: Annotated[str, typer.Argument(help="As the listener's page and the export show it.")],
) -> None:
    """Remove all of one listener's records, here and on the Hub, for good."""
    from evaluation.listening.records import Vote, Withdrawal
    from storage.database import Database
    from storage.vote_repo import VoteRepo

    environment = Environment.read()
    prefix, dash, digits = pseudonym.strip().partition("-")
    listener = f"{prefix.upper()}{dash}{digits.lower()}"
    repo = VoteRepo(environment.token, environment.dataset_repo) if environment.token else None
    with Database(environment.data_dir) as database:
        if repo:
            repo.pull(database, may_be_missing=True)
        if not database.knows(listener):
            where = f"{database.path} or on the Hub" if repo else f"{database.path} (HF_TOKEN is not set)"
            raise InputError(f"No listener {listener} is in {where}. Nothing was changed.")
        votes = sum(1 for _ in database.all(Vote, listener))
        database.add([Withdrawal(listener=listener, time=datetime.now(UTC))])
        print(f"Withdrew {listener}: {votes:,} votes removed from {database.path}.")
        if not repo:
            print("HF_TOKEN is not set. If the votes are on the Hub too, run this again with it.", file=sys.stderr)
            return
        for _ in range(_MOST_COMMITS):
            if not repo.exchange(database):
                break
        if left := [shard.path for shard in database.shards().values() if shard.stale]:
            print(f"These damaged files in {repo.name} still hold the listener's records; remove them by hand:")
            print(*left, sep="\n")
            raise typer.Exit(1)
        print(f"Removed from the files of {repo.name}. Its history keeps them until you squash it.")
